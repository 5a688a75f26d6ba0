//! A buffer access, once its operands are known.

use wavecheck_isa::mir::Instruction;
use wavecheck_isa::opcode::{BufferAction, Transfer};
use wavecheck_isa::{AddressSpace, BufferRules, Features};

use super::format::{load_format, store_format};
use super::place::Place;
use crate::emit::Value;
use crate::lower::handler::memory::access::{atomic, load, store};
use crate::lower::refusal::Lowered;
use crate::machine::assumption::Assumption;

/// Gives the bytes or components loaded, or what an atomic found.
pub(super) fn access<'a>(
    instruction: &Instruction,
    place: Place<'a>,
    action: BufferAction,
    data: &[Value<'a>],
) -> Lowered<Option<Value<'a>>> {
    let b = place.offset.builder();
    b.assume(Assumption::BufferRange);
    let step = if b.has(Features::UNALIGNED_SCRATCH) && is_unaligned_scratch(instruction) { 1 } else { 4 };
    let pieces = |bytes: u32| (0..bytes).step_by(step as usize).map(move |extra| (extra, step.min(bytes - extra)));
    // From gfx10 the range check may look at the last byte of each piece.
    let checks_end = matches!(b.target().buffer_rules(), BufferRules::Gfx10 | BufferRules::Gfx11);
    let of_piece = if step == 1 { BufferAction::Load(Transfer::of(1)) } else { action };
    let address = |extra, bytes: u32| place.address(extra, if checks_end { bytes - 1 } else { 0 }, of_piece);
    Ok(match action {
        BufferAction::Load(transfer) | BufferAction::LoadToLds(transfer) => Some(b.join(
            pieces(transfer.bytes).map(|(extra, bytes)| load(instruction, place.checked(address(extra, bytes)), bytes)),
        )),
        BufferAction::Store(transfer) => {
            for (extra, bytes) in pieces(transfer.bytes) {
                store(instruction, address(extra, bytes), data[0].slice(8 * extra, 8 * bytes));
            }
            None
        }
        BufferAction::Atomic(how) => Some(atomic(
            how.op,
            place.address(0, (how.bits / 8).saturating_sub(if checks_end { 1 } else { 4 }), action),
            data,
        )?),
        BufferAction::LoadFormat(components) => Some(load_format(instruction, place, components)),
        BufferAction::StoreFormat(components) => {
            store_format(instruction, place, components, data[0]);
            None
        }
    })
}

/// LLVM says that it counts on the mode in which scratch needs no alignment by promising none.
fn is_unaligned_scratch(instruction: &Instruction) -> bool {
    instruction.memory.iter().any(|operand| {
        let natural = operand.ty.map_or(4, |ty| ty.bits().div_ceil(8).min(4));
        operand.address_space == Some(AddressSpace::PRIVATE) && operand.align < natural.into()
    })
}
