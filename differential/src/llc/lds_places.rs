//! Where a pass has put the LDS variables that it merged into one.
//!
//! Their addresses are the compiler's to choose, so the first version runs with those that the second chose. The pass
//! only replaces constants, so the uses in the two versions line up.

use rustc_hash::FxHashMap;
use wavecheck_isa::AddressSpace;
use wavecheck_isa::ir::{Global, IrModule};
use wavecheck_isa::mir::{Function, Operand, RegOperand};
use wavecheck_isa::opcode::GenericInt;

/// A variable in LDS, with the constants that one use adds to its address.
#[derive(Clone, Copy)]
struct Use<'m> {
    global: &'m Global,
    offset: u64,
}

/// Gives each variable that only `before` uses its address, unless some would overlap. Tells whether all have one.
pub(super) fn place_merged(module: &mut IrModule, before: &Function, after: &Function) -> bool {
    let [old, new] = [before, after].map(|function| uses(module, function));
    let is_gone = |global: &Global| global.address.is_none() && new.iter().all(|one| one.global.name != global.name);
    let is_merge = new.iter().any(|new| old.iter().all(|old| old.global.name != new.global.name));
    if !is_merge || !old.iter().any(|one| is_gone(one.global)) {
        return true;
    }
    let mut places = FxHashMap::default();
    for (&Use { global, offset }, &Use { global: whole, offset: within }) in
        old.iter().zip(&new).filter(|(old, _)| is_gone(old.global))
    {
        let start = whole.address.unwrap_or(0).wrapping_add(within).wrapping_sub(offset) & u64::from(u32::MAX);
        places.entry(global.name.clone()).or_insert(start..start.saturating_add(global.size));
        places.entry(whole.name.clone()).or_insert(whole.address.unwrap_or(0)..0);
    }
    let mut taken: Vec<_> = places.values().filter(|place| !place.is_empty()).collect();
    taken.sort_by_key(|place| place.start);
    if old.len() != new.len() || taken.windows(2).any(|pair| pair[0].end > pair[1].start) {
        return false;
    }
    for global in &mut module.globals {
        global.address = places.get(&global.name).map(|place| place.start).or(global.address);
    }
    true
}

fn uses<'m>(module: &'m IrModule, function: &Function) -> Vec<Use<'m>> {
    let (mut uses, mut pointers, mut constants) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    for instruction in function.instructions() {
        let Some(result) = instruction.defs.first().and_then(RegOperand::as_virtual) else { continue };
        let source = |position: usize| instruction.operands.get(position)?.as_register()?.as_virtual();
        let constant = |position| constants.get(&source(position)?).copied();
        let value = match instruction.operands.first() {
            Some(Operand::Symbol { name, .. }) => {
                let found = module.globals.iter().find(|global| global.name == *name);
                if let Some(global) = found.filter(|global| global.address_space == AddressSpace::LOCAL) {
                    pointers.insert(result, uses.len());
                    uses.push(Use { global, offset: 0 });
                }
                None
            }
            Some(Operand::Integer(bits)) => {
                Some(bits.iter_ones().take_while(|&bit| bit < 32).map(|bit| 1 << bit).sum())
            }
            _ if instruction.does(GenericInt::G_MUL) => {
                constant(0).zip(constant(1)).map(|(a, b)| u64::wrapping_mul(a, b))
            }
            _ if instruction.does(GenericInt::G_TRUNC) => constant(0),
            _ if instruction.does(GenericInt::G_PTR_ADD) => {
                if let Some((offset, index)) =
                    constant(1).and_then(|offset| Some((offset, pointers.remove(&source(0)?)?)))
                {
                    uses[index].offset = uses[index].offset.wrapping_add(offset);
                    pointers.insert(result, index);
                }
                None
            }
            _ => None,
        };
        constants.extend(value.map(|value| (result, value)));
    }
    uses
}
