//! What may still be under way at each instruction.
//!
//! Each pending access has an *age*: how many later ones, on any path, complete after it. A wait for N covers those of
//! age N or more. Where the order is in doubt, an access is taken to complete early, so no correct code fails.

use std::collections::{BTreeMap, BTreeSet};

use super::lapse::{CounterName, Traffic};
use super::operands::reads;
use crate::analysis::Graph;
use crate::mir::{Function, Instruction, MemoryOperand, Operand};
use crate::opcode::{Cache, Counter, Issue, Properties, VectorKind, VectorMemory, Wait};
use crate::register::{PhysReg, Unit};
use crate::target::{Features, Target, stated_in};
use crate::ty::AddressSpace;

/// No counter goes higher.
const MOST_AGE: u32 = 64;
const MOST_EXPORTS: u32 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    /// A kernel or a shader, which starts with nothing pending.
    Launched,
    Called,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Awaited {
    /// A result, with the offset of the half.
    Half(Unit, u32),
    /// A register that an export has yet to read.
    Source(Unit),
    Arguments,
    Traffic(Traffic),
    /// The scalar load at this position, from memory that may be written.
    ScalarRead(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Pending {
    pub age: u32,
    /// Otherwise it never ages.
    pub is_in_order: bool,
    /// The position of the access, unless it is the caller's.
    pub access: Option<usize>,
}

/// What is awaited, and the counter that says when it is over.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub awaited: Awaited,
    pub counter: Counter,
}

pub(super) type State = BTreeMap<Key, Pending>;

/// The counters that an instruction raises.
pub(super) struct Raised {
    pub counters: Vec<Counter>,
    /// It lowers them in order.
    pub is_in_order: bool,
}

/// The machine that a function runs on, and how it starts.
#[derive(Clone, Copy)]
pub struct Model {
    pub(super) target: Target,
    entry: Entry,
    /// The waves of a workgroup may run on any units, and then have no LDS.
    pub(super) is_split: bool,
    /// They may have different first-level caches.
    pub(super) spans_caches: bool,
    pub(super) invalidates: bool,
}

pub(super) fn halves(register: PhysReg) -> impl Iterator<Item = Awaited> {
    let extent = register.extent();
    let is_in = move |offset: &u32| extent.bits() != 16 || extent.offset() == *offset;
    register.units().flat_map(move |unit| [0, 16].into_iter().filter(is_in).map(move |half| Awaited::Half(unit, half)))
}

/// The position of each block's first instruction.
pub(super) fn block_starts(function: &Function) -> Vec<usize> {
    let lengths = function.blocks.iter().map(|block| block.instructions.len());
    lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length))).collect()
}

/// Whether other waves can change or see what it accesses, outside LDS.
pub(super) fn is_global(access: &MemoryOperand) -> bool {
    !access.invariant && matches!(access.address_space.unwrap_or_default(), AddressSpace::FLAT | AddressSpace::GLOBAL)
}

impl Model {
    pub fn new(target: Target, entry: Entry, features: &str) -> Self {
        let is_on = |feature| stated_in(features, feature) == Some(true);
        let is_split = is_on("tgsplit") && target.has(Features::GFX90A_OPCODES);
        Self {
            target,
            entry,
            is_split,
            spans_caches: is_split || target.has(Features::GFX10_OPCODES) && !is_on("cumode"),
            invalidates: true,
        }
    }

    /// For code whose acquires leave the caches alone, on purpose.
    #[must_use]
    pub fn without_invalidations(self) -> Self {
        Self { invalidates: false, ..self }
    }

    /// Visits each instruction that can be reached, with its position and with what is pending before it.
    pub(super) fn walk(self, function: &Function, mut visit: impl FnMut(&State, &Instruction, Issue, usize)) {
        let (graph, starts) = (Graph::new(function), block_starts(function));
        let issues: Vec<_> = function.instructions().map(|one| Issue::of(&one.opcode)).collect();
        let through = |block: usize, mut state: State, visit: &mut dyn FnMut(&State, &Instruction, Issue, usize)| {
            for (instruction, position) in function.blocks[block].instructions.iter().zip(starts[block]..) {
                visit(&state, instruction, issues[position], position);
                self.advance(&mut state, instruction, issues[position], position);
            }
            state
        };
        let mut on_entry = BTreeMap::from_iter(function.blocks.first().map(|_| (0, self.inherited())));
        let mut open: BTreeSet<_> = on_entry.keys().copied().collect();
        while let Some(block) = open.pop_first() {
            let state = through(block, on_entry[&block].clone(), &mut |_, _, _, _| {});
            for &next in graph.successors(block) {
                let before = on_entry.get(&next).cloned();
                let merged = on_entry.entry(next).or_default();
                for (&key, &pending) in &state {
                    merged.entry(key).and_modify(|known| *known = pending.min(*known)).or_insert(pending);
                }
                if before.as_ref() != Some(merged) {
                    open.insert(next);
                }
            }
        }
        for (block, state) in on_entry {
            through(block, state, &mut visit);
        }
    }

    fn inherited(self) -> State {
        if self.entry == Entry::Launched {
            return State::new();
        }
        let arguments = [Counter::Load, Counter::Lds, Counter::Scalar].map(|counter| (Awaited::Arguments, counter));
        let all = arguments.into_iter().chain([(Awaited::Traffic(Traffic::Store), Counter::Store)]);
        let unknown = Pending { age: 0, is_in_order: false, access: None };
        all.map(|(awaited, counter)| (Key { awaited, counter: self.shared(counter) }, unknown)).collect()
    }

    /// The counter that does the job of this one.
    fn shared(self, counter: Counter) -> Counter {
        match counter {
            _ if self.target.has(Features::GFX12_OPCODES) => counter,
            Counter::Export => counter,
            Counter::Store if self.target.has(Features::GFX10_OPCODES) => counter,
            Counter::Lds | Counter::Scalar => Counter::Lds,
            _ => Counter::Load,
        }
    }

    pub(super) fn name(self, counter: Counter) -> CounterName {
        match (counter, self.target.has(Features::GFX12_OPCODES)) {
            (Counter::Export, _) => CounterName::Expcnt,
            (Counter::Load, true) => CounterName::Loadcnt,
            (Counter::Store, true) => CounterName::Storecnt,
            (Counter::Sample, true) => CounterName::Samplecnt,
            (Counter::Bvh, true) => CounterName::Bvhcnt,
            (Counter::Lds, true) => CounterName::Dscnt,
            (Counter::Scalar, true) => CounterName::Kmcnt,
            (Counter::Lds | Counter::Scalar, false) => CounterName::Lgkmcnt,
            (Counter::Store, false) => CounterName::Vscnt,
            (_, false) => CounterName::Vmcnt,
        }
    }

    pub(super) fn raised(self, instruction: &Instruction, issue: Issue) -> Raised {
        let is_load = !instruction.defs.is_empty() || instruction.memory.iter().any(|one| !one.store);
        let access = if is_load { Counter::Load } else { Counter::Store };
        let may_reach = |is_there: fn(AddressSpace) -> bool| {
            let mut spaces = instruction.memory.iter().map(|one| one.address_space.unwrap_or_default());
            instruction.memory.is_empty() || spaces.any(|space| space == AddressSpace::FLAT || is_there(space))
        };
        let counters = match issue {
            Issue::ScalarMemory => return Raised { counters: vec![self.shared(Counter::Scalar)], is_in_order: false },
            Issue::Lds => vec![Counter::Lds],
            Issue::Export => vec![Counter::Export],
            Issue::Cache(Cache::WriteBack) => vec![Counter::Store],
            Issue::Cache(Cache::Scoped) if self.target.has(Features::GFX12_OPCODES) => vec![Counter::Load],
            Issue::VectorMemory(VectorMemory::Plain) => vec![access],
            Issue::VectorMemory(VectorMemory::Sample) => vec![Counter::Sample],
            Issue::VectorMemory(VectorMemory::Bvh) => vec![Counter::Bvh],
            Issue::VectorMemory(VectorMemory::Flat) => {
                let in_memory = may_reach(|space| space != AddressSpace::LOCAL).then_some(access);
                let in_lds = !self.is_split && may_reach(|space| space == AddressSpace::LOCAL);
                in_memory.into_iter().chain(in_lds.then_some(Counter::Lds)).collect()
            }
            _ => Vec::new(),
        };
        let is_in_order = counters.len() < 2 || self.target.has(Features::GFX10_OPCODES);
        Raised { counters: counters.into_iter().map(|counter| self.shared(counter)).collect(), is_in_order }
    }

    fn advance(self, state: &mut State, instruction: &Instruction, issue: Issue, position: usize) {
        match issue {
            Issue::Wait(wait) => {
                for (counter, count) in self.counts(wait, instruction) {
                    state.retain(|key, pending| key.counter != self.shared(counter) || pending.age < count);
                }
            }
            _ if instruction.is_call() => state.clear(),
            // Some of these raise expcnt too, or have a wait for it as an operand.
            Issue::VectorMemory(_) | Issue::Lds | Issue::Other | Issue::Vector(VectorKind::Interpolation) => {
                state.retain(|key, _| key.counter != Counter::Export);
            }
            _ => {}
        }
        let Raised { counters, is_in_order } = self.raised(instruction, issue);
        for counter in counters {
            for (key, earlier) in state.iter_mut() {
                if key.counter == counter && earlier.is_in_order && issue != Issue::ScalarMemory {
                    earlier.age = MOST_AGE.min(earlier.age + 1);
                }
            }
            // The hardware issues no export while its counter is full.
            state.retain(|key, pending| key.counter != Counter::Export || pending.age < MOST_EXPORTS);
            let results = instruction.defs.iter().filter_map(|result| result.as_physical()).flat_map(halves);
            let sources = reads(instruction).filter(|_| issue == Issue::Export).filter_map(|one| one.as_physical());
            let sources = sources.filter(|source| source.file().is_vector()).flat_map(PhysReg::units);
            let all = results.chain(sources.map(Awaited::Source)).chain(effect(instruction, issue, counter, position));
            let pending = Pending { age: 0, is_in_order, access: Some(position) };
            state.extend(all.map(|awaited| (Key { awaited, counter }, pending)));
        }
    }

    /// A field of all ones does not wait.
    fn counts(self, wait: Wait, instruction: &Instruction) -> Vec<(Counter, u32)> {
        let immediate = instruction.operands.iter().find_map(Operand::as_immediate).unwrap_or(0) as u32;
        let field = |value: u32, bits: u32| Some(value & ((1 << bits) - 1)).filter(|count| count.count_ones() < bits);
        let has = |feature| self.target.has(feature);
        let split_vmcnt = immediate & 15 | immediate >> 14 << 4;
        let counts = match wait {
            Wait::Packed if has(Features::GFX11_OPCODES) => vec![
                (Counter::Load, field(immediate >> 10, 6)),
                (Counter::Lds, field(immediate >> 4, 6)),
                (Counter::Export, field(immediate, 3)),
            ],
            Wait::Packed => vec![
                (Counter::Load, field(split_vmcnt, if has(Features::GFX9_OPCODES) { 6 } else { 4 })),
                (Counter::Lds, field(immediate >> 8, if has(Features::GFX10_OPCODES) { 6 } else { 4 })),
                (Counter::Export, field(immediate >> 4, 3)),
            ],
            Wait::One(counter) => vec![(counter, Some(immediate))],
            Wait::WithLds(counter) => vec![(counter, field(immediate >> 8, 6)), (Counter::Lds, field(immediate, 6))],
            Wait::Idle => Counter::ALL.map(|counter| (counter, Some(0))).into(),
        };
        counts.into_iter().filter_map(|(counter, count)| Some((counter, count?))).collect()
    }
}

/// What an access does to shared memory, as far as this counter tells.
fn effect(instruction: &Instruction, issue: Issue, counter: Counter, position: usize) -> Option<Awaited> {
    let is_store = instruction.is(Properties::WRITES_OUT) || instruction.memory.iter().any(|access| access.store);
    let is_shared = instruction.memory.iter().any(is_global);
    let traffic = match issue {
        Issue::ScalarMemory => return (is_shared && !is_store).then_some(Awaited::ScalarRead(position)),
        Issue::Cache(Cache::WriteBack) => Traffic::WriteBack,
        Issue::Lds if is_store => Traffic::LdsStore,
        Issue::Lds if !instruction.memory.is_empty() => Traffic::LdsLoad,
        Issue::VectorMemory(_) if counter == Counter::Lds || !is_shared => return None,
        Issue::VectorMemory(_) if is_store => Traffic::Store,
        Issue::VectorMemory(_) => Traffic::Load,
        _ => return None,
    };
    Some(Awaited::Traffic(traffic))
}
