//! Float primitives that are quicker on a float's bits than through a wider float of the host.

use super::float::Format;
use crate::machine::lanes::all_if;

/// The greater or lesser of two halves, neither of them a NaN. -0 is less than +0.
#[inline(always)]
pub(crate) fn extreme_half(max: bool, a: u32, b: u32) -> u32 {
    let (a, b) = ((a << 16) as i32, (b << 16) as i32);
    let (chosen, other) = if max { (a.max(b), a.min(b)) } else { (a.min(b), a.max(b)) };
    // Floats are in the order of their bits, but backward if both are negative.
    (if a & b < 0 { other } else { chosen }) as u32 >> 16
}

/// What `as` makes of an f32, which does not vectorise.
#[inline(always)]
pub(crate) fn single_to_int(bits: u32, signed: bool) -> u32 {
    const FRACTION_BITS: u32 = Format::Single.fraction_bits();
    const INFINITY: u32 = Format::Single.infinity() as u32;
    const SIGN: u32 = Format::Single.sign() as u32;
    /// The exponent at which the leading one is bit 31 of the integer.
    const TOP: u32 = Format::Single.bias() as u32 + 31;

    let (magnitude, negative) = (bits & !SIGN, all_if(bits & SIGN != 0));
    let exponent = magnitude >> FRACTION_BITS;
    let whole = (bits << (31 - FRACTION_BITS) | 1 << 31).unbounded_shr(TOP.wrapping_sub(exponent));
    if signed {
        let number = if exponent >= TOP { !SIGN ^ negative } else { (whole ^ negative).wrapping_sub(negative) };
        number & all_if(magnitude <= INFINITY)
    } else {
        (whole | all_if(exponent > TOP)) & all_if(bits <= INFINITY)
    }
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;

    #[test]
    fn halves_are_in_their_total_order() {
        let numbers = || (0..=u16::MAX).map(f16::from_bits).filter(|half| !half.is_nan());
        for a in numbers() {
            for b in [f16::ZERO, f16::NEG_ZERO, f16::ONE, f16::NEG_ONE, f16::INFINITY, f16::MIN, a, -a] {
                let [least, most] = if a.total_cmp(&b).is_lt() { [a, b] } else { [b, a] };
                let with_junk_above = |half: f16| 0xabcd_0000 | u32::from(half.to_bits());
                let found = [false, true].map(|max| extreme_half(max, with_junk_above(a), with_junk_above(b)));
                assert_eq!(found, [least, most].map(|half| half.to_bits().into()), "{a}, {b}");
            }
        }
    }

    #[test]
    fn a_single_converts_as_the_host_does_at_every_exponent() {
        for sign_and_exponent in 0..512 {
            for fraction in [0, 1, 0x2a_aaaa, 0x40_0000, 0x7f_ffff] {
                let bits = sign_and_exponent << 23 | fraction;
                let value = f32::from_bits(bits);
                assert_eq!(single_to_int(bits, false), value as u32, "{value}");
                assert_eq!(single_to_int(bits, true) as i32, value as i32, "{value}");
            }
        }
    }
}
