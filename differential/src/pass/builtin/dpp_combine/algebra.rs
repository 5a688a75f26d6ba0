//! What the combiner may assume about each operation.

use wavecheck_isa::opcode::VectorFloat::*;
use wavecheck_isa::opcode::VectorInt::*;
use wavecheck_isa::opcode::VectorOp::{self, Float, Int};

/// The operation that gives the same result from swapped sources.
pub(super) fn commuted(op: VectorOp) -> Option<VectorOp> {
    Some(match op {
        _ if identity(op).is_some() => op,
        Int(V_ADDC_U32 | V_MUL_U32_U24 | V_MUL_I32_I24 | V_MUL_HI_U32_U24 | V_MUL_HI_I32_I24) => op,
        Int(V_ADD_U16 | V_MUL_LO_U16 | V_MIN_U16 | V_MAX_U16 | V_MIN_I16 | V_MAX_I16) => op,
        Float(V_ADD_F32 | V_MUL_F32 | V_ADD_F16 | V_MUL_F16) => op,
        Int(V_SUBREV_U32) => Int(V_SUB_U32),
        Int(V_SUBREV_CO_U32) => Int(V_SUB_CO_U32),
        Int(V_SUBBREV_U32) => Int(V_SUBB_U32),
        Int(V_SUBREV_U16) => Int(V_SUB_U16),
        Float(V_SUB_F32) => Float(V_SUBREV_F32),
        Float(V_SUBREV_F32) => Float(V_SUB_F32),
        Float(V_SUB_F16) => Float(V_SUBREV_F16),
        Float(V_SUBREV_F16) => Float(V_SUB_F16),
        _ => return None,
    })
}

/// A first source with which the result is the second source, in all 32 bits and whatever it holds.
///
/// A 24-bit multiply and the 16-bit operations lose high bits, and floats flush denormals and quiet NaNs, so they have
/// none.
pub(super) fn identity(op: VectorOp) -> Option<u32> {
    match op {
        Int(V_OR_B32 | V_XOR_B32 | V_MAX_U32 | V_ADD_U32 | V_ADD_CO_U32) => Some(0),
        Int(V_AND_B32 | V_MIN_U32) => Some(u32::MAX),
        Int(V_MIN_I32) => Some(i32::MAX as u32),
        Int(V_MAX_I32) => Some(i32::MIN as u32),
        _ => None,
    }
}
