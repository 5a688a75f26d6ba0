//! Which registers need no waterfall loop.

use rustc_hash::FxHashSet;
use wavecheck_isa::mir::{Constraint, Function, RegOperand, VReg};
use wavecheck_isa::opcode::GenericInt::*;
use wavecheck_isa::opcode::{GenericMemoryOp, GenericOp, Intrinsic, Operation, Pseudo, Rearrange};
use wavecheck_isa::{Bank, RegFile};

/// The registers that surely hold one value for the whole wave.
pub(super) fn uniform_registers(function: &Function) -> FxHashSet<VReg> {
    let mut uniform = FxHashSet::default();
    for instruction in function.instructions() {
        let stays_uniform = instruction.operation().is_some_and(keeps_uniformity)
            && instruction.uses().all(|operand| match operand.as_virtual() {
                Some(register) => uniform.contains(&register),
                None => operand.as_physical().is_some_and(|register| register.file() == RegFile::Sgpr),
            });
        uniform.extend(instruction.defs.iter().filter_map(RegOperand::as_virtual).filter(|register| {
            match function.registers.get(register).map(|info| &info.constraint) {
                Some(Constraint::Bank(bank)) => *bank == Bank::Sgpr,
                Some(Constraint::Class(class)) => !class.is_vector(),
                _ => stays_uniform,
            }
        }));
    }
    uniform
}

/// Whether its results are uniform if its operands are. These are what descriptors and offsets are made with.
fn keeps_uniformity(operation: Operation) -> bool {
    matches!(
        operation,
        Operation::Pseudo(Pseudo::Copy)
            | Operation::Intrinsic(Intrinsic::Constant)
            | Operation::Rearrange(Rearrange::Join | Rearrange::Unmerge)
            | Operation::GenericMemory(GenericMemoryOp::ScalarBufferLoad(_))
            | Operation::Generic(GenericOp::Int(G_ADD | G_SUB | G_MUL | G_AND | G_OR | G_XOR | G_SHL | G_LSHR))
            | Operation::Generic(GenericOp::Int(G_ANYEXT | G_ZEXT | G_TRUNC | G_PTRTOINT))
    )
}
