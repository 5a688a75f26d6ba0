//! Whether a change can be seen at all, once the pins that would have shown it are gone.

use rustc_hash::FxHashSet;
use wavecheck_isa::analysis::{DefUse, Place};
use wavecheck_isa::mir::{Function, Instruction};
use wavecheck_isa::opcode::{Operation, Output, Properties};

use crate::changes::Alignment;

/// Whether a changed instruction of either version is observed, or feeds one that is.
pub(super) fn change_is_observable(before: &Function, after: &Function) -> bool {
    let alignment = Alignment::new(before, after);
    [(before, alignment.changed.removed), (after, alignment.changed.added)].iter().any(|(function, changed)| {
        let observed = observed_slice(function);
        changed.iter().any(|&index| observed[index])
    })
}

/// For each instruction, whether an observation depends on it.
fn observed_slice(function: &Function) -> Vec<bool> {
    let (instructions, def_use) = (Vec::from_iter(function.instructions()), DefUse::new(function));
    let (mut observed, mut followed) = (vec![false; instructions.len()], FxHashSet::default());
    let mut pending: Vec<_> = (0..instructions.len()).filter(|&index| is_observation(instructions[index])).collect();
    while let Some(index) = pending.pop() {
        observed[index] = true;
        let new_places = Place::read_by(instructions[index]).filter(|&place| followed.insert(place));
        pending.extend(new_places.flat_map(|place| def_use.writers(place)).map(|(site, _)| site.position));
    }
    observed
}

/// Physical results at a fall-off end need no case, since they are always pinned.
fn is_observation(instruction: &Instruction) -> bool {
    instruction.properties().intersects(Properties::TERMINATOR | Properties::CALL | Properties::WRITES_OUT)
        || instruction.does(Output::Pin) && instruction.uses().next().is_some()
        || instruction.memory.iter().any(|access| access.store || access.volatile)
        || matches!(instruction.operation(), Some(Operation::Unknown(_)))
}
