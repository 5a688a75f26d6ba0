//! Which registers are a function's results.

use std::collections::BTreeSet;

use wavecheck_isa::PhysReg;
use wavecheck_isa::mir::{Function, Instruction, RegFlags, RegOperand};
use wavecheck_isa::opcode::{Output, Pseudo};

/// The registers that a return or an `S_NOP` keeps alive.
pub(crate) fn returned_operands(instruction: &Instruction) -> impl Iterator<Item = &RegOperand> {
    let explicit = instruction.operands.iter().filter_map(|operand| operand.as_register());
    let listed = explicit.filter(|_| instruction.does(Output::ReturnToEpilog)).chain(&instruction.implicit);
    listed.filter(|operand| {
        !instruction.is_tail_call() && !operand.is_def() && operand.as_physical() != Some(PhysReg::MODE)
    })
}

/// Where a function falls off its end, the physical registers that it names as live results and does not read again.
pub fn fall_off_results(function: &Function) -> Vec<PhysReg> {
    if function.blocks.last().is_none_or(|last| !last.falls_through()) {
        return Vec::new();
    }
    let mut unread = BTreeSet::new();
    for instruction in function.instructions().filter(|instruction| !instruction.does(Pseudo::Bundle)) {
        for unit in instruction.registers().filter_map(RegOperand::as_physical).flat_map(PhysReg::units) {
            unread.remove(&unit);
        }
        let results = instruction.defs.iter().filter(|result| !result.flags.contains(RegFlags::DEAD));
        unread.extend(results.filter_map(RegOperand::as_physical).flat_map(PhysReg::units));
    }
    unread.into_iter().map(PhysReg::from).collect()
}
