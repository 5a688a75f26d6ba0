//! Finds registers and memory that are used while an access to them may be pending.

use super::lapse::{Lapse, Shortfall};
use super::operands::{reads, writes};
use super::pending::{Awaited, Key, Model, Pending, Raised, State, halves, is_global};
use crate::mir::{Function, Instruction, Operand};
use crate::opcode::{Counter, Issue, Output};
use crate::register::PhysReg;
use crate::target::Features;

pub fn missing_waits(function: &Function, model: Model) -> Vec<Lapse> {
    let mut lapses = Vec::new();
    model.walk(function, |state, instruction, issue, at| {
        if state.is_empty() || matches!(issue, Issue::Meta | Issue::Nop | Issue::Wait(_)) {
            return;
        }
        let own = early_use(model, state, instruction, issue, at);
        lapses.extend(own.or_else(|| early_return(model, state, instruction, at)));
        if awaiting(state, Awaited::Arguments).next().is_some() && reads(instruction).next().is_some() {
            lapses.push(Lapse { shortfall: Shortfall::Entry, at, after: None });
        }
    });
    lapses
}

/// Vector stores that can pass a scalar load. That matters only if the two can have the same address.
pub fn overtaken_loads(function: &Function, model: Model) -> Vec<Lapse> {
    let mut lapses = Vec::new();
    model.walk(function, |state, instruction, issue, at| {
        if matches!(issue, Issue::VectorMemory(_)) && instruction.memory.iter().any(|one| one.store && is_global(one)) {
            let loads = state.iter().filter(|(key, _)| matches!(key.awaited, Awaited::ScalarRead(_)));
            lapses.extend(loads.map(|(key, pending)| Lapse {
                shortfall: Shortfall::Overtake { counter: model.name(key.counter) },
                at,
                after: pending.access,
            }));
        }
    });
    lapses
}

fn awaiting(state: &State, awaited: Awaited) -> impl Iterator<Item = (&Key, &Pending)> {
    state.range(Key { awaited, counter: Counter::Load }..=Key { awaited, counter: Counter::Export })
}

fn early_use(model: Model, state: &State, instruction: &Instruction, issue: Issue, at: usize) -> Option<Lapse> {
    let Raised { counters, is_in_order } = model.raised(instruction, issue);
    // A later load of the same kind lands later, so it may overwrite the register or fill its other half.
    let follows = |counter: Counter, earlier: &Pending| {
        let is_vector_of_gfx12 = counter != Counter::Lds && model.target.has(Features::GFX12_OPCODES);
        let is_ordered = is_in_order && (earlier.is_in_order || counter == Counter::Load);
        counters.contains(&counter) && is_ordered && !is_vector_of_gfx12
    };
    // A load into half a register lists the register last, only to say that the other half stays.
    let kept = instruction.operands.last().and_then(Operand::as_register).filter(|_| !counters.is_empty());
    let read = reads(instruction).filter(|&one| kept.is_none_or(|kept| !std::ptr::eq(one, kept)));
    let read = read.filter_map(|one| one.as_physical()).flat_map(halves).flat_map(|half| awaiting(state, half));
    let sources = writes(instruction).flat_map(PhysReg::units).map(Awaited::Source);
    let written = writes(instruction).flat_map(halves).chain(sources).flat_map(|awaited| awaiting(state, awaited));
    let (&Key { awaited, counter }, pending) =
        read.chain(written.filter(|(key, earlier)| !follows(key.counter, earlier))).next()?;
    let (Awaited::Half(register, _) | Awaited::Source(register)) = awaited else { return None };
    let shortfall = Shortfall::Use { register, counter: model.name(counter), count: pending.age };
    Some(Lapse { shortfall, at, after: pending.access })
}

fn early_return(model: Model, state: &State, instruction: &Instruction, at: usize) -> Option<Lapse> {
    let is_return = instruction.is_return() && !instruction.is_tail_call() && !instruction.does(Output::EndProgram);
    let (key, pending) =
        state.iter().next().filter(|(key, _)| is_return && matches!(key.awaited, Awaited::Half(..)))?;
    Some(Lapse { shortfall: Shortfall::Return { counter: model.name(key.counter) }, at, after: pending.access })
}
