//! A row from either of the generic tables, and what fast-math flags make of it.

use wavecheck_isa::mir::Flags;
use wavecheck_isa::opcode::{GenericFloat, GenericOp};

use super::arguments::Arguments;
use super::{generic_float, generic_int};
use crate::emit::Value;

/// One element of the result, whose type has `bits` bits. A second result is in the bits above the first.
pub(crate) fn compute(op: GenericOp, arguments: Arguments<'_>, bits: u32) -> Value<'_> {
    match op {
        GenericOp::Int(op) => generic_int::compute(op, arguments, bits),
        GenericOp::Float(op) => generic_float::compute(op, arguments, bits),
    }
}

/// When the operation makes poison of operands that are not.
pub(crate) fn poison(op: GenericOp, flags: Flags, arguments: Arguments<'_>, bits: u32) -> Option<Value<'_>> {
    match op {
        GenericOp::Int(op) => generic_int::poison(op, flags, arguments, bits),
        GenericOp::Float(op) => generic_float::poison(op, flags, arguments, bits),
    }
}

/// The exact result, with the error that the flags allow it.
pub(crate) fn relaxed<'b>(op: GenericOp, flags: Flags, arguments: Arguments<'b>, exact: Value<'b>) -> Value<'b> {
    let GenericOp::Float(op) = op else { return exact };
    // The sign of a zero divisor is that of the infinity.
    let is_division = matches!(op, GenericFloat::G_FDIV | GenericFloat::amdgcn_fdiv_fast);
    let exact =
        if is_division && flags.contains(Flags::NSZ) { exact.any_sign_if(arguments[1].is_zero()) } else { exact };
    if flags.intersects(Flags::AFN | Flags::ARCP)
        && let Some(value) = generic_float::approximated(op, arguments, exact)
    {
        return value;
    }
    if flags.intersects(Flags::CONTRACT | Flags::REASSOC)
        && let Some(value) = generic_float::regrouped(op, flags, arguments, exact)
    {
        return value;
    }
    exact
}

/// Whether a value is one that `nnan` or `ninf` rules out, if either is set.
pub(crate) fn excluded<'b>(flags: Flags, values: impl IntoIterator<Item = Value<'b>>) -> Option<Value<'b>> {
    let test: fn(Value<'b>) -> Value<'b> = match (flags.contains(Flags::NNAN), flags.contains(Flags::NINF)) {
        (true, true) => |value| !value.is_finite(),
        (true, false) => Value::is_nan,
        (false, true) => Value::is_infinite,
        (false, false) => return None,
    };
    Value::any(values.into_iter().map(test))
}
