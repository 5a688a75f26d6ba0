//! Whether a change can be seen at all, once the pins that would have shown it are gone.

use rustc_hash::FxHashMap;
use wavecheck_isa::mir::{Function, Instruction};

use super::pins::{Place, reads, writes};
use crate::changes::Alignment;

/// Whether a changed instruction of either version is observed, or feeds one that is.
pub(super) fn change_is_observable(before: &Function, after: &Function) -> bool {
    let alignment = Alignment::new(before, after);
    [(before, alignment.changed.removed), (after, alignment.changed.added)].iter().any(|(function, changed)| {
        let observed = observed_slice(function);
        changed.iter().any(|&index| observed[index])
    })
}

/// For each instruction, whether an observation depends on it. Any write of a register may reach any read.
fn observed_slice(function: &Function) -> Vec<bool> {
    let instructions: Vec<_> = function.instructions().collect();
    let mut writers = FxHashMap::<Place, Vec<usize>>::default();
    for (index, instruction) in instructions.iter().enumerate() {
        writes(instruction).for_each(|place| writers.entry(place).or_default().push(index));
    }
    let mut observed = vec![false; instructions.len()];
    let mut pending: Vec<_> = (0..instructions.len()).filter(|&index| is_observation(instructions[index])).collect();
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut observed[index], true) {
            pending.extend(reads(instructions[index]).filter_map(|place| writers.remove(&place)).flatten());
        }
    }
    observed
}

/// Physical results at a fall-off end need no case, since they are always pinned.
fn is_observation(instruction: &Instruction) -> bool {
    let opcode = instruction.opcode.as_str();
    instruction.is_terminator()
        || instruction.is_call()
        || opcode == "S_NOP" && instruction.uses().next().is_some()
        || instruction.memory.iter().any(|access| access.store)
        || opcode.starts_with("EXP")
        || ["STORE", "ATOMIC", "DS_WRITE"].iter().any(|word| opcode.contains(word))
        || instruction.intrinsic().is_some_and(|name| name.starts_with("amdgcn.exp.") || name == "amdgcn.exp")
}
