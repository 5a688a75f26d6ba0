//! Addresses for globals and functions.

use rustc_hash::{FxHashMap, FxHashSet};
use wavecheck_isa::AddressSpace;
use wavecheck_isa::ir::{Global, Initializer, IrModule};
use wavecheck_isa::mir::{Function, Instruction, Operand};

use crate::machine::layout::{GLOBALS, OFFSET_TABLE};

/// The symbols that a function can reach.
#[derive(Debug, Default)]
pub(crate) struct Symbols<'a> {
    entries: FxHashMap<&'a str, Symbol<'a>>,
    /// Those that the code can get to. Each trial writes only these, since a module may have thousands.
    reachable: Vec<Symbol<'a>>,
    pub local_bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Symbol<'a> {
    pub address: u64,
    /// Where its address is stored.
    pub table_entry: u64,
    /// `None` for a function.
    pub global: Option<&'a Global>,
}

impl<'a> Symbols<'a> {
    pub fn new<'i>(
        ir: &'a IrModule,
        versions: &[&'i Function],
        of_callees: impl Iterator<Item = &'i Instruction>,
    ) -> Self {
        let mut symbols = Self::default();
        symbols.entries.reserve(ir.globals.len() + ir.functions.len());
        let is_local = |global: &Global| matches!(global.address_space, AddressSpace::LOCAL | AddressSpace::REGION);
        let mut next = GLOBALS;
        for global in ir.globals.iter().filter(|global| !is_local(global)) {
            next = next.next_multiple_of(global.align.clamp(256, 1 << 20));
            symbols.add(&global.name, next, Some(global));
            next += global.size.min(u32::MAX.into()) + 4096;
        }
        for (function, position) in ir.functions.iter().zip(0..) {
            symbols.add(&function.name, next.next_multiple_of(256) + 256 * position, None);
        }

        // Without an address of its own, LDS is allocated in the order of first use, as llc does it.
        let mut names: Vec<_> = versions.iter().flat_map(|version| version.instructions()).flat_map(names_in).collect();
        let locals: FxHashMap<_, _> =
            ir.globals.iter().filter(|one| is_local(one)).map(|one| (&*one.name, one)).collect();
        let used = names.iter().filter_map(|name| locals.get(name).copied());
        let (fixed, floating): (Vec<_>, Vec<_>) = used.partition(|global| global.address.is_some());
        let (dynamic, sized): (Vec<_>, Vec<_>) = floating.into_iter().partition(|global| global.size == 0);
        for global in fixed.into_iter().chain(sized).chain(dynamic) {
            if !symbols.entries.contains_key(global.name.as_str()) {
                let address =
                    global.address.unwrap_or(symbols.local_bytes.next_multiple_of(global.align.clamp(1, 1 << 16)));
                symbols.local_bytes = symbols.local_bytes.max(address.saturating_add(global.size)).min(u32::MAX.into());
                symbols.add(&global.name, address, Some(global));
            }
        }
        for global in ir.globals.iter().filter(|global| is_local(global)) {
            if let (Some(address), None) = (global.address, symbols.get(&global.name)) {
                symbols.add(&global.name, address, Some(global));
            }
        }
        names.extend(of_callees.flat_map(names_in));
        symbols.reachable = symbols.reached_from(names);
        symbols
    }

    /// The named symbols, and those that their initializers point to.
    fn reached_from<'n>(&self, mut names: Vec<&'n str>) -> Vec<Symbol<'a>>
    where
        'a: 'n,
    {
        let (mut seen, mut reached) = (FxHashSet::default(), Vec::new());
        while let Some(name) = names.pop() {
            let Some(symbol) = self.get(name).filter(|_| seen.insert(name)) else { continue };
            if let Some(Initializer::Bytes { relocations, .. }) = symbol.global.map(|global| &global.initializer) {
                names.extend(relocations.iter().map(|relocation| relocation.symbol.as_str()));
            }
            reached.push(symbol);
        }
        reached
    }

    fn add(&mut self, name: &'a str, address: u64, global: Option<&'a Global>) {
        let table_entry = OFFSET_TABLE + 8 * self.entries.len() as u64;
        self.entries.insert(name, Symbol { address, table_entry, global });
    }

    pub fn get(&self, name: &str) -> Option<Symbol<'a>> {
        self.entries.get(name).copied()
    }

    /// Calls `write` with each run of bytes that is set before the program starts, and its address.
    pub fn initialize(&self, mut write: impl FnMut(u64, &[u8])) {
        /// Zeros beyond this are left to the filler.
        const MOST_ZEROS: u64 = 1 << 16;
        for symbol in &self.reachable {
            write(symbol.table_entry, &symbol.address.to_le_bytes());
            let Some(global) = symbol.global.filter(|_| symbol.address >= GLOBALS) else { continue };
            let Initializer::Bytes { bytes, relocations } = &global.initializer else { continue };
            write(symbol.address, &vec![0; global.size.min(MOST_ZEROS) as usize]);
            write(symbol.address, bytes);
            for relocation in relocations {
                let target = self.get(&relocation.symbol).map_or(0, |target| target.address);
                let pointer = target.wrapping_add_signed(relocation.addend).to_le_bytes();
                write(symbol.address.wrapping_add(relocation.offset), &pointer[..relocation.size.min(8) as usize]);
            }
        }
    }
}

fn names_in(instruction: &Instruction) -> impl Iterator<Item = &str> {
    instruction.operands.iter().filter_map(|operand| match operand {
        Operand::Symbol { name, .. } => Some(&**name),
        _ => None,
    })
}
