//! Packed, mixed-precision and dot-product operations. A packed row is written for one element.

use wavecheck_isa::opcode::Sign::{self, Signed, Unsigned};
use wavecheck_isa::opcode::VectorPacked::{self, *};

use super::arguments::Arguments;
use super::math::{mad, max, min, saturated_mad};
use crate::emit::Value;

pub(super) fn compute(op: VectorPacked, all @ [a, b, c, _]: Arguments<'_>) -> Value<'_> {
    match op {
        V_PK_ADD_U16 | V_PK_ADD_I16 => a + b,
        V_PK_SUB_U16 | V_PK_SUB_I16 => a - b,
        V_PK_MAD_U16 | V_PK_MAD_I16 => a * b + c,
        V_PK_MIN_U16 => a.min(b, Unsigned),
        V_PK_MIN_I16 => a.min(b, Signed),
        V_PK_MAX_U16 => a.max(b, Unsigned),
        V_PK_MAX_I16 => a.max(b, Signed),
        V_PK_MUL_LO_U16 => a * b,
        V_PK_LSHLREV_B16 => b << (a & 15),
        V_PK_LSHRREV_B16 => b >> (a & 15),
        V_PK_ASHRREV_I16 => b.ashr(a & 15),
        V_PK_MIN_F16 => min(a, b),
        V_PK_MAX_F16 => max(a, b),
        V_PK_ADD_F16 | V_PK_ADD_F32 => a.fadd(b),
        V_PK_MUL_F16 | V_PK_MUL_F32 => a.fmul(b),
        V_PK_FMA_F16 | V_PK_FMA_F32 => a.fma(b, c),

        V_MAD_MIX_F32 => mad(a, b, c).convert(32),
        V_MAD_MIXLO_F16 | V_MAD_MIXHI_F16 => mad(a, b, c).convert(16),
        V_FMA_MIX_F32 => a.fma(b, c).convert(32),
        V_FMA_MIXLO_F16 | V_FMA_MIXHI_F16 => a.fma(b, c).convert(16),

        V_DOT2_U32_U16 => integer_dot(all, 16, Unsigned, 32),
        V_DOT4_U32_U8 => integer_dot(all, 8, Unsigned, 32),
        V_DOT8_U32_U4 => integer_dot(all, 4, Unsigned, 32),
        V_DOT2_I32_I16 | V_DOT2C_I32_I16 => integer_dot(all, 16, Signed, 32),
        V_DOT4_I32_I8 | V_DOT4C_I32_I8 => integer_dot(all, 8, Signed, 32),
        V_DOT8_I32_I4 | V_DOT8C_I32_I4 => integer_dot(all, 4, Signed, 32),
        V_DOT2_F32_F16 | V_DOT2C_F32_F16 => float_dot(all),
    }
}

pub(super) fn saturated(op: VectorPacked, all @ [a, b, c, _]: Arguments<'_>) -> Option<Value<'_>> {
    let dot = |element, sign| integer_dot(all, element, sign, 64).saturate(32, sign);
    Some(match op {
        V_PK_ADD_U16 => a.add_saturating(b, Unsigned),
        V_PK_ADD_I16 => a.add_saturating(b, Signed),
        V_PK_SUB_U16 => a.sub_saturating(b, Unsigned),
        V_PK_SUB_I16 => a.sub_saturating(b, Signed),
        V_PK_MAD_U16 => saturated_mad(a, b, c, Unsigned),
        V_PK_MAD_I16 => saturated_mad(a, b, c, Signed),
        V_DOT2_U32_U16 => dot(16, Unsigned),
        V_DOT2_I32_I16 => dot(16, Signed),
        V_DOT4_U32_U8 => dot(8, Unsigned),
        V_DOT4_I32_I8 => dot(8, Signed),
        V_DOT8_U32_U4 => dot(4, Unsigned),
        V_DOT8_I32_I4 => dot(4, Signed),
        _ => return None,
    })
}

/// The dot product plus the third operand, at a width of `bits`.
fn integer_dot([a, b, c, _]: Arguments<'_>, element: u32, sign: Sign, bits: u32) -> Value<'_> {
    let products = a.split(element).zip(b.split(element)).map(|(a, b)| a.extend(bits, sign) * b.extend(bits, sign));
    products.fold(c.extend(bits, sign), |sum, product| sum + product)
}

/// The manuals give neither the order of the sums nor where they round, so the result is approximate.
fn float_dot([a, b, c, _]: Arguments<'_>) -> Value<'_> {
    let [low, high] = [0, 16].map(|offset| a.slice(offset, 16).reformat(32).fmul(b.slice(offset, 16).reformat(32)));
    let magnitude = c.fabs().fadd(low.fabs()).fadd(high.fabs());
    c.flush().fadd(low).fadd(high).flush().within(1, magnitude.fmul(c.real(f32::EPSILON.into())))
}
