//! The physical registers that the hardware reads and writes. Most implicit operands only record liveness.

use crate::mir::{Instruction, Operand, RegFlags, RegOperand};
use crate::register::{PhysReg, RegFile};

fn real(instruction: &Instruction) -> impl Iterator<Item = &RegOperand> {
    let is_special = |operand: &&RegOperand| operand.as_physical().is_some_and(|one| one.file() == RegFile::Special);
    let explicit = instruction.defs.iter().chain(instruction.operands.iter().filter_map(Operand::as_register));
    explicit.filter(|one| !one.flags.contains(RegFlags::IMPLICIT)).chain(instruction.implicit.iter().filter(is_special))
}

pub(super) fn reads(instruction: &Instruction) -> impl Iterator<Item = &RegOperand> {
    real(instruction).filter(|operand| !operand.is_def() && !operand.flags.contains(RegFlags::UNDEF))
}

pub(super) fn writes(instruction: &Instruction) -> impl Iterator<Item = PhysReg> {
    real(instruction).filter(|operand| operand.is_def()).filter_map(RegOperand::as_physical)
}
