//! A call that is not followed.

use wavecheck_isa::mir::{Instruction, RegFlags, RegOperand};
use wavecheck_isa::{AddressSpace, PhysReg, Unit};

use super::oracle::Oracle;
use crate::lower::handler::memory::access::load;
use crate::lower::recorder::{Recorder, Shown};
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::machine::unknown::UnknownFunction;

pub(in crate::lower) fn lower(regs: &mut Registers<'_>, recorder: &mut Recorder, call: &Instruction) -> Lowered {
    let (b, environment) = (regs.b, regs.scope().environment);
    let function = call.callee().map_or(UnknownFunction::IndirectCall, |name| UnknownFunction::Call(name.to_owned()));
    let mut shown = Vec::new();
    if let (UnknownFunction::IndirectCall, Some(target)) = (&function, call.operands.first()) {
        shown.push(Shown {
            name: format!("the target of {function}"),
            physical: None,
            value: regs.source(target, 64)?,
        });
    }
    shown.extend(stack_arguments(regs, call)?);
    let is_argument = |operand: &&RegOperand| !operand.is_def() && !operand.flags.contains(RegFlags::UNDEF);
    let is_data = |unit: &Unit| !environment.is_scratch_descriptor(*unit) && !PhysReg::EXEC.overlaps((*unit).into());
    let arguments = call.implicit.iter().filter(is_argument).filter_map(RegOperand::as_physical);
    // With flat scratch there is no descriptor, and its registers hold arguments. Those are never passed as one tuple.
    let is_descriptor = |register: PhysReg| !register.file().is_vector() && register.units().len() >= 4;
    let arguments = arguments.filter(|&register| Registers::is_modelled(register) && !is_descriptor(register));
    for unit in arguments.flat_map(PhysReg::units).filter(|unit| environment.switches.flat_scratch || is_data(unit)) {
        let register = PhysReg::from(unit);
        shown.push(Shown { name: register.to_string(), physical: Some(register), value: regs.read_physical(register) });
    }
    let oracle = Oracle::observing(regs, recorder, shown, function);

    let listed = call.implicit.iter().filter(|operand| operand.is_def()).filter_map(RegOperand::as_physical);
    let results: Vec<_> = match call.is_tail_call() {
        true => environment.result_units.iter().copied().collect(),
        false => listed.filter(|&register| Registers::is_modelled(register)).flat_map(PhysReg::units).collect(),
    };
    for unit in results.into_iter().filter(|&unit| !PhysReg::EXEC.overlaps(unit.into())) {
        let oracle = if unit.file().is_vector() { oracle.for_each_lane() } else { oracle.for_the_wave() };
        regs.write_physical(unit.into(), oracle.answer(recorder, unit.index().into(), 32));
    }
    b.commit();
    Ok(())
}

/// Those of a tail call are left out: they lie in the frame of this function's caller.
fn stack_arguments<'a>(regs: &mut Registers<'a>, call: &Instruction) -> Lowered<Vec<Shown<'a>>> {
    let environment = regs.scope().environment;
    let callee = call.callee().filter(|_| !call.is_tail_call());
    let mut shown = Vec::new();
    for (bits, offset) in callee.into_iter().flat_map(|name| environment.stack_arguments_of(name)).zip((0..).step_by(4))
    {
        let top = regs.read_physical(environment.stack_pointer) >> environment.stack_scale_log();
        let address = regs.scope().flat_address(top + offset, AddressSpace::PRIVATE)?;
        let value = load(&Instruction::default(), address, 4).zext(bits).zext(32);
        shown.push(Shown { name: format!("the argument at byte {offset} of the stack"), physical: None, value });
    }
    Ok(shown)
}
