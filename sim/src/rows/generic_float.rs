//! Generic float opcodes, and the error that each approximate one is allowed.

use wavecheck_isa::mir::Flags;

use super::math::{
    are_opposite_zeros, binary_exponent, extreme, legacy_extreme, legacy_product, mad, median, significand,
    sine_of_turns,
};
use super::{Arguments, GenericTable};
use crate::emit::Value;
use crate::primitive::{FloatOp, Format, Relation};

pub(super) fn rows(t: &mut GenericTable) {
    arithmetic(t);
    rounding(t);
    extremes(t);
    functions(t);
    conversions(t);
}

/// An error bound that lets any result through where `condition` holds, and is otherwise `error`.
fn unbounded_if<'b>(condition: Value<'b>, error: Value<'b>) -> Value<'b> {
    condition.select(error.real(f64::INFINITY), error)
}

/// The hardware's approximations flush f32 denormals, so a result may be off by the least normal value.
fn flush_error(a: Value<'_>) -> Value<'_> {
    a.builder().float(64, if a.format() == Format::Single { f32::MIN_POSITIVE.into() } else { 0.0 })
}

fn arithmetic(t: &mut GenericTable) {
    let mut plain_and_strict = |[plain, strict]: [&'static str; 2], arity, compute: fn(Arguments<'_>) -> Value<'_>| {
        t.float(plain, arity, compute).passes_nans();
        t.float(strict, arity, compute);
    };
    plain_and_strict(["G_FADD", "G_STRICT_FADD"], 2, |[a, b, ..]| a.fadd(b));
    plain_and_strict(["G_FSUB", "G_STRICT_FSUB"], 2, |[a, b, ..]| a.fsub(b));
    plain_and_strict(["G_FMUL", "G_STRICT_FMUL"], 2, |[a, b, ..]| a.fmul(b));
    plain_and_strict(["G_FMA", "G_STRICT_FMA"], 3, |[a, b, c, _]| a.fma(b, c));
    t.float("G_FLDEXP", 2, |[a, b, ..]| a.ldexp(b)).mixed().passes_nans();
    t.float("G_STRICT_FLDEXP", 2, |[a, b, ..]| a.ldexp(b)).mixed();
    t.float("G_FMAD", 3, |[a, b, c, _]| a.fmul(b).fadd(c)).passes_nans();
    t.float("G_FDIV", 2, |[a, b, ..]| a.fdiv(b)).passes_nans().approximated(|[a, b, _, quotient]| {
        // Multiplying by the reciprocal fails where that is not a normal number, and refining it where a part is not.
        let reciprocal = b.real(1.0).fdiv(b);
        let extreme = !reciprocal.is_finite()
            | reciprocal.exponent().is(0)
            | b.exponent().is(0)
            | !quotient.is_finite()
            | a.is_denormal();
        quotient.within(3, unbounded_if(extreme, flush_error(a)))
    });
    t.float("G_FREM", 2, |[a, b, ..]| a.operand().apply(|[a, b, _]| a % b, &[b.operand()]).result());
    t.float("G_FSQRT", 1, |[a, ..]| a.sqrt()).approximated(|[a, _, _, root]| {
        root.within(
            if a.format() == Format::Double { 1 << 29 } else { 2 },
            unbounded_if(a.is_denormal(), flush_error(a)),
        )
    });
    t.float("G_FNEG", 1, |[a, ..]| a.fneg());
    t.float("G_FABS", 1, |[a, ..]| a.fabs());
    t.float("G_FCOPYSIGN", 2, |[a, b, ..]| a.copysign(b));
    t.float("G_FCANONICALIZE", 1, |[a, ..]| a.canonical());
    t.int("G_FFREXP", 1, |[a, ..]| significand(a).concat(binary_exponent(a).unspecified_if(!a.is_finite()))).mixed();
    t.int("G_IS_FPCLASS", 2, |[a, classes, ..]| (classes.zext(32) >> a.class()).bit(0)).mixed();
    t.float("amdgcn.fmad.ftz", 3, |[a, b, c, _]| mad(a, b, c)).mixed();
    t.float("amdgcn.fma.legacy", 3, |[a, b, c, _]| {
        (a.is_zero() | b.is_zero()).select(legacy_product(a, b).fadd(c), a.fma(b, c))
    })
    .mixed();
    t.float("amdgcn.fdiv.fast", 2, |[a, b, ..]| {
        a.fdiv(b).within(3, unbounded_if(a.is_denormal() | b.is_denormal(), flush_error(a)))
    })
    .mixed();
}

fn rounding(t: &mut GenericTable) {
    t.float("G_FFLOOR", 1, |[a, ..]| a.floor());
    t.float("G_FCEIL", 1, |[a, ..]| a.ceil());
    t.float("G_INTRINSIC_TRUNC", 1, |[a, ..]| a.ftrunc());
    t.float("G_INTRINSIC_ROUND", 1, |[a, ..]| a.operand().apply(|[a, ..]| a.round(), &[]));
    for name in ["G_FRINT", "G_FNEARBYINT", "G_INTRINSIC_ROUNDEVEN"] {
        t.float(name, 1, |[a, ..]| a.round_even());
    }
}

/// LLVM leaves open which zero is picked, and whether a denormal is flushed in a mode that flushes.
fn loosely<'b>(a: Value<'b>, b: Value<'b>, picked: Value<'b>) -> Value<'b> {
    let flushed = a.result().operand().differs(a) | b.result().operand().differs(b);
    picked.any_sign_if(are_opposite_zeros(a, b)).unspecified_if(flushed)
}

fn extremes(t: &mut GenericTable) {
    for max in [false, true] {
        let name = |min_name, max_name| if max { max_name } else { min_name };
        let ignoring_nan = FloatOp::Extreme { max, ieee: false };
        t.float(name("G_FMINNUM", "G_FMAXNUM"), 2, move |[a, b, ..]| {
            // Versions of LLVM differ on what a signalling NaN gives.
            loosely(a, b, a.primitive(ignoring_nan, &[b])).unspecified_if(a.is_signalling() | b.is_signalling())
        });
        t.float(name("G_FMINIMUMNUM", "G_FMAXIMUMNUM"), 2, move |[a, b, ..]| {
            a.operand().primitive(ignoring_nan, &[b.operand()])
        });
        t.float(name("G_FMINNUM_IEEE", "G_FMAXNUM_IEEE"), 2, move |[a, b, ..]| extreme(a, b, max));
        t.float(name("G_FMINIMUM", "G_FMAXIMUM"), 2, move |[a, b, ..]| {
            a.fcmp(Relation::UNORDERED, b).select(a.fadd(b), extreme(a, b, max))
        });
        t.float(name("G_AMDGPU_FMIN_LEGACY", "G_AMDGPU_FMAX_LEGACY"), 2, move |[a, b, ..]| legacy_extreme(a, b, max))
            .mixed();
        t.float(name("G_AMDGPU_FMIN3", "G_AMDGPU_FMAX3"), 3, move |[a, b, c, _]| extreme(extreme(a, b, max), c, max))
            .mixed();
    }
    for name in ["G_AMDGPU_FMED3", "amdgcn.fmed3"] {
        t.float(name, 3, |[a, b, c, _]| median(a, b, c)).mixed();
    }
    t.float("G_AMDGPU_CLAMP", 1, |[a, ..]| extreme(a, a, true).clamp()).mixed();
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
fn sine<'b>(a: Value<'b>, function: fn([f64; 3]) -> f64) -> Value<'b> {
    let error = magnitude(a, epsilons(a, 1.0)).fadd(epsilons(a, 4.0));
    a.operand().apply(function, &[]).within(1, extreme(error, error.real(2.0), false)).result()
}

/// A power of two whose exponent is a rounded product, so that the relative error grows with `exponent`.
fn exponential<'b>(exact: Value<'b>, exponent: Value<'b>) -> Value<'b> {
    let relative = magnitude(magnitude(exact, exponent), epsilons(exact, 2.0));
    exact.within(3, relative.is_finite().select(relative, relative.literal(0)).fadd(flush_error(exact))).result()
}

fn logarithm<'b>(a: Value<'b>, function: fn([f64; 3]) -> f64) -> Value<'b> {
    a.operand().apply(function, &[]).within_ulps(3)
}

/// With `afn`, a denormal operand may be flushed.
fn any_for_denormal([a, _, _, result]: [Value<'_>; 4]) -> Value<'_> {
    result.within(0, unbounded_if(a.is_denormal(), flush_error(a)))
}

fn power<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    let exact = a.operand().apply(|[a, b, _]| libm::pow(a, b), &[b.operand()]);
    exponential(exact, magnitude(a.fabs().apply(|[a, ..]| libm::log2(a), &[]), b))
}

fn functions(t: &mut GenericTable) {
    // The legalizer makes these for f64 too, which no instruction has.
    t.float("amdgcn.sin", 1, |[a, ..]| sine_of_turns(a, false)).mixed();
    t.float("amdgcn.cos", 1, |[a, ..]| sine_of_turns(a, true)).mixed();
    t.float("G_FSIN", 1, |[a, ..]| sine(a, |[a, ..]| libm::sin(a)));
    t.float("G_FCOS", 1, |[a, ..]| sine(a, |[a, ..]| libm::cos(a)));
    t.float("G_FEXP2", 1, |[a, ..]| exponential(a.apply(|[a, ..]| libm::exp2(a), &[]), a.real(0.0)));
    t.float("G_FEXP", 1, |[a, ..]| exponential(a.apply(|[a, ..]| libm::exp(a), &[]), a));
    t.float("G_FEXP10", 1, |[a, ..]| exponential(a.apply(|[a, ..]| libm::exp10(a), &[]), a.fadd(a)));
    t.float("G_FLOG2", 1, |[a, ..]| logarithm(a, |[a, ..]| libm::log2(a))).approximated(any_for_denormal);
    t.float("G_FLOG", 1, |[a, ..]| logarithm(a, |[a, ..]| libm::log(a))).approximated(any_for_denormal);
    t.float("G_FLOG10", 1, |[a, ..]| logarithm(a, |[a, ..]| libm::log10(a))).approximated(any_for_denormal);
    t.float("G_FPOW", 2, |[a, b, ..]| power(a, b)).passes_nans();
    t.float("G_FPOWI", 2, |[a, b, ..]| power(a, b.to_float(64, true))).mixed().passes_nans();
}

/// A float that does not fit the integer once truncated gives poison.
fn checked_to_int(a: Value<'_>, bits: u32, signed: bool) -> Value<'_> {
    let whole = a.reformat(64).primitive(FloatOp::Trunc, &[]);
    let limit = 2f64.powi((bits - u32::from(signed)) as i32);
    let fits = whole.flt(whole.real(limit))
        & whole.fcmp(Relation::GREATER | Relation::EQUAL, whole.real(if signed { -limit } else { 0.0 }));
    a.to_int(bits, signed).poison_if(!fits)
}

fn conversions(t: &mut GenericTable) {
    t.cast("G_FPEXT", |a, bits| a.convert(bits)).passes_nans().float = true;
    t.cast("G_FPTRUNC", |a, bits| a.convert(bits)).passes_nans().float = true;
    t.cast("G_SITOFP", |a, bits| a.to_float(bits, true));
    t.cast("G_UITOFP", |a, bits| a.to_float(bits, false)).poison(Flags::NNEG, |[a, ..]| a.sign());
    t.cast("G_FPTOSI", |a, bits| checked_to_int(a, bits, true));
    t.cast("G_FPTOUI", |a, bits| checked_to_int(a, bits, false));
    t.cast("G_FPTOSI_SAT", |a, bits| a.to_int(bits, true));
    t.cast("G_FPTOUI_SAT", |a, bits| a.to_int(bits, false));
    for name in ["G_LROUND", "G_LLROUND"] {
        t.cast(name, |a, bits| checked_to_int(a.apply(|[a, ..]| a.round(), &[]), bits, true));
    }
    for name in ["G_INTRINSIC_LRINT", "G_INTRINSIC_LLRINT"] {
        t.cast(name, |a, bits| checked_to_int(a.round_even(), bits, true));
    }
}
