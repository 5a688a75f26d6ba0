//! Conversions to and from bf16 and the 8-bit floats.

use half::bf16;
use wavecheck_isa::Features;
use wavecheck_isa::opcode::Number::{self, Bf8, Fp8};
use wavecheck_isa::opcode::VectorNarrow::{self, *};
use wavecheck_isa::valu::Kind;

use super::arguments::Arguments;
use crate::emit::Value;
use crate::machine::assumption::Assumption;
use crate::primitive::{ByteFloat, Eval, Format};

pub(super) fn compute(op: VectorNarrow, [a, b, ..]: Arguments<'_>) -> Value<'_> {
    match op {
        V_CVT_F32_BF16 => widen_bf16(a),
        V_CVT_PK_BF16_F32 => to_bf16(a.operand()).concat(to_bf16(b.operand())),

        V_CVT_F32_FP8 | V_CVT_F32_FP8_OP_SEL => widen_byte(a, Fp8),
        V_CVT_F32_BF8 | V_CVT_F32_BF8_OP_SEL => widen_byte(a, Bf8),
        V_CVT_PK_F32_FP8 | V_CVT_PK_F32_FP8_opsel => a.builder().join(a.split(8).map(|byte| widen_byte(byte, Fp8))),
        V_CVT_PK_F32_BF8 | V_CVT_PK_F32_BF8_opsel => a.builder().join(a.split(8).map(|byte| widen_byte(byte, Bf8))),
        V_CVT_PK_FP8_F32 => to_byte(a, Fp8).concat(to_byte(b, Fp8)),
        V_CVT_PK_BF8_F32 => to_byte(a, Bf8).concat(to_byte(b, Bf8)),
        V_CVT_SR_FP8_F32 | V_CVT_SR_FP8_F32_gfx12 => to_byte_at_random(a, b, Fp8),
        V_CVT_SR_BF8_F32 | V_CVT_SR_BF8_F32_gfx12 => to_byte_at_random(a, b, Bf8),
    }
}

pub(super) fn widen_bf16(a: Value<'_>) -> Value<'_> {
    a.zext(32) << 16
}

/// To nearest, whatever the mode.
pub(super) fn to_bf16(a: Value<'_>) -> Value<'_> {
    let eval = Eval::Bits(|[a, ..]| bf16::from_f32(f32::from_bits(a as u32)).to_bits().into());
    let nearest = a.builder().opaque(eval, Kind::Int(16), &[a.as_float()]);
    nearest.unspecified_in(a.is_nan().sext(16) & (Format::Single.nan_freedom() >> 16) as i64)
}

/// The position of the processor's format in [`ByteFloat::ALL`].
fn format_of(like: Value<'_>, number: Number) -> (Value<'_>, Kind) {
    like.builder().constant(32, ByteFloat::position(number, like.builder().target()) as u64).as_int()
}

pub(super) fn widen_byte(byte: Value<'_>, number: Number) -> Value<'_> {
    let eval =
        Eval::Bits(|[byte, format, _]| Format::Single.encode(ByteFloat::ALL[format as usize].decode(byte as u8)));
    byte.builder().opaque(eval, Kind::Float(32), &[byte.as_int(), format_of(byte, number)])
}

fn to_byte(a: Value<'_>, number: Number) -> Value<'_> {
    let b = a.builder();
    let eval = Eval::Bits(|[a, format, saturates]| {
        ByteFloat::ALL[format as usize].encode(Format::Single.decode(a), saturates != 0).into()
    });
    // No source gives the sign of a NaN, and one that arithmetic made has none to pass on.
    let unsigned_nan = a.is_nan().select(a.real(f64::NAN), a);
    let byte =
        b.opaque(eval, Kind::Int(8), &[unsigned_nan.as_float(), format_of(a, number), b.limits_overflow().as_int()]);
    if b.has(Features::OCP_FP8) { byte.unspecified_in(a.is_nan().zext(8) << 7) } else { byte }
}

fn to_byte_at_random<'b>(a: Value<'b>, random: Value<'b>, number: Number) -> Value<'b> {
    a.builder().assume(Assumption::StochasticRounding);
    let eval = Eval::Bits(|[a, random, format]| {
        Format::Single.encode(ByteFloat::ALL[format as usize].round_at_random(Format::Single.decode(a), random as u32))
    });
    let cut = a.builder().opaque(eval, Kind::Float(32), &[a.as_float(), random.as_int(), format_of(a, number)]);
    to_byte(cut.is_finite().select(cut, a), number)
}
