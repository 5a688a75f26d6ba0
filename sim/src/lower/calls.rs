//! What surrounds a call: finding its callee, and what the callee is free to change.

use wavecheck_isa::decode::KeptRegisters;
use wavecheck_isa::mir::{Function, Instruction, Operand, RegFlags, RegOperand};
use wavecheck_isa::{Features, PhysReg, RegFile, Unit};

use super::refusal::Lowered;
use super::registers::Registers;
use crate::abi::{FRAME_POINTERS, STACK_POINTER};
use crate::machine::fault::Fault;
use crate::micro::Code;

/// Calls deeper than this are not followed.
const MOST_DEPTH: usize = 16;

/// The callee, if the module defines it and the call is not recursive.
pub(super) fn known_callee<'a>(regs: &mut Registers<'a>, call: &Instruction) -> Lowered<Option<&'a Function>> {
    let (scope, Some(name)) = (regs.scope().clone(), call.callee()) else { return Ok(None) };
    // The hardware jumps to the address in the register, whatever name stands beside it.
    if let (target @ Operand::Register(register), Some(symbol)) =
        (&call.operands[0], scope.environment.symbols.get(name))
        && !register.flags.contains(RegFlags::UNDEF)
    {
        regs.b.require(regs.source(target, 64)?.equals(regs.b.constant(64, symbol.address)), Fault::WrongCallee);
    }
    let is_followed = scope.callers.len() < MOST_DEPTH && name != scope.function.name && !scope.callers.contains(&name);
    Ok(scope.callees.iter().find(|callee| is_followed && callee.name == name && !callee.blocks.is_empty()))
}

/// What such a register happens to hold is no argument. One that the call keeps may hold something else of the caller's.
pub(super) fn forget_undefined_arguments(regs: &mut Registers<'_>, call: &Instruction) {
    let Some(kept) = KeptRegisters::of_call(call, regs.scope().environment.context.dialect) else { return };
    let undefined = call.implicit.iter().filter(|one| !one.is_def() && one.flags.contains(RegFlags::UNDEF));
    for register in
        undefined.filter_map(RegOperand::as_physical).filter(|one| !one.units().any(|unit| kept.contains(unit)))
    {
        regs.forget(register);
    }
}

/// Leaves junk in the registers that the call's mask does not keep, and in the stack above the stack pointer.
pub(super) fn clobber(regs: &mut Registers<'_>, call: &Instruction) {
    let (b, scope) = (regs.b, regs.scope().clone());
    let environment = scope.environment;
    if environment.has_final_frame(scope.function) {
        let top = regs.read_physical(environment.stack_pointer) >> environment.stack_scale_log();
        b.effect(Code::ForgetStack, &[b.slot(top.word(0))]);
    }
    let Some(kept) = KeptRegisters::of_call(call, environment.context.dialect) else { return };
    let results = call.registers().filter(|operand| operand.is_def()).filter_map(RegOperand::as_physical);
    let results: Vec<_> = results.flat_map(PhysReg::units).collect();
    let is_free = |unit: Unit| match unit.file() {
        // The scratch descriptor and the pointers into the stack are reserved, and no mask lists them.
        RegFile::Sgpr if unit.index() < 4 => environment.switches.flat_scratch && b.has(Features::GFX9_OPCODES),
        RegFile::Sgpr => {
            unit != STACK_POINTER.first() && !FRAME_POINTERS.contains(&unit) && !environment.is_scratch_descriptor(unit)
        }
        RegFile::Special => [PhysReg::VCC, PhysReg::SCC].iter().any(|flag| flag.overlaps(unit.into())),
        file => file.is_vector(),
    };
    for &unit in scope.facts.physical_units().iter().filter(|&&unit| is_free(unit)) {
        if !kept.contains(unit) && !results.contains(&unit) {
            regs.forget(unit.into());
            b.end_instruction();
        }
    }
}
