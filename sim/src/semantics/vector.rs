//! A row from any of the vector tables.

use wavecheck_isa::opcode::VectorOp;

use super::arguments::Arguments;
use super::{compare, narrow, packed, vector_float, vector_int};
use crate::emit::Value;

/// A carry out is one more bit at the top of the result.
pub(crate) fn compute(op: VectorOp, arguments: Arguments<'_>) -> Value<'_> {
    match op {
        VectorOp::Int(op) => vector_int::compute(op, arguments),
        VectorOp::Float(op) => vector_float::compute(op, arguments),
        VectorOp::Narrow(op) => narrow::compute(op, arguments),
        VectorOp::Packed(op) => packed::compute(op, arguments),
        VectorOp::Compare(op) => compare::test(op.row().test, arguments[0], arguments[1]),
    }
}

/// What an integer operation computes with the clamp modifier, where the manuals say.
pub(crate) fn saturated(op: VectorOp, arguments: Arguments<'_>) -> Option<Value<'_>> {
    match op {
        VectorOp::Int(op) => vector_int::saturated(op, arguments),
        VectorOp::Packed(op) => packed::saturated(op, arguments),
        VectorOp::Float(_) | VectorOp::Narrow(_) | VectorOp::Compare(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use wavecheck_isa::Target;
    use wavecheck_isa::opcode::VectorTraits;

    use super::*;
    use crate::emit::{Builder, FloatMode};
    use crate::semantics::arguments::arguments;

    #[test]
    fn a_row_has_the_width_and_the_clamp_that_its_descriptor_states() {
        let b = Builder::new(Target::GFX900, FloatMode::default());
        for (op, name) in VectorOp::all() {
            let row = op.row();
            let operands: Vec<_> = row.sources.iter().map(|kind| b.constant(kind.bits(), 1)).collect();
            let all = arguments(&b, &operands);
            assert_eq!(
                compute(op, all).bits(),
                row.result.bits() + u32::from(row.has(VectorTraits::CARRIES)),
                "{name}"
            );
            assert_eq!(saturated(op, all).is_some(), row.has(VectorTraits::SATURATES), "{name}");
        }
    }
}
