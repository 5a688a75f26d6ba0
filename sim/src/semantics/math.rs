//! Functions that scalar, vector and generic rows share.

use wavecheck_isa::Features;
use wavecheck_isa::opcode::Sign::{self, Signed, Unsigned};
use wavecheck_isa::valu::Kind;

use crate::emit::Value;
use crate::machine::assumption::Assumption;
use crate::micro::{Bound, Leeway};
use crate::primitive::{Eval, FloatOp, Format, Relation};

pub(super) const LEAST_NUMBER: FloatOp = FloatOp::Extreme { max: false, ieee: false };
pub(super) const GREATEST_NUMBER: FloatOp = FloatOp::Extreme { max: true, ieee: false };

/// The error of an f64 that is only as accurate as an f32.
pub(super) const SINGLE_PRECISION_ULPS: u32 = 1 << 29;

/// The number of leading zeros, or -1 for zero.
pub(super) fn first_bit_high(a: Value<'_>) -> Value<'_> {
    or_minus_one(a, a.leading_zeros())
}

/// The number of trailing zeros, or -1 for zero.
pub(super) fn first_bit_low(a: Value<'_>) -> Value<'_> {
    or_minus_one(a, a.trailing_zeros())
}

/// The number of leading bits that equal the sign, or -1 if all do.
pub(super) fn first_unlike_sign(a: Value<'_>) -> Value<'_> {
    first_bit_high(a ^ a.sign().sext(a.bits()))
}

fn or_minus_one<'b>(a: Value<'b>, count: Value<'b>) -> Value<'b> {
    a.is(0).select(count.literal(-1), count)
}

pub(super) type Operator<'b> = fn(Value<'b>, Value<'b>) -> Value<'b>;

pub(super) fn wraps<'b>(a: Value<'b>, b: Value<'b>, sign: Sign, op: Operator<'b>) -> Value<'b> {
    !a.widened(b, sign, op).fits(a.bits(), sign)
}

/// The signed sum or difference, and above it whether it overflowed.
pub(super) fn with_overflow<'b>(a: Value<'b>, b: Value<'b>, op: Operator<'b>) -> Value<'b> {
    op(a, b).concat(wraps(a, b, Signed, op))
}

/// `a * b + c` with nothing lost, saturated to the width of `c`.
pub(super) fn saturated_mad<'b>(a: Value<'b>, b: Value<'b>, c: Value<'b>, sign: Sign) -> Value<'b> {
    (a.extend(64, sign) * b.extend(64, sign) + c.extend(64, sign)).saturate(c.bits(), sign)
}

/// The product of two dwords plus 64 bits, in 65.
pub(crate) fn wide_mad<'b>(a: Value<'b>, b: Value<'b>, c: Value<'b>, sign: Sign) -> Value<'b> {
    a.wide_mul(b, sign).extend(65, sign) + c.extend(65, sign)
}

/// `V_MIN`.
pub(super) fn min<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    in_ieee_mode(a, b, |ieee| FloatOp::Extreme { max: false, ieee })
}

/// `V_MAX`.
pub(super) fn max<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    in_ieee_mode(a, b, |ieee| FloatOp::Extreme { max: true, ieee })
}

/// `V_MINIMUM`, which passes any NaN on.
pub(super) fn minimum<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    a.fcmp(Relation::UNORDERED, b).select(a.fadd(b), a.operand().primitive(LEAST_NUMBER, &[b.operand()]))
}

/// `V_MAXIMUM`, likewise.
pub(super) fn maximum<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    a.fcmp(Relation::UNORDERED, b).select(a.fadd(b), a.operand().primitive(GREATEST_NUMBER, &[b.operand()]))
}

fn in_ieee_mode<'b>(a: Value<'b>, b: Value<'b>, op: fn(bool) -> FloatOp) -> Value<'b> {
    a.builder().is_in_ieee_mode().select_with(|| extreme(a, b, op(true)), || extreme(a, b, op(false)))
}

fn extreme<'b>(a: Value<'b>, b: Value<'b>, op: FloatOp) -> Value<'b> {
    if a.builder().has(Features::FLUSHING_EXTREMES) {
        a.operand().primitive(op, &[b.operand()]).result()
    } else {
        a.primitive(op, &[b])
    }
}

pub(super) fn median<'b>(a: Value<'b>, b: Value<'b>, c: Value<'b>) -> Value<'b> {
    let middle = if a.builder().has(Features::GFX12_OPCODES) {
        // As recorded on gfx1201, where the zeros are not taken for equal.
        max(min(a, b), min(max(a, b), c))
    } else {
        // The greatest of the others, once the first that equals the maximum is left out.
        a.builder().assume(Assumption::MedianOfZeros);
        let most = max(max(a, b), c);
        let is_most = |one: Value<'b>| one.fcmp(Relation::EQUAL, most);
        max(is_most(a).select(b, a), (is_most(a) | is_most(b)).select(c, b))
    };
    (a.is_nan() | b.is_nan() | c.is_nan()).select(min(min(a, b), c), middle)
}

/// `V_DIV_SCALE`, with its flag in the top bit.
pub(crate) fn div_scale<'b>(own: Value<'b>, denominator: Value<'b>, numerator: Value<'b>) -> Value<'b> {
    own.builder().assume(Assumption::DivisionHelpers);
    let [own, rest @ ..] = [own, denominator, numerator].map(Value::operand);
    own.primitive(FloatOp::DivScale, &rest).concat(own.primitive(FloatOp::DivScaleFlag, &rest))
}

/// The minimum or maximum of Direct3D 9, which gives `b` if either is a NaN. The manuals differ on zeros.
pub(super) fn legacy_pick<'b>(a: Value<'b>, relation: Relation, b: Value<'b>) -> Value<'b> {
    a.fcmp(relation, b).select(a, b).any_sign_if(are_opposite_zeros(a, b))
}

/// A product in which zero times anything is +0.
pub(super) fn legacy_product<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    (a.operand().is_zero() | b.operand().is_zero()).select(a.literal(0), a.fmul(b))
}

pub(super) fn legacy_fma<'b>(a: Value<'b>, b: Value<'b>, c: Value<'b>) -> Value<'b> {
    let (builder, fused) = (a.builder(), || a.fma(b, c));
    let sum = if builder.has(Features::MEASURED_FLUSHING) { builder.flushing_results(fused) } else { fused() };
    (a.operand().is_zero() | b.operand().is_zero()).select(a.literal(0).fadd(c), sum)
}

/// `a * b + c`, rounded twice and with denormals flushed whatever the mode.
pub(super) fn mad<'b>(a: Value<'b>, b: Value<'b>, c: Value<'b>) -> Value<'b> {
    a.flushing(FloatOp::Mul, [b]).flushing(FloatOp::Add, [c])
}

pub(super) fn legacy_mad<'b>(a: Value<'b>, b: Value<'b>, c: Value<'b>) -> Value<'b> {
    legacy_product(a.flush(), b.flush()).flush().fadd(c.flush()).flush()
}

/// `a - floor(a)`, kept below 1.
pub(super) fn fract(a: Value<'_>) -> Value<'_> {
    let difference = a.fsub(a.floor());
    difference.equals(a.real(1.0)).select(a.real(1.0) - 1, difference)
}

/// The significand in [0.5, 1), or the value itself if it is not finite.
pub(super) fn significand(a: Value<'_>) -> Value<'_> {
    a.operand().apply(|[a, ..]| libm::frexp(a).0, &[])
}

/// The exponent that goes with [`significand`], or 0.
pub(super) fn binary_exponent(a: Value<'_>) -> Value<'_> {
    let eval = Eval::Real(|[a, ..]| if a.is_finite() { libm::frexp(a).1.into() } else { 0.0 });
    a.builder().opaque(eval, Kind::Int(32), &[a.operand().as_float()])
}

/// An approximate instruction. It is modelled as correctly rounded, and may be off by the bound that AMD states.
/// The f32 ones flush denormals whatever the mode.
fn approximate<'b>(a: Value<'b>, bound: Bound, exact: impl FnOnce(Value<'b>) -> Value<'b>) -> Value<'b> {
    match a.format() {
        Format::Half => exact(a.operand()).within_ulps(1).result().limited(&[a]),
        Format::Single => exact(a.flush()).within_an_ulp(bound, a).flush(),
        Format::Double => exact(a.operand()).within_ulps(SINGLE_PRECISION_ULPS).result(),
    }
}

pub(super) fn reciprocal(a: Value<'_>) -> Value<'_> {
    approximate(a, Bound::Reciprocal, |a| a.real(1.0).primitive(FloatOp::Div, &[a]))
}

pub(super) fn root(a: Value<'_>) -> Value<'_> {
    approximate(a, Bound::Root, |a| a.primitive(FloatOp::Sqrt, &[]))
}

pub(super) fn reciprocal_root(a: Value<'_>) -> Value<'_> {
    approximate(a, Bound::Of(Leeway::Inherent), |a| a.primitive(FloatOp::ReciprocalRoot, &[]))
}

pub(super) fn log2(a: Value<'_>) -> Value<'_> {
    approximate(a, Bound::Of(Leeway::Inherent), exact_log2)
}

pub(super) fn exp2(a: Value<'_>) -> Value<'_> {
    approximate(a, Bound::Of(Leeway::Inherent), exact_exp2)
}

pub(super) fn exact_log2(a: Value<'_>) -> Value<'_> {
    if a.bits() == 64 { a.apply(|[a, ..]| libm::log2(a), &[]) } else { a.primitive(FloatOp::Log2, &[]) }
}

pub(super) fn exact_exp2(a: Value<'_>) -> Value<'_> {
    if a.bits() == 64 { a.apply(|[a, ..]| libm::exp2(a), &[]) } else { a.primitive(FloatOp::Exp2, &[]) }
}

/// An infinity becomes the largest finite value of its sign.
pub(super) fn finite(a: Value<'_>) -> Value<'_> {
    a.is_infinite().select(a - 1, a)
}

/// An infinity becomes a zero of its sign.
pub(super) fn infinity_to_zero(a: Value<'_>) -> Value<'_> {
    a.is_infinite().select(a.literal(0).copysign(a), a)
}

/// `V_SIN`, whose operand is in turns.
pub(super) fn sine_of_turns(a: Value<'_>) -> Value<'_> {
    let sine = periodic(a, FloatOp::SineOfTurns);
    beyond_range(a).map_or(sine, |beyond| beyond.select(a.literal(0), sine).any_sign_if(beyond))
}

/// `V_COS`, likewise.
pub(super) fn cosine_of_turns(a: Value<'_>) -> Value<'_> {
    let cosine = periodic(a, FloatOp::CosineOfTurns);
    let Some(beyond) = beyond_range(a) else { return cosine };
    a.builder().assume(Assumption::CosineRange);
    cosine.spoiled_if(beyond)
}

fn periodic(a: Value<'_>, function: FloatOp) -> Value<'_> {
    if a.bits() == 64 {
        a.builder().refuse_width(64);
    }
    a.operand().primitive(function, &[]).within(1, a.builder().float(64, 2f64.powi(-22))).result()
}

/// Whether there are more turns than the processor can reduce, if it has such a limit.
fn beyond_range(turns: Value<'_>) -> Option<Value<'_>> {
    (!turns.builder().has(Features::FULL_RANGE_SINE)).then(|| turns.real(256.0).flt(turns.fabs()) & turns.is_finite())
}

/// The integer nearest `a` scaled to the whole range of 16 bits; 0 for a NaN.
pub(super) fn normalized(a: Value<'_>, sign: Sign) -> Value<'_> {
    let eval = match sign {
        Signed => Eval::Real(|[a, ..]| (a.clamp(-1.0, 1.0) * 32767.0).round_ties_even()),
        Unsigned => Eval::Real(|[a, ..]| (a.clamp(0.0, 1.0) * 65535.0).round_ties_even()),
    };
    a.builder().opaque(eval, Kind::Int(16), &[as_packing_reads(a).as_float()])
}

/// An operand of `V_PACK` or of `V_CVT_*NORM`, which the manuals take for plain bits.
pub(super) fn as_packing_reads(a: Value<'_>) -> Value<'_> {
    let b = a.builder();
    if b.has(Features::MEASURED_FLUSHING) {
        return a.operand();
    }
    if b.keeps_denormal_operands(a.bits()).as_constant() != Some(1) {
        b.assume(Assumption::UnflushedHalves);
    }
    a
}

/// An f32 as a half, rounded toward zero.
pub(super) fn half_toward_zero(a: Value<'_>) -> Value<'_> {
    let nearest = a.operand().reformat(16);
    a.fabs().flt(nearest.reformat(32).fabs()).select(nearest - 1, nearest).result()
}

pub(super) fn are_opposite_zeros<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    a.operand().is_zero() & b.operand().is_zero() & (a.sign() ^ b.sign())
}

/// The first 1201 bits of 2/π after the point.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b0000,
];

/// `V_TRIG_PREOP_F64`: the 53 bits of 2/π that matter to one step of reducing `a` to a fraction of a turn.
pub(super) fn segment_of_two_over_pi<'b>(a: Value<'b>, step: Value<'b>) -> Value<'b> {
    let eval = Eval::Bits(|[exponent, step, _]| {
        let skipped = step * 53 + exponent.saturating_sub(1077);
        let bit =
            |position: u64| TWO_OVER_PI.get(position as usize / 64).map_or(0, |word| word >> (63 - position % 64) & 1);
        let segment = (skipped..skipped + 53).fold(0, |bits, position| bits << 1 | bit(position));
        libm::scalbn(segment as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - skipped as i32).to_bits()
    });
    a.builder().opaque(eval, Kind::Float(64), &[a.exponent().as_int(), step.zext(5).as_int()])
}

/// `V_FMA_MIXLO_F16`: a multiply-add of f32s, as a half.
pub(super) fn fma_to_half<'b>(a: Value<'b>, b: Value<'b>, c: Value<'b>) -> Value<'b> {
    if !a.builder().has(Features::MEASURED_FLUSHING) {
        return a.fma(b, c).convert(16);
    }
    a.builder().assume(Assumption::MixedRounding);
    // The product is exact in an f64. The sum is rounded to odd, so that rounding it again does no harm.
    let eval = Eval::Real(|[a, b, c]| {
        let (product, sum) = (a * b, a * b + c);
        let lost = (product - (sum - (sum - product))) + (c - (sum - product));
        let toward_zero = sum.to_bits() - u64::from(lost * sum < 0.0);
        f64::from_bits(toward_zero | u64::from(lost.abs() > 0.0))
    });
    a.builder().opaque(eval, Kind::Float(64), &[a, b, c].map(|one| one.operand().as_float())).convert(16)
}
