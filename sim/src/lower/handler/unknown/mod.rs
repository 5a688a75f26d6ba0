//! Operations that are not modelled, each as one unknown function.
//!
//! Its results are read from memory that nothing writes, at an address that is a hash of its name and its inputs. So
//! they are drawn, steered and saved like any loaded value. If it has effects, its inputs are observed instead, and the
//! number of times that the lane has run it takes their place in the hash.

mod assembly;
pub(in crate::lower) mod call;
mod image;
mod oracle;

use wavecheck_isa::PhysReg;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Operand, RegOperand};
use wavecheck_isa::opcode::Unknown;

use self::oracle::{Oracle, input, numbered};
use crate::lower::recorder::Recorder;
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::machine::unknown::UnknownFunction;

pub(super) fn lower(regs: &mut Registers<'_>, recorder: &mut Recorder, at: &Decoded<'_>, kind: Unknown) -> Lowered {
    match kind {
        Unknown::Assembly => assembly::lower(regs, recorder, at.instruction),
        Unknown::Image => image::lower(regs, recorder, at.instruction),
        _ => operation(regs, recorder, at, kind),
    }
}

fn operation(regs: &mut Registers<'_>, recorder: &mut Recorder, at: &Decoded<'_>, kind: Unknown) -> Lowered {
    let instruction = at.instruction;
    let function = UnknownFunction::Operation(instruction.intrinsic().unwrap_or(&instruction.opcode).to_owned());
    let is_m0 = |operand: &&RegOperand| !operand.is_def() && operand.as_physical() == Some(PhysReg::M0);
    let m0 = instruction.implicit.iter().filter(is_m0).map(|&register| Operand::from(register));
    let waits = if let Unknown::PureWithWaits(count) = kind { count.into() } else { 0 };
    let operands: Vec<_> = instruction.arguments().iter().rev().skip(waits).rev().cloned().chain(m0).collect();
    let mut inputs = operands.iter().map(|operand| input(regs, operand)).collect::<Lowered<Vec<_>>>()?;
    let in_m0 = match kind {
        Unknown::PureWithM0 | Unknown::EffectWithM0 => inputs.last_mut(),
        Unknown::EffectAtM0 => inputs.first_mut(),
        _ => None,
    };
    if let Some(m0) = in_m0 {
        *m0 = m0.uniform();
    }
    let oracle = match kind {
        Unknown::Effect | Unknown::EffectWithM0 | Unknown::EffectAtM0 => {
            Oracle::observing(regs, recorder, numbered(&function, inputs), function).for_the_wave()
        }
        _ => Oracle::of_inputs(regs, recorder, &inputs, function),
    };
    for (result, number) in instruction.defs.iter().zip(0..) {
        let value = oracle.answer(recorder, number, regs.bits_of(result)?);
        regs.write_typed(result, value)?;
    }
    Ok(())
}
