//! Generic float opcodes, and the error that each approximate one is allowed.

use wavecheck_isa::mir::Flags;
use wavecheck_isa::opcode::GenericFloat::{self, *};
use wavecheck_isa::opcode::Sign::{self, Signed, Unsigned};

use super::arguments::Arguments;
use super::math::{
    GREATEST_NUMBER, LEAST_NUMBER, SINGLE_PRECISION_ULPS, are_opposite_zeros, binary_exponent, cosine_of_turns,
    exact_exp2, exact_log2, legacy_fma, legacy_pick, mad, max, maximum, median, min, minimum, significand,
    sine_of_turns,
};
use crate::emit::Value;
use crate::primitive::{FloatOp, Format, Relation};

pub(super) fn compute(op: GenericFloat, [a, b, c, _]: Arguments<'_>, bits: u32) -> Value<'_> {
    match op {
        // Arithmetic.
        G_FADD | G_STRICT_FADD => a.fadd(b),
        G_FSUB | G_STRICT_FSUB => a.fsub(b),
        G_FMUL | G_STRICT_FMUL => a.fmul(b),
        G_FDIV => a.fdiv(b),
        G_FMA | G_STRICT_FMA => a.fma(b, c),
        G_FMAD => a.fmul(b).fadd(c),
        G_FREM => a.operand().apply(|[a, b, _]| a % b, &[b.operand()]).result(),
        G_FLDEXP | G_STRICT_FLDEXP => a.ldexp(b),
        G_FSQRT => a.sqrt(),
        G_FCANONICALIZE => a.canonical(),
        amdgcn_fmad_ftz => mad(a, b, c),
        amdgcn_fma_legacy => legacy_fma(a, b, c),
        amdgcn_fdiv_fast => a.fdiv(b).within(3, unbounded_if(a.is_denormal() | b.is_denormal(), flush_error(a))),

        // Signs and parts.
        G_FNEG => a.fneg(),
        G_FABS => a.fabs(),
        G_FCOPYSIGN => a.copysign(b),
        G_FFREXP => significand(a).concat(binary_exponent(a)),
        G_IS_FPCLASS => (b.zext(32) >> a.class()).bit(0),

        // Rounding.
        G_FFLOOR => a.floor(),
        G_FCEIL => a.ceil(),
        G_INTRINSIC_TRUNC => a.ftrunc(),
        G_INTRINSIC_ROUND => round_half_away(a.operand()),
        G_FRINT | G_FNEARBYINT | G_INTRINSIC_ROUNDEVEN => a.round_even(),

        // Extremes.
        G_FMINNUM => loosely(a, b, LEAST_NUMBER),
        G_FMAXNUM => loosely(a, b, GREATEST_NUMBER),
        G_FMINIMUMNUM => a.operand().primitive(LEAST_NUMBER, &[b.operand()]),
        G_FMAXIMUMNUM => a.operand().primitive(GREATEST_NUMBER, &[b.operand()]),
        G_FMINNUM_IEEE => min(a, b),
        G_FMAXNUM_IEEE => max(a, b),
        G_FMINIMUM => minimum(a, b),
        G_FMAXIMUM => maximum(a, b),
        G_AMDGPU_FMIN_LEGACY => legacy_pick(a, Relation::LESS, b),
        G_AMDGPU_FMAX_LEGACY => legacy_pick(a, Relation::GREATER, b),
        G_AMDGPU_FMIN3 => min(min(a, b), c),
        G_AMDGPU_FMAX3 => max(max(a, b), c),
        G_AMDGPU_FMED3 => median(a, b, c),
        // LangRef lets an operation take a signalling NaN for a quiet one.
        amdgcn_fmed3 => median(a, b, c).unspecified_if(a.is_signalling() | b.is_signalling() | c.is_signalling()),
        G_AMDGPU_CLAMP => max(a, a).clamp(),

        // Approximate functions. The legalizer makes the first two for f64 too, which no instruction has.
        amdgcn_sin => sine_of_turns(a),
        amdgcn_cos => cosine_of_turns(a),
        G_FSIN => sine(a, |[a, ..]| libm::sin(a)),
        G_FCOS => sine(a, |[a, ..]| libm::cos(a)),
        G_FEXP2 => exponential(exact_exp2(a), a.real(0.0)),
        G_FEXP => exponential(a.apply(|[a, ..]| libm::exp(a), &[]), a),
        G_FEXP10 => exponential(a.apply(|[a, ..]| libm::exp10(a), &[]), a.fadd(a)),
        G_FLOG2 => exact_log2(a.operand()).within_ulps(3),
        G_FLOG => logarithm(a, |[a, ..]| libm::log(a)),
        G_FLOG10 => logarithm(a, |[a, ..]| libm::log10(a)),
        G_FPOW => power(a, b),
        G_FPOWI => power(a, b.to_float(64, Signed)),

        // Conversions.
        G_FPEXT | G_FPTRUNC => a.convert(bits),
        G_SITOFP => a.to_float(bits, Signed),
        G_UITOFP => a.to_float(bits, Unsigned),
        G_FPTOSI | G_FPTOSI_SAT => a.to_int(bits, Signed),
        G_FPTOUI | G_FPTOUI_SAT => a.to_int(bits, Unsigned),
        G_LROUND | G_LLROUND => round_half_away(a).to_int(bits, Signed),
        G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => a.round_even().to_int(bits, Signed),
    }
}

pub(super) fn poison(op: GenericFloat, flags: Flags, [a, ..]: Arguments<'_>, bits: u32) -> Option<Value<'_>> {
    Some(match op {
        G_UITOFP if flags.contains(Flags::NNEG) => a.sign(),
        G_FPTOSI => !fits_integer(a, bits, Signed),
        G_FPTOUI => !fits_integer(a, bits, Unsigned),
        G_LROUND | G_LLROUND => !fits_integer(round_half_away(a), bits, Signed),
        G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => !fits_integer(a.round_even(), bits, Signed),
        _ => return None,
    })
}

/// The result under `afn` or `arcp`.
pub(super) fn approximated<'b>(op: GenericFloat, [a, b, ..]: Arguments<'b>, exact: Value<'b>) -> Option<Value<'b>> {
    // A denormal operand may be flushed.
    let any_for_denormal = || unbounded_if(a.is_denormal(), flush_error(a));
    Some(match op {
        G_FDIV => {
            // Multiplying by the reciprocal fails where that is not a normal number, and refining it where a part is not.
            let reciprocal = b.real(1.0).fdiv(b);
            let is_odd = !reciprocal.is_finite() | reciprocal.exponent().is(0) | b.exponent().is(0);
            exact.allowed(3, unbounded_if(is_odd | !exact.is_finite() | a.is_denormal(), flush_error(a)))
        }
        // It comes from a rounded quotient, which may be off by one or by far more.
        G_FREM => exact.allowed(0, a.builder().float(64, f64::INFINITY)),
        G_FSQRT => {
            exact.allowed(if a.format() == Format::Double { SINGLE_PRECISION_ULPS } else { 2 }, any_for_denormal())
        }
        G_FLOG2 | G_FLOG | G_FLOG10 => exact.allowed(0, any_for_denormal()),
        _ => return None,
    })
}

/// The error of a sum or product that may be fused or regrouped: a rounding at the size of its largest term. Where
/// it overflows, or a term is infinite, another grouping can give anything.
pub(super) fn regrouped<'b>(
    op: GenericFloat,
    flags: Flags,
    [a, b, c, _]: Arguments<'b>,
    exact: Value<'b>,
) -> Option<Value<'b>> {
    let terms = match op {
        G_FADD | G_FSUB => vec![a, b],
        G_FMA | G_FMAD => vec![a.fmul(b), c],
        G_FMUL | G_FDIV | G_FSQRT => vec![],
        _ => return None,
    };
    let size = terms.into_iter().fold(exact.reformat(64).fabs(), |sum, term| sum.fadd(term.reformat(64).fabs()));
    let error = size.fmul(epsilons(exact, 1.0));
    let least_normal = exact.literal(1 << exact.format().fraction_bits()).reformat(64);
    // A result that underflows to zero keeps its sign if it is not rounded first.
    let flushing = exact.builder().keeps_denormal_results(exact.bits()).select(error.literal(0), least_normal);
    let may_leave_range = flags.contains(Flags::REASSOC) && matches!(op, G_FMUL | G_FDIV | G_FMA | G_FMAD);
    let error = error.fadd(flushing);
    Some(exact.allowed(1, if may_leave_range { unbounded_if(is_extreme(a) | is_extreme(b), error) } else { error }))
}

/// Whether a product of three such factors could overflow or underflow.
fn is_extreme(a: Value<'_>) -> Value<'_> {
    let (bias, reach) = (a.format().bias(), a.format().bias() / 3);
    !a.is_zero() & !(a.exponent() - i64::from(bias - reach)).is_below(2 * reach as u32)
}

/// An error bound that lets any result through where `condition` holds, and is otherwise `error`.
fn unbounded_if<'b>(condition: Value<'b>, error: Value<'b>) -> Value<'b> {
    condition.select(error.real(f64::INFINITY), error)
}

/// The hardware's approximations flush f32 denormals, so a result may be off by the least normal value.
fn flush_error(a: Value<'_>) -> Value<'_> {
    a.builder().float(64, if a.format() == Format::Single { f32::MIN_POSITIVE.into() } else { 0.0 })
}

fn round_half_away(a: Value<'_>) -> Value<'_> {
    a.apply(|[a, ..]| a.round(), &[])
}

/// LLVM leaves open which zero is picked, and whether a denormal is flushed in a mode that flushes. Its versions differ
/// on what a signalling NaN gives.
fn loosely<'b>(a: Value<'b>, b: Value<'b>, pick: FloatOp) -> Value<'b> {
    let flushed = a.result().operand().differs(a) | b.result().operand().differs(b);
    let picked = a.primitive(pick, &[b]).any_sign_if(are_opposite_zeros(a, b));
    picked.unspecified_if(flushed | a.is_signalling() | b.is_signalling())
}

/// The gap between 1 and the next value of `a`'s format, times `factor`, as an f64.
fn epsilons(a: Value<'_>, factor: f64) -> Value<'_> {
    a.builder().float(64, factor * 0.5f64.powi(a.format().fraction_bits() as i32))
}

/// `|a * b|` in f64.
fn magnitude<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    a.reformat(64).primitive(FloatOp::Mul, &[b.reformat(64)]).fabs()
}

/// Converting to turns rounds, so the error grows with the argument: (|x| + 4) epsilons, and at most 2.
fn sine(a: Value<'_>, function: fn([f64; 3]) -> f64) -> Value<'_> {
    let error = magnitude(a, epsilons(a, 1.0)).fadd(epsilons(a, 4.0));
    a.operand().apply(function, &[]).within(1, min(error, error.real(2.0))).result()
}

/// A power of two whose exponent is a rounded product, so that the relative error grows with `exponent`.
fn exponential<'b>(exact: Value<'b>, exponent: Value<'b>) -> Value<'b> {
    let relative = magnitude(magnitude(exact, exponent), epsilons(exact, 2.0));
    exact.within(3, relative.is_finite().select(relative, relative.literal(0)).fadd(flush_error(exact))).result()
}

fn logarithm(a: Value<'_>, function: fn([f64; 3]) -> f64) -> Value<'_> {
    a.operand().apply(function, &[]).within_ulps(3)
}

fn power<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    let exact = a.operand().apply(|[a, b, _]| libm::pow(a, b), &[b.operand()]);
    exponential(exact, magnitude(a.fabs().apply(|[a, ..]| libm::log2(a), &[]), b))
}

/// Whether a float, once truncated, is an integer of so many bits.
fn fits_integer(a: Value<'_>, bits: u32, sign: Sign) -> Value<'_> {
    let whole = a.reformat(64).primitive(FloatOp::Trunc, &[]);
    let (least, limit) = match sign {
        Signed => (-(2f64.powi(bits as i32 - 1)), 2f64.powi(bits as i32 - 1)),
        Unsigned => (0.0, 2f64.powi(bits as i32)),
    };
    whole.flt(whole.real(limit)) & whole.fcmp(Relation::GREATER | Relation::EQUAL, whole.real(least))
}
