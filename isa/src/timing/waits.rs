//! Finds registers that are used while a load into them may be pending.
//!
//! Each pending result has an *age*: how many later accesses, on any path, complete after it. A wait for N covers the
//! results of age N or more. Where the order is in doubt, a result is taken to complete early, so no correct code fails.

use std::collections::{BTreeMap, BTreeSet};

use super::lapse::{Lapse, LapseKind};
use super::operands::{reads, writes};
use crate::analysis::Graph;
use crate::mir::{Function, Instruction, Operand};
use crate::opcode::{Counter, Issue, Output, Properties, VectorMemory, Wait};
use crate::register::{PhysReg, Unit};
use crate::target::{Features, Target};
use crate::ty::AddressSpace;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Entry {
    /// A kernel or a shader, which starts with nothing pending.
    Launched,
    Called,
}

/// No counter goes higher.
const MOST_AGE: u32 = 64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Awaited {
    /// With the offset of the half.
    Half(Unit, u32),
    LdsStore,
    Arguments,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    age: u32,
    /// Otherwise it never ages.
    is_in_order: bool,
    access: Option<usize>,
}

type State = BTreeMap<(Awaited, Counter), Pending>;

/// `flat_reaches_lds` is false in the mode that splits a workgroup across units.
pub fn missing_waits(function: &Function, target: Target, entry: Entry, flat_reaches_lds: bool) -> Vec<Lapse> {
    let (model, graph) = (Model { target, flat_reaches_lds }, Graph::new(function));
    let lengths = function.blocks.iter().map(|block| block.instructions.len());
    let starts: Vec<_> = lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length))).collect();
    let inherited = [Counter::Load, Counter::Lds, Counter::Scalar].into_iter().filter(|_| entry == Entry::Called);
    let unknown = Pending { age: 0, is_in_order: false, access: None };
    let mut on_entry =
        BTreeMap::from([(0, inherited.map(|one| ((Awaited::Arguments, model.shared(one)), unknown)).collect())]);
    let (mut open, mut lapses) = (BTreeSet::from_iter(0..function.blocks.len().min(1)), BTreeMap::new());
    while let Some(block) = open.pop_first() {
        let mut state: State = Clone::clone(&on_entry[&block]);
        for (instruction, position) in function.blocks[block].instructions.iter().zip(starts[block]..) {
            let issue = Issue::of(&instruction.opcode);
            for lapse in model.lapses(&state, instruction, issue, position) {
                lapses.insert((position, lapse.kind == LapseKind::Entry), lapse);
            }
            model.advance(&mut state, instruction, issue, position);
        }
        for &next in graph.successors(block) {
            let before = on_entry.get(&next).cloned();
            let merged = on_entry.entry(next).or_default();
            for (&key, &pending) in &state {
                merged.entry(key).and_modify(|known| *known = pending.min(*known)).or_insert(pending);
            }
            open.extend((before.as_ref() != Some(merged)).then_some(next));
        }
    }
    lapses.into_values().collect()
}

fn halves(register: PhysReg) -> impl Iterator<Item = Awaited> {
    let extent = register.extent();
    let is_in = move |offset: &u32| extent.bits() != 16 || extent.offset() == *offset;
    register.units().flat_map(move |unit| [0, 16].into_iter().filter(is_in).map(move |half| Awaited::Half(unit, half)))
}

#[derive(Clone, Copy)]
struct Model {
    target: Target,
    flat_reaches_lds: bool,
}

impl Model {
    /// The counter that does the job of this one.
    fn shared(self, counter: Counter) -> Counter {
        match counter {
            _ if self.target.has(Features::GFX12_OPCODES) => counter,
            Counter::Store if self.target.has(Features::GFX10_OPCODES) => counter,
            Counter::Lds | Counter::Scalar => Counter::Lds,
            _ => Counter::Load,
        }
    }

    /// The counters that an instruction raises, and whether it lowers them in order.
    fn raised(self, instruction: &Instruction, issue: Issue) -> (Vec<Counter>, bool) {
        let is_load = !instruction.defs.is_empty() || instruction.memory.iter().any(|one| !one.store);
        let access = if is_load { Counter::Load } else { Counter::Store };
        let may_reach = |is_there: fn(AddressSpace) -> bool| {
            let mut spaces = instruction.memory.iter().map(|one| one.address_space.unwrap_or_default());
            instruction.memory.is_empty() || spaces.any(|space| space == AddressSpace::FLAT || is_there(space))
        };
        let counters = match issue {
            Issue::ScalarMemory => return (vec![self.shared(Counter::Scalar)], false),
            Issue::Lds => vec![Counter::Lds],
            Issue::VectorMemory(VectorMemory::Plain) => vec![access],
            Issue::VectorMemory(VectorMemory::Sample) => vec![Counter::Sample],
            Issue::VectorMemory(VectorMemory::Bvh) => vec![Counter::Bvh],
            Issue::VectorMemory(VectorMemory::Invalidate) => vec![Counter::Load],
            Issue::VectorMemory(VectorMemory::Flat) => {
                let in_memory = may_reach(|space| space != AddressSpace::LOCAL).then_some(access);
                let in_lds = self.flat_reaches_lds && may_reach(|space| space == AddressSpace::LOCAL);
                in_memory.into_iter().chain(in_lds.then_some(Counter::Lds)).collect()
            }
            _ => Vec::new(),
        };
        let is_in_order = counters.len() < 2 || self.target.has(Features::GFX10_OPCODES);
        (counters.into_iter().map(|counter| self.shared(counter)).collect(), is_in_order)
    }

    fn lapses(self, state: &State, instruction: &Instruction, issue: Issue, at: usize) -> Vec<Lapse> {
        if state.is_empty() || matches!(issue, Issue::Meta | Issue::Nop | Issue::Wait(_)) {
            return Vec::new();
        }
        let of = |awaited| state.range((awaited, Counter::Load)..=(awaited, Counter::Scalar));
        let (counters, is_in_order) = self.raised(instruction, issue);
        // A later load of the same kind lands later, so it may overwrite the register or fill its other half.
        let follows = |counter: Counter| {
            let is_vector_of_gfx12 = counter != Counter::Lds && self.target.has(Features::GFX12_OPCODES);
            counters.contains(&counter) && is_in_order && !is_vector_of_gfx12
        };
        // A load into half a register lists the register last, only to say that the other half stays.
        let kept = instruction.operands.last().and_then(Operand::as_register).filter(|_| !counters.is_empty());
        let read = reads(instruction).filter(|&one| kept.is_none_or(|kept| !std::ptr::eq(one, kept)));
        let read = read.filter_map(|one| one.as_physical()).flat_map(halves).flat_map(of);
        let written = writes(instruction).flat_map(halves).flat_map(of);
        let used = read
            .chain(
                written.filter(|(key, pending)| !(follows(key.1) && (pending.is_in_order || key.1 == Counter::Load))),
            )
            .next();
        let is_return = instruction.is_return() && !instruction.is_tail_call() && !instruction.does(Output::EndProgram);
        let own = match used.or(state.iter().next().filter(|_| is_return)) {
            Some((&(Awaited::Half(register, _), counter), pending)) => Some(match used {
                Some(_) => (LapseKind::Use { register, counter, count: pending.age }, pending.access),
                None => (LapseKind::Return { counter }, pending.access),
            }),
            _ => {
                let store = of(Awaited::LdsStore).next().filter(|_| instruction.is(Properties::BARRIER));
                store.map(|(_, pending)| (LapseKind::Barrier, pending.access))
            }
        };
        let is_early = of(Awaited::Arguments).next().is_some() && reads(instruction).next().is_some();
        let all = own.into_iter().chain(is_early.then_some((LapseKind::Entry, None)));
        all.map(|(kind, after)| Lapse { kind, at, after }).collect()
    }

    fn advance(self, state: &mut State, instruction: &Instruction, issue: Issue, position: usize) {
        if let Issue::Wait(wait) = issue {
            for (counter, count) in self.counts(wait, instruction) {
                state.retain(|key, pending| key.1 != self.shared(counter) || pending.age < count);
            }
        } else if instruction.is_call() {
            state.clear();
        }
        let (counters, is_in_order) = self.raised(instruction, issue);
        for counter in counters {
            let earlier = state.iter_mut().filter(|(key, pending)| key.1 == counter && pending.is_in_order);
            earlier
                .filter(|_| issue != Issue::ScalarMemory)
                .for_each(|(_, pending)| pending.age = MOST_AGE.min(pending.age + 1));
            let store = (issue == Issue::Lds && instruction.is(Properties::WRITES_OUT)).then_some(Awaited::LdsStore);
            let results = instruction.defs.iter().filter_map(|result| result.as_physical()).flat_map(halves);
            let pending = Pending { age: 0, is_in_order, access: Some(position) };
            state.extend(results.chain(store).map(|awaited| ((awaited, counter), pending)));
        }
    }

    /// A field of all ones does not wait.
    fn counts(self, wait: Wait, instruction: &Instruction) -> Vec<(Counter, u32)> {
        let immediate = instruction.operands.iter().find_map(Operand::as_immediate).unwrap_or(0) as u32;
        let field = |value: u32, bits: u32| Some(value & ((1 << bits) - 1)).filter(|count| count.count_ones() < bits);
        let has = |feature| self.target.has(feature);
        let split_vmcnt = immediate & 15 | immediate >> 14 << 4;
        let counts = match wait {
            Wait::Packed if has(Features::GFX11_OPCODES) => {
                vec![(Counter::Load, field(immediate >> 10, 6)), (Counter::Lds, field(immediate >> 4, 6))]
            }
            Wait::Packed => vec![
                (Counter::Load, field(split_vmcnt, if has(Features::GFX9_OPCODES) { 6 } else { 4 })),
                (Counter::Lds, field(immediate >> 8, if has(Features::GFX10_OPCODES) { 6 } else { 4 })),
            ],
            Wait::One(counter) => vec![(counter, Some(immediate))],
            Wait::WithLds(counter) => vec![(counter, field(immediate >> 8, 6)), (Counter::Lds, field(immediate, 6))],
            Wait::Idle => {
                let all = [Counter::Load, Counter::Store, Counter::Sample, Counter::Bvh, Counter::Lds, Counter::Scalar];
                all.map(|counter| (counter, Some(0))).into()
            }
        };
        counts.into_iter().filter_map(|(counter, count)| Some((counter, count?))).collect()
    }
}
