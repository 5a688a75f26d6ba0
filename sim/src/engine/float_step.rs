//! The step of each float primitive: its function of one lane.

use num_traits::{Float, One, Zero};
use wavecheck_isa::valu::Kind;

use super::compiler::{Ending, Step, compiled, step};
use super::registers::RegisterFile;
use crate::machine::simd::{Baseline, Host};
use crate::micro::Op;
use crate::primitive::{
    Double, FloatCodec, FloatOp, Format, Half, HostFloat, LaneBits, Single, Test, elementary, float_bits, scaling,
};

pub(super) fn float_step<E: FloatCodec + 'static, H: Host>(host: H, float: FloatOp) -> Step {
    /// Makes a step of code that writes the values. `$op` is spelled out so that its kinds are constants.
    macro_rules! tracked {
        ($primitive:expr, |$file:ident, $op:ident| $compute:expr) => {
            step!(host, |run, $op| run.file.float(
                host,
                $primitive.kinds(E::FORMAT),
                $op,
                #[inline(always)]
                |$file| $compute
            ))
        };
    }
    /// A function of the operands' bits.
    macro_rules! on_bits {
        ($primitive:expr, |$a:tt, $b:tt, $c:tt| $body:expr) => {
            match H::IS_TUNED {
                true => tracked!($primitive, |file, op| file.map(
                    host,
                    op,
                    #[inline(always)]
                    |$a, $b, $c| $body
                )),
                false => general($primitive.kinds(E::FORMAT), Box::new(move |$a, $b, $c| $body)),
            }
        };
    }
    /// A function of their values.
    macro_rules! on_values {
        (|$a:tt, $b:tt, $c:tt| $body:expr) => {
            match H::IS_TUNED {
                true => tracked!(Add, |file, op| file.arithmetic::<E>(
                    host,
                    op,
                    #[inline(always)]
                    |$a, $b, $c| $body
                )),
                false => general_on_values::<E>(|$a, $b, $c| $body),
            }
        };
    }
    macro_rules! compare {
        ($test:expr, $negated:ident) => {
            on_bits!(Compare { test: $test, negated: $negated }, |a, b, _| {
                u32::from($test.holds(E::order(a), E::order(b))) ^ u32::from($negated)
            })
        };
    }
    use FloatOp::*;
    match float {
        Add => on_values!(|a, b, _| a + b),
        Sub => on_values!(|a, b, _| a - b),
        Mul => on_values!(|a, b, _| a * b),
        Div => on_values!(|a, b, _| a / b),
        Fma => on_values!(|a, b, c| E::fma(a, b, c)),
        Sqrt => on_values!(|a, _, _| a.sqrt()),
        ReciprocalRoot => on_bits!(ReciprocalRoot, |a, _, _| E::narrow(E::widen(a).sqrt().recip())),
        Exp2 => on_bits!(Exp2, |a, _, _| E::narrow(elementary::exp2(E::widen(a)))),
        Log2 => on_bits!(Log2, |a, _, _| E::narrow(elementary::log2(E::widen(a)))),
        SineOfTurns => on_bits!(SineOfTurns, |a, _, _| E::narrow(elementary::sine_of_turns(E::widen(a)))),
        CosineOfTurns => on_bits!(CosineOfTurns, |a, _, _| E::narrow(elementary::cosine_of_turns(E::widen(a)))),
        Extreme { max, ieee } => match H::IS_TUNED {
            true if max => tracked!(Add, |file, op| extreme::<E>(file, host, op, true, ieee)),
            true => tracked!(Add, |file, op| extreme::<E>(file, host, op, false, ieee)),
            false => general(float.kinds(E::FORMAT), Box::new(move |a, b, _| E::extreme(max, ieee, a, b))),
        },
        Compare { test: Test::Less, negated } => compare!(Test::Less, negated),
        Compare { test: Test::LessOrEqual, negated } => compare!(Test::LessOrEqual, negated),
        Compare { test: Test::Equal, negated } => compare!(Test::Equal, negated),
        Compare { test: Test::LessOrGreater, negated } => compare!(Test::LessOrGreater, negated),
        Compare { test: Test::Ordered, negated } => compare!(Test::Ordered, negated),
        Clamp => on_values!(|a, _, _| lesser(greater(a, E::Host::zero()), E::Host::one())),
        Trunc => on_values!(|a, _, _| quiet(a.trunc())),
        Floor => on_values!(|a, _, _| quiet(a.floor())),
        RoundEven => on_values!(|a, _, _| quiet(E::round_even(a))),
        Ldexp => on_bits!(Ldexp, |a, power, _| scaling::ldexp::<E>(a, LaneBits::split(power).0 as i32)),
        DivScale => on_values!(|a, b, c| scaling::div_scale(a, b, c).0),
        DivScaleFlag => {
            on_bits!(DivScaleFlag, |a, b, c| u32::from(scaling::div_scale(E::read(a), E::read(b), E::read(c)).1))
        }
        DivFmas => on_values!(|a, b, c| scaling::div_fmas(a, b, c)),
        DivFixup => on_values!(|a, b, c| scaling::div_fixup(a, b, c)),
        From(Format::Half) => on_bits!(From(Format::Half), |a, _, _| E::from_single(Half::read(a))),
        From(Format::Single) => on_bits!(From(Format::Single), |a, _, _| E::from_single(Single::read(a))),
        From(Format::Double) => on_bits!(From(Format::Double), |a, _, _| E::narrow(Double::read(a))),
        FromInt { signed } => on_bits!(FromInt { signed }, |a, _, _| E::narrow(integer_value(a, signed))),
        ToInt { signed: false } => on_bits!(ToInt { signed: false }, |a, _, _| truncated::<E>(a, false)),
        ToInt { signed: true } => on_bits!(ToInt { signed: true }, |a, _, _| truncated::<E>(a, true)),
    }
}

type LaneFunction<A, R> = Box<dyn Fn(A, A, A) -> R + Send + Sync>;

fn general<A: LaneBits + 'static, R: LaneBits + 'static>(
    kinds: ([Kind; 3], Kind),
    function: LaneFunction<A, R>,
) -> Step {
    step!(Baseline, |run, op| run.file.float(Baseline, kinds, op, |file| file.map(Baseline, op, &function)))
}

fn general_on_values<E: FloatCodec + 'static>(function: fn(E::Host, E::Host, E::Host) -> E::Host) -> Step {
    let on_bits = move |a, b, c| E::write(function(E::read(a), E::read(b), E::read(c)));
    general(FloatOp::Add.kinds(E::FORMAT), Box::new(on_bits))
}

#[inline(always)]
fn extreme<E: FloatCodec>(file: &mut RegisterFile, host: impl Host, op: &Op, max: bool, ieee: bool) {
    if !file.are_finite(host, E::FORMAT, op) {
        file.map(
            host,
            op,
            #[inline(always)]
            |a, b, _| E::extreme(max, ieee, a, b),
        );
    } else if E::FORMAT == Format::Half {
        file.map(
            host,
            op,
            #[inline(always)]
            |a, b, _| float_bits::extreme_half(max, a, b),
        );
    } else {
        // Equal values differ at most in the sign of zero, and -0 is the lesser.
        file.arithmetic::<E>(
            host,
            op,
            #[inline(always)]
            |a, b, _| {
                let raw = HostFloat::to_raw;
                E::Host::from_raw(match max {
                    true => raw(greater(a, b)) & raw(greater(b, a)),
                    false => raw(lesser(a, b)) | raw(lesser(b, a)),
                })
            },
        );
    }
}

#[inline(always)]
fn truncated<E: FloatCodec>(bits: E::Bits, signed: bool) -> u32 {
    match E::FORMAT {
        Format::Double => saturated(E::widen(bits), signed),
        _ => float_bits::single_to_int(E::read(bits).to_raw() as u32, signed),
    }
}

#[inline(always)]
fn integer_value(bits: u32, signed: bool) -> f64 {
    f64::from(bits as i32) + if !signed && (bits as i32) < 0 { 4_294_967_296.0 } else { 0.0 }
}

/// `b` if either is a NaN, as the host's instruction has it.
#[inline(always)]
fn greater<F: Float>(a: F, b: F) -> F {
    if a > b { a } else { b }
}

#[inline(always)]
fn lesser<F: Float>(a: F, b: F) -> F {
    if a < b { a } else { b }
}

/// What `as` gives, which does not vectorise.
#[inline(always)]
fn saturated(value: f64, signed: bool) -> u32 {
    /// Added to an integer, it leaves that in the low bits.
    const SHIFTER: f64 = (3u64 << 51) as f64;
    let (least, most) = if signed { (i32::MIN.into(), i32::MAX.into()) } else { (0.0, u32::MAX.into()) };
    let number = if value.is_nan() { 0.0 } else { value };
    (number.clamp(least, most).trunc() + SHIFTER).to_bits() as u32
}

/// For the results of host functions that may pass a signalling NaN through.
#[inline(always)]
fn quiet<F: Float>(value: F) -> F {
    if value.is_nan() { F::nan() } else { value }
}
