//! Vector float operations and conversions.

use wavecheck_isa::Features;
use wavecheck_isa::opcode::Sign::{Signed, Unsigned};
use wavecheck_isa::opcode::VectorFloat::{self, *};

use super::arguments::Arguments;
use super::math::*;
use crate::emit::Value;
use crate::machine::assumption::Assumption;
use crate::primitive::{FloatOp, Relation};

pub(super) fn compute(op: VectorFloat, all @ [a, b, c, _]: Arguments<'_>) -> Value<'_> {
    let result_bits = op.row().result.bits();
    match op {
        // Arithmetic.
        V_ADD_F16 | V_ADD_F32 | V_ADD_F64 | V_ADD_F64_pseudo => a.fadd(b),
        V_SUB_F16 | V_SUB_F32 => a.fsub(b),
        V_SUBREV_F16 | V_SUBREV_F32 => b.fsub(a),
        V_MUL_F16 | V_MUL_F32 | V_MUL_F64 | V_MUL_F64_pseudo => a.fmul(b),
        V_LDEXP_F16 | V_LDEXP_F32 | V_LDEXP_F64 => a.ldexp(b),

        // Multiply-adds.
        V_FMA_F16 | V_FMA_F16_gfx9 | V_FMA_F32 | V_FMA_F64 => a.fma(b, c),
        V_FMAC_F16 | V_FMAC_F32 | V_FMAC_F64 => a.fma(b, c),
        V_FMAAK_F16 | V_FMAAK_F32 | V_FMAMK_F16 | V_FMAMK_F32 => a.fma(b, c),
        V_MAD_F16 | V_MAD_F16_gfx9 | V_MAD_F32 | V_MAC_F16 | V_MAC_F32 => mad(a, b, c),
        V_MADAK_F16 | V_MADAK_F32 | V_MADMK_F16 | V_MADMK_F32 => mad(a, b, c),

        // Extremes.
        V_MIN_F16 | V_MIN_F32 | V_MIN_F64 | V_MIN_NUM_F64 => min(a, b),
        V_MAX_F16 | V_MAX_F32 | V_MAX_F64 | V_MAX_NUM_F64 => max(a, b),
        V_MIN3_F16 | V_MIN3_F32 => min(min(a, b), c),
        V_MAX3_F16 | V_MAX3_F32 => max(max(a, b), c),
        V_MED3_F16 | V_MED3_F32 => median(a, b, c),
        V_MINMAX_F16 | V_MINMAX_F32 => max(min(a, b), c),
        V_MAXMIN_F16 | V_MAXMIN_F32 => min(max(a, b), c),
        V_MINIMUM_F16 | V_MINIMUM_F32 | V_MINIMUM_F64 => minimum(a, b),
        V_MAXIMUM_F16 | V_MAXIMUM_F32 | V_MAXIMUM_F64 => maximum(a, b),
        V_MINIMUM3_F16 | V_MINIMUM3_F32 => minimum(minimum(a, b), c),
        V_MAXIMUM3_F16 | V_MAXIMUM3_F32 => maximum(maximum(a, b), c),
        V_MINIMUMMAXIMUM_F16 | V_MINIMUMMAXIMUM_F32 => maximum(minimum(a, b), c),
        V_MAXIMUMMINIMUM_F16 | V_MAXIMUMMINIMUM_F32 => minimum(maximum(a, b), c),

        // The helpers of division.
        V_DIV_SCALE_F32 | V_DIV_SCALE_F64 => div_scale(a, b, c),
        V_DIV_FMAS_F32 | V_DIV_FMAS_F64 => div_fmas(all),
        V_DIV_FIXUP_F16 | V_DIV_FIXUP_F16_gfx9 | V_DIV_FIXUP_F32 | V_DIV_FIXUP_F64 => div_fixup(all),

        // Rounding, and the parts of a float.
        V_TRUNC_F16 | V_TRUNC_F32 | V_TRUNC_F64 => a.ftrunc(),
        V_FLOOR_F16 | V_FLOOR_F32 | V_FLOOR_F64 => a.floor(),
        V_CEIL_F16 | V_CEIL_F32 | V_CEIL_F64 => a.ceil(),
        V_RNDNE_F16 | V_RNDNE_F32 | V_RNDNE_F64 => a.round_even(),
        V_FRACT_F16 | V_FRACT_F32 | V_FRACT_F64 => fract(a),
        V_FREXP_MANT_F16 | V_FREXP_MANT_F32 | V_FREXP_MANT_F64 => {
            with_frexp_bug(a.is_infinite(), a.real(f64::NAN), significand(a))
        }
        V_FREXP_EXP_I16_F16 => binary_exponent(a).zext(16),
        V_FREXP_EXP_I32_F32 | V_FREXP_EXP_I32_F64 => {
            with_frexp_bug(!a.is_finite(), a.builder().signed(32, -1), binary_exponent(a))
        }

        // Approximate functions.
        V_RCP_F16 | V_RCP_F32 | V_RCP_F64 | V_RCP_IFLAG_F32 | V_S_RCP_F16 | V_S_RCP_F32 => reciprocal(a),
        V_RSQ_F16 | V_RSQ_F32 | V_RSQ_F64 | V_S_RSQ_F16 | V_S_RSQ_F32 => reciprocal_root(a),
        V_SQRT_F16 | V_SQRT_F32 | V_SQRT_F64 | V_S_SQRT_F16 | V_S_SQRT_F32 => root(a),
        V_EXP_F16 | V_EXP_F32 | V_EXP_LEGACY_F32 | V_S_EXP_F16 | V_S_EXP_F32 => exp2(a),
        V_LOG_F16 | V_LOG_F32 | V_LOG_LEGACY_F32 | V_S_LOG_F16 | V_S_LOG_F32 => log2(a),
        V_SIN_F16 | V_SIN_F32 => sine_of_turns(a),
        V_COS_F16 | V_COS_F32 => cosine_of_turns(a),
        V_TRIG_PREOP_F64 => segment_of_two_over_pi(a, b),

        // The rules of Direct3D 9.
        V_MUL_LEGACY_F32 => legacy_product(a, b),
        V_MAD_LEGACY_F32 | V_MAC_LEGACY_F32 => legacy_mad(a, b, c),
        V_FMA_LEGACY_F32 | V_FMAC_LEGACY_F32 => legacy_fma(a, b, c),
        V_MIN_LEGACY_F32 => legacy_pick(a, Relation::LESS, b),
        V_MAX_LEGACY_F32 => legacy_pick(a, Relation::GREATER, b),
        V_RCP_LEGACY_F32 => infinity_to_zero(reciprocal(a)),
        V_RSQ_LEGACY_F32 => infinity_to_zero(reciprocal_root(a)),
        V_RCP_CLAMP_F32 | V_RCP_CLAMP_F64 => finite(reciprocal(a)),
        V_RSQ_CLAMP_F32 | V_RSQ_CLAMP_F64 => finite(reciprocal_root(a)),
        V_LOG_CLAMP_F32 => finite(log2(a)),
        V_MULLIT_F32 => c.real(0.0).flt(c).select(legacy_product(a, b), a.real(f32::MIN.into())),

        // Conversions.
        V_CVT_F16_F32 | V_CVT_F32_F16 | V_CVT_F32_F64 | V_CVT_F64_F32 => a.convert(result_bits),
        V_CVT_F16_U16 | V_CVT_F32_U32 | V_CVT_F64_U32 => a.to_float(result_bits, Unsigned),
        V_CVT_F16_I16 | V_CVT_F32_I32 | V_CVT_F64_I32 => a.to_float(result_bits, Signed),
        V_CVT_U16_F16 | V_CVT_U32_F32 | V_CVT_U32_F64 => a.to_int(result_bits, Unsigned),
        V_CVT_I16_F16 | V_CVT_I32_F32 | V_CVT_I32_F64 => a.to_int(result_bits, Signed),
        V_CVT_NORM_U16_F16 => normalized(a, Unsigned),
        V_CVT_NORM_I16_F16 => normalized(a, Signed),
        V_CVT_PKNORM_U16_F16 | V_CVT_PKNORM_U16_F32 => normalized(a, Unsigned).concat(normalized(b, Unsigned)),
        V_CVT_PKNORM_I16_F16 | V_CVT_PKNORM_I16_F32 => normalized(a, Signed).concat(normalized(b, Signed)),
        V_CVT_F32_UBYTE0 => a.slice(0, 8).to_float(32, Unsigned),
        V_CVT_F32_UBYTE1 => a.slice(8, 8).to_float(32, Unsigned),
        V_CVT_F32_UBYTE2 => a.slice(16, 8).to_float(32, Unsigned),
        V_CVT_F32_UBYTE3 => a.slice(24, 8).to_float(32, Unsigned),
        // The manuals differ on what these two make of a NaN.
        V_CVT_FLR_I32_F32 => a.floor().to_int(32, Signed).unspecified_if(a.is_nan()),
        V_CVT_RPI_I32_F32 => a.fadd(a.real(0.5)).floor().to_int(32, Signed).unspecified_if(a.is_nan()),
        V_CVT_OFF_F32_I4 => a.zext(4).to_float(32, Signed).fmul(a.real(0.0625)),
        V_CVT_PKRTZ_F16_F32 => half_toward_zero(a).concat(half_toward_zero(b)),
        V_CVT_PK_U8_F32 => with_byte(c, b & 3, a.round_even().to_int(8, Unsigned)),
        V_CVT_PK_U16_F32 => a.to_int(16, Unsigned).concat(b.to_int(16, Unsigned)),
        V_CVT_PK_I16_F32 => a.to_int(16, Signed).concat(b.to_int(16, Signed)),
        V_CVT_PK_F16_F32 => {
            a.builder().join([a, b].map(|one| one.convert_rounding(16, one.literal(0)).limited(&[one])))
        }
        V_PACK_B32_F16 => as_packing_reads(a).concat(as_packing_reads(b)),

        // Cube maps. The operands are x, y and z.
        V_CUBEID_F32 => by_major_axis(all, [face(a, 0.0), face(b, 2.0), face(c, 4.0)]),
        V_CUBESC_F32 => by_major_axis(all, [by_sign(a, c, c.fneg()), a, by_sign(c, a.fneg(), a)]).canonical(),
        V_CUBETC_F32 => by_major_axis(all, [b.fneg(), by_sign(b, c.fneg(), c), b.fneg()]).canonical(),
        V_CUBEMA_F32 => by_major_axis(all, [a, b, c]).fmul(a.real(2.0)),
    }
}

/// It never flushes its operands.
fn div_fmas([a, b, c, scaled]: Arguments<'_>) -> Value<'_> {
    a.builder().assume(Assumption::DivisionHelpers);
    scaled.select(a.primitive(FloatOp::DivFmas, &[b, c]).result(), a.on_denormals(FloatOp::Fma, [b, c]))
}

fn div_fixup<'b>([quotient, denominator, numerator, _]: Arguments<'b>) -> Value<'b> {
    let b = quotient.builder();
    b.assume(Assumption::DivisionHelpers);
    // Special operands decide the result alone. For those, LLVM's division of halves makes a quotient of a NaN's bits.
    let is_ordinary = |value: Value<'b>| value.is_finite() & !value.is_zero();
    let quotient = match quotient.bits() {
        16 => (is_ordinary(numerator) & is_ordinary(denominator)).select(quotient, quotient.literal(0)),
        _ => quotient,
    };
    let fixed = quotient.operand().primitive(FloatOp::DivFixup, &[denominator.operand(), numerator.operand()]).result();
    if fixed.bits() != 16 || (b.rounding(16).is_nonzero() | b.limits_overflow()).as_constant() == Some(0) {
        return fixed;
    }
    // The mode decides what an overflow gives, as it does for twice the largest half.
    let overflows = fixed.is_infinite() & numerator.is_finite() & !denominator.operand().is_zero();
    overflows.select((fixed - 1).fmul(fixed.real(2.0)), fixed)
}

/// A processor with the bug gives `odd` where `condition` holds.
fn with_frexp_bug<'b>(condition: Value<'b>, odd: Value<'b>, usual: Value<'b>) -> Value<'b> {
    if usual.builder().has(Features::FREXP_BUG) { condition.select(odd, usual) } else { usual }
}

fn with_byte<'b>(dword: Value<'b>, position: Value<'b>, byte: Value<'b>) -> Value<'b> {
    let shift = position << 3;
    dword & !(dword.literal(0xff) << shift) | byte.zext(32) << shift
}

/// Picks by the axis along which (x, y, z) is longest.
fn by_major_axis<'b>([x, y, z, _]: Arguments<'b>, [along_x, along_y, along_z]: [Value<'b>; 3]) -> Value<'b> {
    let at_least = |a: Value<'b>, b: Value<'b>| a.fabs().fcmp(Relation::GREATER | Relation::EQUAL, b.fabs());
    (at_least(z, x) & at_least(z, y)).select(along_z, at_least(y, x).select(along_y, along_x))
}

fn by_sign<'b>(a: Value<'b>, negative: Value<'b>, otherwise: Value<'b>) -> Value<'b> {
    a.flt(a.real(0.0)).select(negative, otherwise)
}

/// The number of the face that a coordinate points at, given that of its positive one.
fn face(coordinate: Value<'_>, positive: f64) -> Value<'_> {
    by_sign(coordinate, coordinate.real(positive + 1.0), coordinate.real(positive))
}
