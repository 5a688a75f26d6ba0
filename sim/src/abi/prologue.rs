//! Recognising the prologues with which an entry function sets up its scratch and its arguments.

use wavecheck_isa::mir::{Function, Instruction, RegFlags, RegOperand};
use wavecheck_isa::opcode::{Operation, ScalarBase, ScalarOp};
use wavecheck_isa::{PhysReg, RegFile};

/// The register that an `S_ADD_U32` writes, unless the register allocator chose it.
fn fixed_sum(instruction: &Instruction) -> Option<PhysReg> {
    let [result] = &instruction.defs[..] else { return None };
    result
        .as_physical()
        .filter(|_| !result.flags.contains(RegFlags::RENAMABLE) && instruction.does(ScalarOp::S_ADD_U32))
}

fn offsets_descriptor(instruction: &Instruction) -> bool {
    let mut defined =
        instruction.implicit.iter().filter(|operand| operand.is_def()).filter_map(RegOperand::as_physical);
    fixed_sum(instruction).is_some() && defined.any(|tuple| tuple.file() == RegFile::Sgpr && tuple.units().len() == 4)
}

fn offsets_flat_scratch(instruction: &Instruction) -> bool {
    fixed_sum(instruction).is_some_and(|sum| sum.overlaps(PhysReg::FLAT_SCRATCH))
}

/// Whether the function itself adds the wave's offset to the scratch descriptor.
pub(super) fn sets_up_scratch(version: &Function) -> bool {
    version.instructions().any(offsets_descriptor)
}

/// Under PAL and Mesa, the load from the driver's table that gives the base to which the wave's offset is added.
pub(crate) fn driver_load(version: &Function) -> Option<&Instruction> {
    let entry = &version.blocks.first()?.instructions;
    let add = entry.iter().position(|found| offsets_descriptor(found) || offsets_flat_scratch(found))?;
    let base = entry[add].operands.first()?.as_register()?.as_physical()?;
    let starts_at_base = |result: &RegOperand| result.as_physical().is_some_and(|tuple| tuple.first() == base.first());
    let writer = entry[..add].iter().rfind(|earlier| earlier.defs.iter().any(starts_at_base))?;
    matches!(writer.operation(), Some(Operation::ScalarMemory(op)) if op.base == ScalarBase::Pointer).then_some(writer)
}

/// Firmware that preloads arguments starts a kernel 256 bytes in. The block before that loads them for other firmware.
pub(super) fn loads_preloaded_arguments(version: &Function) -> bool {
    version.blocks.get(1).is_some_and(|second| second.label.contains("align 256"))
}
