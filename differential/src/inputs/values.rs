//! The numbers that inputs are drawn from.

use fastrand::Rng;
use wavecheck_isa::mir::{Function, Operand};
use wavecheck_sim::LANES;

/// A kind of number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flavour {
    Random,
    Small,
    /// Of a random length, so that short and long values are as likely.
    AnyLength,
    IntegerEdge,
    /// One of the code's constants, or close kin to one.
    Constant,
    /// A float, or in a dword a pair of halves. The width is that of the format.
    FloatEdge(u32),
    ModestFloat(u32),
    /// Between 1/8 and 2, and mostly positive.
    TameFloat(u32),
    /// Another flavour for each value.
    Mixed,
}

use Flavour::*;

const NARROW: &[Flavour] = &[
    Random,
    Random,
    Small,
    Small,
    AnyLength,
    AnyLength,
    IntegerEdge,
    IntegerEdge,
    Constant,
    Constant,
    FloatEdge(32),
    ModestFloat(32),
    FloatEdge(16),
];
const WIDE: &[Flavour] = &[
    Random,
    Small,
    AnyLength,
    AnyLength,
    IntegerEdge,
    IntegerEdge,
    Constant,
    Constant,
    FloatEdge(64),
    ModestFloat(64),
];

pub(super) fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

pub(super) fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

/// Draws as many values as one of `varieties` says, and deals them out to the lanes. It draws at most `count`.
pub(super) fn spread<T: Copy>(
    rng: &mut Rng,
    count: usize,
    varieties: &[usize],
    mut draw: impl FnMut(&mut Rng) -> T,
) -> [T; LANES] {
    let variety = pick(rng, varieties).min(count);
    let mut values = [draw(rng); LANES];
    values[1..variety].fill_with(|| draw(rng));
    if variety == 1 || variety == LANES { values } else { std::array::from_fn(|_| values[rng.usize(..variety)]) }
}

pub(super) struct Values {
    constants: Vec<u64>,
}

impl Values {
    pub fn new<'a>(functions: impl Iterator<Item = &'a Function>) -> Self {
        let operands = functions.flat_map(Function::instructions).flat_map(|instruction| &instruction.operands);
        let constant = |operand: &Operand| match operand {
            Operand::Immediate(value) => Some(*value as u64),
            Operand::Float { bits, .. } => Some(*bits),
            Operand::Integer(bits) => {
                let sign = bits.last().is_some_and(|sign| *sign);
                Some((0..64).map(|bit| u64::from(bits.get(bit).map_or(sign, |set| *set)) << bit).sum())
            }
            _ => None,
        };
        let mut constants: Vec<_> = operands.filter_map(constant).chain([0]).collect();
        constants.sort_unstable();
        constants.dedup();
        Self { constants }
    }

    /// A flavour for a value of 32 or 64 bits, which is known to be used as a float of width `float` if that is given.
    pub fn flavour(rng: &mut Rng, bits: u32, float: Option<u32>) -> Flavour {
        match float {
            Some(width) if chance(rng, 60) => pick(rng, &[FloatEdge(width), ModestFloat(width)]),
            _ if chance(rng, 25) => Mixed,
            _ => pick(rng, if bits == 64 { WIDE } else { NARROW }),
        }
    }

    /// A value whose low `bits` bits, 32 or 64, are of this flavour.
    pub fn draw(&self, rng: &mut Rng, flavour: Flavour, bits: u32) -> u64 {
        match flavour {
            Random => rng.u64(..),
            Small if chance(rng, 15) => rng.u64(..=64).wrapping_neg(),
            Small if chance(rng, 4) => pick(rng, &[257, 300, 1025]),
            Small => rng.u64(..=70) >> rng.u32(..4),
            AnyLength => (rng.i64(..) >> (64 - bits) >> rng.u32(..bits)) as u64,
            IntegerEdge if chance(rng, 35) => pick(rng, &[0, 0, 1, 1, 2, u64::MAX]),
            IntegerEdge => {
                let position = if rng.bool() {
                    pick(rng, &[7, 8, 15, 16, 23, 24, 31, 31, 32, 63]) % bits.max(33)
                } else {
                    rng.u32(..bits)
                };
                let power = (1u64 << position).wrapping_add_signed(pick(rng, &[0, 0, -1, -1, 1]));
                if chance(rng, 25) { power.wrapping_neg() } else { power }
            }
            Constant => {
                let constant = pick(rng, &self.constants);
                let kin = [
                    !constant,
                    constant.wrapping_neg(),
                    constant.wrapping_add(1),
                    constant.wrapping_sub(1),
                    1 << (constant % 64),
                ];
                if chance(rng, 40) { constant } else { pick(rng, &kin) }
            }
            FloatEdge(width @ (16 | 32)) | ModestFloat(width @ (16 | 32)) | TameFloat(width @ (16 | 32)) => {
                (0..64 / width).map(|position| float(rng, width, flavour) << (width * position)).sum()
            }
            FloatEdge(_) | ModestFloat(_) | TameFloat(_) => float(rng, 64, flavour),
            Mixed => {
                let flavour = pick(rng, if bits == 64 { WIDE } else { NARROW });
                self.draw(rng, flavour, bits)
            }
        }
    }
}

/// Zeros, denormals, infinities, NaNs, ties and the limits of conversions; or else a number of everyday size.
fn float(rng: &mut Rng, bits: u32, flavour: Flavour) -> u64 {
    let fraction_bits = match bits {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    let (all, most) = ((1u64 << fraction_bits) - 1, (1u64 << (bits - 1 - fraction_bits)) - 1);
    let (bias, random, half) = (most / 2, rng.u64(..=all), 1 << (fraction_bits - 1));
    if let TameFloat(_) = flavour {
        // The low half of an f32 may be read as a bf16.
        let fraction = if bits == 32 { random & !0x7f80 | rng.u64(124..128) << 7 } else { random };
        return u64::from(chance(rng, 30)) << (bits - 1) | (bias - rng.u64(..4)) << fraction_bits | fraction;
    }
    let (exponent, fraction) = if let FloatEdge(_) = flavour {
        let near_one = pick(rng, &[-2, -1, -1, 0, 0, 1, fraction_bits.into(), 15, 16, 31, 32, 63, 64]);
        let exponents = [
            0,
            0,
            0,
            1,
            most - 1,
            most,
            most,
            bias.saturating_add_signed(near_one).min(most),
            bias.saturating_add_signed(near_one).min(most),
            rng.u64(..most),
        ];
        (pick(rng, &exponents), pick(rng, &[0, 0, 0, 0, 1, all, half, random]))
    } else {
        (bias + rng.u64(..=18) - 6 - rng.u64(..=4), if chance(rng, 25) { random & !(all >> 4) } else { random })
    };
    u64::from(rng.bool()) << (bits - 1) | exponent << fraction_bits | fraction
}
