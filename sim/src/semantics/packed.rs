//! Packed, mixed-precision and dot-product operations. A packed row is written for one element.

use wavecheck_isa::opcode::Number::{Bf8, Bf16, F16, Fp8};
use wavecheck_isa::opcode::Sign::{Signed, Unsigned};
use wavecheck_isa::opcode::VectorPacked::{self, *};

use super::arguments::Arguments;
use super::dot::{bf16_dot, byte_dot, half_dot, integer_dot, mixed_dot, pair_dot};
use super::math::{fma_to_half, mad, max, maximum, min, minimum, saturated_mad};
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
        V_PK_MINIMUM_F16 => minimum(a, b),
        V_PK_MAXIMUM_F16 => maximum(a, b),
        V_PK_MINIMUM3_F16 => minimum(minimum(a, b), c),
        V_PK_MAXIMUM3_F16 => maximum(maximum(a, b), c),
        V_PK_ADD_F16 | V_PK_ADD_F32 => a.fadd(b),
        V_PK_MUL_F16 | V_PK_MUL_F32 => a.fmul(b),
        V_PK_FMA_F16 | V_PK_FMA_F32 => a.fma(b, c),

        V_MAD_MIX_F32 => mad(a, b, c).convert(32),
        V_MAD_MIXLO_F16 | V_MAD_MIXHI_F16 => mad(a, b, c).convert(16),
        V_FMA_MIX_F32 => a.fma(b, c).convert(32),
        V_FMA_MIXLO_F16 | V_FMA_MIXHI_F16 | V_FMA_MIX_F16 => fma_to_half(a, b, c),

        V_DOT2_U32_U16 => integer_dot(all, 16, Unsigned, 32),
        V_DOT4_U32_U8 => integer_dot(all, 8, Unsigned, 32),
        V_DOT8_U32_U4 => integer_dot(all, 4, Unsigned, 32),
        V_DOT2_I32_I16 | V_DOT2C_I32_I16 => integer_dot(all, 16, Signed, 32),
        V_DOT4_I32_I8 | V_DOT4C_I32_I8 => integer_dot(all, 8, Signed, 32),
        V_DOT8_I32_I4 | V_DOT8C_I32_I4 => integer_dot(all, 4, Signed, 32),
        V_DOT4_I32_IU8 => mixed_dot(all, 8, 32),
        V_DOT8_I32_IU4 => mixed_dot(all, 4, 32),
        V_DOT2_F32_F16 | V_DOT2C_F32_F16 => pair_dot(all, F16),
        V_DOT2_F32_BF16 | V_DOT2C_F32_BF16 => pair_dot(all, Bf16),
        V_DOT2_F16_F16 => half_dot(all),
        V_DOT2_BF16_BF16 => bf16_dot(all),
        V_DOT4_F32_FP8_FP8 => byte_dot(all, Fp8, Fp8),
        V_DOT4_F32_FP8_BF8 => byte_dot(all, Fp8, Bf8),
        V_DOT4_F32_BF8_FP8 => byte_dot(all, Bf8, Fp8),
        V_DOT4_F32_BF8_BF8 => byte_dot(all, Bf8, Bf8),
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
        V_DOT4_I32_IU8 => mixed_dot(all, 8, 64).saturate(32, Signed),
        V_DOT8_I32_IU4 => mixed_dot(all, 4, 64).saturate(32, Signed),
        _ => return None,
    })
}
