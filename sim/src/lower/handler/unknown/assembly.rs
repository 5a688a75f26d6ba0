//! Inline assembly.

use wavecheck_isa::PhysReg;
use wavecheck_isa::decode::Assembly;
use wavecheck_isa::mir::{Constraint, Instruction, Operand, RegOperand};

use super::oracle::{Oracle, input, numbered};
use crate::emit::Value;
use crate::lower::recorder::Recorder;
use crate::lower::refusal::{Lowered, malformed};
use crate::lower::registers::Registers;
use crate::machine::unknown::UnknownFunction;

pub(super) fn lower(regs: &mut Registers<'_>, recorder: &mut Recorder, instruction: &Instruction) -> Lowered {
    let Some(assembly) = Assembly::new(instruction) else { return malformed("operands that are not in groups") };
    let inputs = assembly.inputs.iter().map(|group| joined(regs, group)).collect::<Lowered<Vec<_>>>()?;
    let function = UnknownFunction::Assembly(assembly.text.to_owned());
    let oracle = match assembly.has_effects {
        true => Oracle::observing(regs, recorder, numbered(&function, inputs.clone()), function),
        false => Oracle::of_inputs(regs, recorder, &inputs, function),
    };
    let is_allocatable = |register: &PhysReg| !register.overlaps(PhysReg::EXEC) && Registers::is_modelled(*register);
    for register in assembly.clobbers.iter().filter_map(RegOperand::as_physical).filter(is_allocatable) {
        regs.forget(register);
    }
    for (output, number) in assembly.outputs.iter().zip(0..) {
        let widths = output.registers.iter().map(|register| regs.bits_of(register)).collect::<Lowered<Vec<_>>>()?;
        let bits = widths.iter().sum();
        let value = match (output.tied_input, output.registers.first()) {
            (Some(tied), _) if assembly.is_blank() => inputs[tied].anyext(bits),
            (_, Some(first)) if !is_scalar(regs, first) => oracle.for_each_lane().answer(recorder, number, bits),
            _ if assembly.has_effects => oracle.for_the_wave().answer(recorder, number, bits),
            _ => oracle.uniform().answer(recorder, number, bits),
        };
        let mut offset = 0;
        for (register, bits) in output.registers.iter().zip(widths) {
            regs.write(register, value.slice(offset, bits))?;
            offset += bits;
        }
    }
    Ok(())
}

fn joined<'a>(regs: &mut Registers<'a>, group: &[Operand]) -> Lowered<Value<'a>> {
    let part = |operand: &Operand| {
        let value = input(regs, operand)?;
        Ok(if operand.as_register().is_some_and(|register| is_scalar(regs, register)) {
            value.uniform()
        } else {
            value
        })
    };
    let parts = group.iter().map(part).collect::<Lowered<Vec<_>>>()?;
    Ok(regs.b.join(parts))
}

/// By its class, even while it holds values that differ between lanes.
fn is_scalar(regs: &Registers<'_>, operand: &RegOperand) -> bool {
    let info = operand.as_virtual().and_then(|register| regs.scope().function.registers.get(&register));
    match (info.map(|info| &info.constraint), operand.as_physical()) {
        (Some(Constraint::Class(class)), _) => !class.is_vector(),
        (_, physical) => physical.is_some_and(|register| !register.file().is_vector()),
    }
}
