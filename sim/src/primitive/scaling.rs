//! Float primitives that work on exponents: `ldexp`, and the helpers of the IEEE division sequence. They are free of
//! branches, so that they vectorise.
//!
//! AMD's pseudocode for the helpers cannot be right as written: it scales a huge denominator up, always scales the
//! quotient the same way, and tests the denominator for overflow. The readings here are those under which the sequence
//! that the manual describes gives the correctly rounded quotient, which a test confirms.

use super::float::{FloatCodec, Format, HostFloat};

/// The manual's constants for an f32, then for an f64. A half is worked out as an f32, whose limits it cannot reach.
const SCALE: [i32; 2] = [64, 128];
const HUGE_RATIO: [i32; 2] = [96, 768];
const TINY_EXPONENT: [i32; 2] = [23, 53];
const UNDERFLOW_RATIO: [i32; 2] = [-150, -1075];

#[inline(always)]
fn constant<F: HostFloat>(by_format: [i32; 2]) -> i32 {
    by_format[usize::from(F::FORMAT == Format::Double)]
}

/// Only for a power whose result is a normal number.
#[inline(always)]
fn two_to<F: HostFloat>(power: i32) -> F {
    F::from_raw(u64::from(power.wrapping_add(F::FORMAT.bias()) as u32) << F::FORMAT.fraction_bits())
}

/// With its bias.
#[inline(always)]
fn exponent<F: HostFloat>(value: F) -> i32 {
    (value.abs().to_raw() >> F::FORMAT.fraction_bits()) as i32
}

#[inline(always)]
fn exponent_of_ratio<F: HostFloat>(numerator: F, denominator: F) -> i32 {
    exponent(numerator).wrapping_sub(exponent(denominator))
}

#[inline(always)]
fn pick<T>(condition: bool, chosen: T, otherwise: T) -> T {
    std::hint::select_unpredictable(condition, chosen, otherwise)
}

/// A double is multiplied in three steps, the least first. If an earlier step has to round, the next makes a zero of it
/// anyway. A narrower float needs one step, which is exact in a double.
#[inline(always)]
pub(crate) fn ldexp<E: FloatCodec>(bits: E::Bits, power: i32) -> E::Bits {
    let is_double = E::FORMAT == Format::Double;
    let longest = if is_double { 1022 } else { 512 };
    let step = |rest: i32| rest.clamp(-longest, longest);
    let (mut value, rest) = (E::widen(bits), power.wrapping_sub(step(power)));
    if is_double {
        value = value * two_to::<f64>(step(rest.wrapping_sub(step(rest)))) * two_to::<f64>(step(rest));
    }
    E::narrow(value * two_to::<f64>(step(power)))
}

/// `V_DIV_SCALE`: one of the two operands of a division, scaled, and whether the quotient must be scaled back.
#[inline(always)]
pub(crate) fn div_scale<F: HostFloat>(own: F, denominator: F, numerator: F) -> (F, bool) {
    let (up, down) = (two_to(constant::<F>(SCALE)), two_to(-constant::<F>(SCALE)));
    let least = F::min_positive_value();
    let has_zero = numerator.is_zero() | denominator.is_zero();
    let huge_quotient = exponent_of_ratio(numerator, denominator) >= constant::<F>(HUGE_RATIO);
    let tiny_quotient = (numerator / denominator).abs() < least;
    let (huge_denominator, tiny_denominator) = (denominator.abs() > least.recip(), denominator.abs() < least);
    let tiny_numerator = numerator.abs() < two_to(constant::<F>(TINY_EXPONENT) + 1 - F::FORMAT.bias());
    // Scaling one operand moves the quotient into range. Scaling both leaves it as it is.
    let moves_quotient = huge_quotient | tiny_quotient;
    let is_chosen = own == pick(tiny_quotient & !huge_denominator, numerator, denominator);
    let is_scaled = pick(moves_quotient, is_chosen, huge_denominator | tiny_denominator | tiny_numerator);
    let factor = pick(is_scaled, pick(huge_denominator, down, up), F::one());
    (own * pick(has_zero, F::nan(), factor), has_zero | moves_quotient)
}

/// `V_DIV_FMAS` where VCC is set: `a * b + c` scaled back, and rounded once.
#[inline(always)]
pub(crate) fn div_fmas<F: HostFloat>(a: F, b: F, c: F) -> F {
    let (up, down): (F, F) = (two_to(constant::<F>(SCALE)), two_to(-constant::<F>(SCALE)));
    let (sum, shrinks) = (a.mul_add(b, c), c.abs() < two_to(1));
    // A sum that becomes denormal is rounded a second time. What the first rounding lost must then break a tie.
    let (lost, dropped) = (a.mul_add(b, c - sum), sum - sum * down * up);
    let is_tie = dropped.abs() == two_to(constant::<F>(SCALE) + constant::<F>(UNDERFLOW_RATIO));
    let lies_beyond = lost * F::one().copysign(dropped) > F::zero();
    let shrunk = pick(is_tie & lies_beyond, sum + dropped, sum) * down;
    // A sum may be too large until it is scaled.
    pick(shrinks, pick(sum.is_infinite(), (a * down).mul_add(b, c * down), shrunk), sum * up)
}

/// `V_DIV_FIXUP`.
#[inline(always)]
pub(crate) fn div_fixup<F: HostFloat>(quotient: F, denominator: F, numerator: F) -> F {
    let is_ordinary = |value: F| (value.abs() < F::infinity()) & !value.is_zero();
    let underflows = exponent_of_ratio(numerator, denominator) < constant::<F>(UNDERFLOW_RATIO);
    let magnitude = pick(underflows, F::zero(), pick(quotient.is_nan(), F::infinity(), quotient));
    let exact = numerator / denominator;
    pick(is_ordinary(numerator) & is_ordinary(denominator), magnitude.copysign(exact), exact)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::primitive::{Double, Single};

    #[test]
    fn ldexp_agrees_with_libm_at_every_power() {
        // Those near 1.5 would show a second rounding on the way to a denormal.
        let singles = [0, 1, 0x7f_ffff, 0x80_0000, 0x3fbf_ffff, 0x3fc0_0000, 0xbfa0_0001, 0x7f7f_ffff, 0xff80_0000];
        let doubles = [1, (1 << 52) - 1, (0x3ff8 << 48) - 1, 0x3ff8 << 48, (0xbff4 << 48) + 1, (0x7ff << 52) - 1];
        for power in (-3200..3200).chain([i32::MIN, i32::MAX]) {
            for bits in singles {
                let expected = libm::scalbnf(f32::from_bits(bits), power).to_bits();
                assert_eq!(ldexp::<Single>(bits, power), expected, "{bits:#x}, {power}");
            }
            for bits in doubles {
                let expected = libm::scalbn(f64::from_bits(bits), power).to_bits();
                assert_eq!(ldexp::<Double>(bits, power), expected, "{bits:#x}, {power}");
            }
        }
    }
}
