//! Lowers `G_FSIN` and `G_FCOS` to the hardware's operations, which take scalars and measure angles in turns.

use wavecheck_isa::mir::{Function, Instruction};
use wavecheck_isa::opcode::{GenericFloat, GenericOp, Operation};
use wavecheck_isa::{Features, Target, Type};

use super::builder::{Builder, NamedRegister};
use super::expansion::expand_each;
use crate::failure::PassFailure;

pub(super) fn run(function: &mut Function, target: Target) -> Result<(), PassFailure> {
    expand_each(function, |code, instruction| expand(code, instruction, target))
}

fn expand(code: &mut Builder, instruction: &Instruction, target: Target) -> Option<()> {
    let (intrinsic, [result], [angle]) =
        (intrinsic(instruction.operation()?)?, &instruction.defs[..], &instruction.operands[..])
    else {
        return None;
    };
    let (result, ty) = code.generic(result)?;
    let (angle, _) = code.generic(angle.as_register()?).filter(|(_, angle_type)| *angle_type == ty)?;
    let element = ty.element();
    let lacks_f16 = element.bits() == 16 && !target.has(Features::GFX8_OPCODES);
    let working = if lacks_f16 { Type::scalar(32) } else { element };
    let turns_per_radian = match working.bits() {
        16 => "half 0xH3118",
        32 => "float 0x3FC45F3060000000",
        64 => "double 0x3FC45F306DC9C883",
        _ => return None,
    };

    let scale = code.define(working, format_args!("G_FCONSTANT {turns_per_radian}"));
    let lower = |code: &mut Builder, mut value: NamedRegister| {
        if lacks_f16 {
            value = code.define(working, format_args!("G_FPEXT {value}"));
        }
        value = code.define(working, format_args!("G_FMUL {value}, {scale}"));
        if !target.has(Features::FULL_RANGE_SINE) {
            value = code.define(working, format_args!("G_INTRINSIC intrinsic(@llvm.amdgcn.fract), {value}"));
        }
        value = code.define(working, format_args!("G_INTRINSIC intrinsic(@llvm.amdgcn.{intrinsic}), {value}"));
        if lacks_f16 { code.define(element, format_args!("G_FPTRUNC {value}")) } else { value }
    };
    let elements: Vec<_> = code.elements(angle, ty).into_iter().map(|angle| lower(code, angle)).collect();
    code.assemble(&result, &elements);
    Some(())
}

fn intrinsic(operation: Operation) -> Option<&'static str> {
    match operation {
        Operation::Generic(GenericOp::Float(GenericFloat::G_FSIN)) => Some("sin"),
        Operation::Generic(GenericOp::Float(GenericFloat::G_FCOS)) => Some("cos"),
        _ => None,
    }
}
