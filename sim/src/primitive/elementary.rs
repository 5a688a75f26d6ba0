//! The hardware's elementary functions, for halves and f32s. They are free of branches, so that they vectorise.
//!
//! Each sums a Taylor series in f64, to within 2^-36 of the result. So that rounds correctly to an f32, unless it is
//! within a four-thousandth of an ulp of a tie. The instructions themselves may be off by a whole ulp.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E, TAU};

use super::float::Format;

const FRACTION_BITS: u32 = Format::Double.fraction_bits();
/// Added to a small number, it leaves the nearest integer in the low bits.
const SHIFTER: f64 = (3u64 << 51) as f64;
/// Two to a greater power is beyond an f32.
const LARGEST_POWER: f64 = 200.0;

/// `scale^n / n!`, for `n` from `first` in strides of `stride`, each with `sign` times the sign of the last.
const fn series<const N: usize>(scale: f64, first: usize, stride: usize, sign: f64) -> [f64; N] {
    let (mut terms, mut term, mut power) = ([0.0; N], 1.0, 0);
    while power < first + N * stride {
        if power >= first && (power - first).is_multiple_of(stride) {
            terms[(power - first) / stride] = term;
            term *= sign;
        }
        power += 1;
        term *= scale / power as f64;
    }
    terms
}

const EXP2: [f64; 10] = series(LN_2, 0, 1, 1.0);
const SINE: [f64; 8] = series(TAU, 1, 2, -1.0);
const ARTANH: [f64; 7] = [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0];

#[inline(always)]
fn polynomial<const N: usize>(coefficients: [f64; N], x: f64) -> f64 {
    let mut sum = coefficients[N - 1];
    for power in (0..N - 1).rev() {
        sum = sum.mul_add(x, coefficients[power]);
    }
    sum
}

#[inline(always)]
pub(crate) fn exp2(x: f64) -> f64 {
    let x = x.clamp(-LARGEST_POWER, LARGEST_POWER);
    let shifted = x + (SHIFTER + Format::Double.bias() as f64);
    let whole = shifted - (SHIFTER + Format::Double.bias() as f64);
    polynomial(EXP2, x - whole) * f64::from_bits(shifted.to_bits() << FRACTION_BITS)
}

/// `x` is no denormal, as no narrower float is.
#[inline(always)]
pub(crate) fn log2(x: f64) -> f64 {
    // The power of two that brings `x` nearest to 1, with its bias.
    let power = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> FRACTION_BITS;
    let near_one = f64::from_bits(x.to_bits().wrapping_sub(power << FRACTION_BITS).wrapping_add(1f64.to_bits()));
    let whole = f64::from_bits(SHIFTER.to_bits() | power) - (SHIFTER + Format::Double.bias() as f64);
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let ordinary = (2.0 * LOG2_E * ratio).mul_add(polynomial(ARTANH, ratio * ratio), whole);
    let of_positive = if x < f64::INFINITY { ordinary } else { x };
    let of_others = if x == 0.0 { f64::NEG_INFINITY } else { f64::NAN };
    if x > 0.0 { of_positive } else { of_others }
}

/// For up to a quarter of a turn either way.
#[inline(always)]
fn sine_of_little(turns: f64) -> f64 {
    turns * polynomial(SINE, turns * turns)
}

/// A zero has the sign of the operand.
#[inline(always)]
pub(crate) fn sine_of_turns(turns: f64) -> f64 {
    let rest = turns.abs() - turns.abs().round_ties_even();
    let mirrored = 0.5f64.copysign(rest) - rest;
    sine_of_little(if rest.abs() > 0.25 { mirrored } else { rest }) * 1f64.copysign(turns)
}

#[inline(always)]
pub(crate) fn cosine_of_turns(turns: f64) -> f64 {
    sine_of_little(0.25 - (turns - turns.round_ties_even()).abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `slack` is for the error of `expected` itself.
    fn check(own: fn(f64) -> f64, expected: fn(f64) -> f64, slack: f64) {
        let spread = (0..=u32::MAX).step_by(8_191).map(f32::from_bits);
        for x in spread.chain([-0.0, 0.25, 0.5, 1.0, -149.0, 128.0, f32::INFINITY, f32::NEG_INFINITY]).map(f64::from) {
            let (own, expected) = (own(x), expected(x));
            let is_close = (own - expected).abs() <= expected.abs() * 2f64.powi(-36) + slack;
            assert!(is_close || own as f32 == expected as f32 || own.is_nan() && expected.is_nan(), "{x}: {own}");
        }
    }

    #[test]
    fn each_agrees_with_libm() {
        check(exp2, libm::exp2, 0.0);
        check(log2, libm::log2, 0.0);
        check(sine_of_turns, |turns| libm::sin(TAU * (turns % 1.0)), 1e-15);
        check(cosine_of_turns, |turns| libm::cos(TAU * (turns % 1.0)), 1e-15);
    }

    #[test]
    fn exact_results_are_exact() {
        assert_eq!([exp2(-3.0), log2(1.0), log2(1024.0)], [0.125, 0.0, 10.0]);
        let zeros = [sine_of_turns(0.5), sine_of_turns(-0.0), sine_of_turns(-2.0), cosine_of_turns(0.75)];
        assert_eq!(zeros.map(f64::to_bits), [0.0, -0.0, -0.0, 0.0].map(f64::to_bits));
    }
}
