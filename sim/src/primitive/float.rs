//! Float primitives, written once over the three formats.

use num_traits::{AsPrimitive, Float, PrimInt, Zero};
use wavecheck_isa::valu::Kind;

use super::int::{IntFunction, IntOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Half,
    Single,
    Double,
}

impl Format {
    #[inline(always)]
    pub fn of_kind(kind: Kind) -> Option<Self> {
        match kind {
            Kind::Float(16) => Some(Self::Half),
            Kind::Float(32) => Some(Self::Single),
            Kind::Float(64) => Some(Self::Double),
            _ => None,
        }
    }

    pub const fn bits(self) -> u32 {
        16 << self as u32
    }

    pub const fn fraction_bits(self) -> u32 {
        [10, 23, 52][self as usize]
    }

    pub const fn bias(self) -> i32 {
        [15, 127, 1023][self as usize]
    }

    pub const fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// Also the mask of the exponent.
    pub const fn infinity(self) -> u64 {
        self.sign() - (1 << self.fraction_bits())
    }

    pub const fn quiet_bit(self) -> u64 {
        1 << (self.fraction_bits() - 1)
    }

    /// The bits that every quiet NaN has.
    pub const fn quiet_nan(self) -> u64 {
        self.infinity() | self.quiet_bit()
    }

    /// The bits that a NaN made by arithmetic leaves undefined: its sign, and its payload below the quiet bit.
    pub const fn nan_freedom(self) -> u64 {
        self.sign() | (self.quiet_bit() - 1)
    }

    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Half => Half::widen(bits as u32),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Rounds to nearest, ties to even.
    #[inline(always)]
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::Half => Half::narrow(value).into(),
            Self::Single => Single::narrow(value).into(),
            Self::Double => value.to_bits(),
        }
    }
}

bitflags::bitflags! {
    /// The outcomes of a comparison that make it true.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Relation: u8 {
        const LESS = 1;
        const EQUAL = 2;
        const GREATER = 4;
        const UNORDERED = 8;
    }
}

/// With negation and swapped operands, these make every [`Relation`]. None holds of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Test {
    Less,
    LessOrEqual,
    Equal,
    LessOrGreater,
    Ordered,
}

impl Test {
    #[inline(always)]
    pub fn holds<F: Float>(self, a: F, b: F) -> bool {
        match self {
            Self::Less => a < b,
            Self::LessOrEqual => a <= b,
            Self::Equal => a == b,
            Self::LessOrGreater => (a < b) | (a > b),
            Self::Ordered => !a.is_nan() & !b.is_nan(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Fma,
    Sqrt,
    /// Worked out in f64.
    ReciprocalRoot,
    /// These four are not accurate enough for doubles.
    Exp2,
    Log2,
    SineOfTurns,
    CosineOfTurns,
    /// The hardware's minimum or maximum. In IEEE mode a signalling NaN gives a NaN; any other NaN is ignored.
    Extreme {
        max: bool,
        ieee: bool,
    },
    Compare {
        test: Test,
        negated: bool,
    },
    /// Limits a value to [0, 1], and gives 0 for a NaN.
    Clamp,
    Trunc,
    Floor,
    RoundEven,
    /// The second operand is an integer.
    Ldexp,
    DivScale,
    DivScaleFlag,
    DivFmas,
    DivFixup,
    From(Format),
    FromInt {
        signed: bool,
    },
    /// Saturates, and gives 0 for a NaN.
    ToInt {
        signed: bool,
    },
}

impl FloatOp {
    /// The kinds of the three operands and of the result.
    #[inline(always)]
    pub fn kinds(self, format: Format) -> ([Kind; 3], Kind) {
        let float = Kind::Float(format.bits());
        match self {
            Self::Compare { .. } | Self::DivScaleFlag => ([float; 3], Kind::BIT),
            Self::Ldexp => ([float, Kind::Int(32), float], float),
            Self::ToInt { .. } => ([float; 3], Kind::Int(32)),
            Self::From(source) => ([Kind::Float(source.bits()); 3], float),
            Self::FromInt { .. } => ([Kind::Int(32); 3], float),
            _ => ([float; 3], float),
        }
    }
}

/// A value of one slot or two.
pub(crate) trait LaneBits: PrimInt {
    const WIDE: bool;
    fn join(low: u32, high: u32) -> Self;
    fn split(self) -> (u32, u32);

    #[inline(always)]
    fn truncate(bits: u64) -> Self {
        Self::join(bits as u32, (bits >> 32) as u32)
    }

    #[inline(always)]
    fn extend(self) -> u64 {
        let (low, high) = self.split();
        u64::join(low, high)
    }
}

impl LaneBits for u32 {
    const WIDE: bool = false;

    #[inline(always)]
    fn join(low: u32, _: u32) -> Self {
        low
    }

    #[inline(always)]
    fn split(self) -> (u32, u32) {
        (self, 0)
    }
}

impl LaneBits for u64 {
    const WIDE: bool = true;

    #[inline(always)]
    fn join(low: u32, high: u32) -> Self {
        Self::from(high) << 32 | Self::from(low)
    }

    #[inline(always)]
    fn split(self) -> (u32, u32) {
        (self as u32, (self >> 32) as u32)
    }
}

pub(crate) trait HostFloat: Float + AsPrimitive<f64> {
    const FORMAT: Format;

    fn from_raw(bits: u64) -> Self;
    fn to_raw(self) -> u64;
}

/// A format, with a host float in which its basic operations round correctly.
pub(crate) trait FloatCodec {
    const FORMAT: Format;
    type Bits: LaneBits;
    type Host: HostFloat;

    fn read(bits: Self::Bits) -> Self::Host;
    fn write(value: Self::Host) -> Self::Bits;
    fn narrow(value: f64) -> Self::Bits;
    fn round_even(value: Self::Host) -> Self::Host;

    #[inline(always)]
    fn widen(bits: Self::Bits) -> f64 {
        Self::read(bits).as_()
    }

    #[inline(always)]
    fn from_single(value: f32) -> Self::Bits {
        Self::narrow(if value.is_nan() { f32::NAN } else { value }.into())
    }

    /// A fused multiply-add that [`Self::write`] then rounds correctly.
    #[inline(always)]
    fn fma(a: Self::Host, b: Self::Host, c: Self::Host) -> Self::Host {
        a.mul_add(b, c)
    }

    /// A value that compares as this one does.
    #[inline(always)]
    fn order(bits: Self::Bits) -> Self::Host {
        Self::read(bits)
    }

    #[inline(always)]
    fn extreme(max: bool, ieee: bool, a: Self::Bits, b: Self::Bits) -> Self::Bits {
        let (x, y) = (Self::order(a), Self::order(b));
        let quiet = Self::Bits::truncate(Self::FORMAT.quiet_bit());
        let signals = |bits: Self::Bits, value: Self::Host| ieee & value.is_nan() & (bits & quiet).is_zero();
        // Equal values differ at most in the sign of zero, and -0 is the lesser.
        let tied = if max { a & b } else { a | b };
        let picked = if y.is_nan() | (!x.is_nan() & ((x > y) == max)) { a } else { b };
        let number = if x == y { tied } else { picked } & Self::Bits::truncate(u64::MAX >> (64 - Self::FORMAT.bits()));
        let nan = Self::Bits::truncate(Self::FORMAT.quiet_nan());
        if signals(a, x) | signals(b, y) | (x.is_nan() & y.is_nan()) { nan } else { number }
    }
}

pub(crate) struct Half;
pub(crate) struct Single;
pub(crate) struct Double;
/// An f32 whose denormals are read and written as zeros.
pub(crate) struct FlushedSingle;

/// The conversions are free of branches so that they vectorise, which those of `half` do not.
impl FloatCodec for Half {
    const FORMAT: Format = Format::Half;
    type Bits = u32;
    type Host = f32;

    #[inline(always)]
    fn read(bits: u32) -> f32 {
        let magnitude = bits & 0x7fff;
        let denormal = (magnitude as i32 as f32 * f32::from_bits(0x3380_0000)).to_bits();
        let rebias = if magnitude >= 0x7c00 { 0x7000_0000 } else { 0x3800_0000 };
        let wide = if magnitude < 0x400 { denormal } else { (magnitude << 13).wrapping_add(rebias) };
        f32::from_bits(wide | (bits & 0x8000) << 16)
    }

    #[inline(always)]
    fn write(value: f32) -> u32 {
        let magnitude = value.abs().to_bits();
        // Adding a half leaves the last place at 2^-24, so the host does the rounding.
        let denormal = (value.abs() + 0.5).to_bits().wrapping_sub(0x3f00_0000);
        let normal = magnitude.wrapping_sub(0x3800_0000).wrapping_add(0xfff).wrapping_add(magnitude >> 13 & 1) >> 13;
        let number = if magnitude < 0x3880_0000 { denormal } else { normal.min(0x7c00) };
        let narrow = if value.is_nan() { 0x7e00 | (magnitude >> 13 & 0x3ff) } else { number };
        narrow | (value.to_bits() >> 16 & 0x8000)
    }

    /// Goes through an f32 rounded to odd, so that rounding twice does no harm.
    #[inline(always)]
    fn narrow(value: f64) -> u32 {
        let nearest = value as f32;
        let back = f64::from(nearest);
        let toward_zero = nearest.to_bits().wrapping_sub((back.abs() > value.abs()).into());
        Self::write(f32::from_bits(toward_zero | u32::from(back != value)))
    }

    #[inline(always)]
    fn round_even(value: f32) -> f32 {
        value.round_ties_even()
    }

    #[inline(always)]
    fn from_single(value: f32) -> u32 {
        Self::write(value)
    }

    /// The product is exact in an f32. The sum is rounded to odd, by way of its exact error.
    #[inline(always)]
    fn fma(a: f32, b: f32, c: f32) -> f32 {
        let sum = a.mul_add(b, c);
        let part = sum - c;
        let lost = a.mul_add(b, -part) + (c - (sum - part));
        let (inexact, overshot) = (lost.abs() > 0.0, lost * sum < 0.0);
        f32::from_bits(sum.to_bits().wrapping_sub(overshot.into()) | u32::from(inexact))
    }

    #[inline(always)]
    fn order(bits: u32) -> f32 {
        let magnitude = bits & 0x7fff;
        f32::from_bits((bits & 0x8000) << 16 | magnitude << 13 | if magnitude > 0x7c00 { 0x7f80_0000 } else { 0 })
    }
}

macro_rules! native_encoding {
    ($name:ident, $bits:ty, $host:ty) => {
        impl HostFloat for $host {
            const FORMAT: Format = Format::$name;

            #[inline(always)]
            fn from_raw(bits: u64) -> Self {
                Self::from_bits(bits.as_())
            }

            #[inline(always)]
            fn to_raw(self) -> u64 {
                self.to_bits().as_()
            }
        }

        impl FloatCodec for $name {
            const FORMAT: Format = Format::$name;
            type Bits = $bits;
            type Host = $host;

            #[inline(always)]
            fn read(bits: $bits) -> $host {
                <$host>::from_bits(bits)
            }

            #[inline(always)]
            fn write(value: $host) -> $bits {
                value.to_bits()
            }

            #[inline(always)]
            fn narrow(value: f64) -> $bits {
                AsPrimitive::<$host>::as_(value).to_bits()
            }

            #[inline(always)]
            fn round_even(value: $host) -> $host {
                value.round_ties_even()
            }
        }
    };
}

native_encoding!(Single, u32, f32);
native_encoding!(Double, u64, f64);

impl FloatCodec for FlushedSingle {
    const FORMAT: Format = Format::Single;
    type Bits = u32;
    type Host = f32;

    #[inline(always)]
    fn read(bits: u32) -> f32 {
        f32::from_bits(IntOp::Flush.eval([bits, Self::FORMAT.infinity() as u32, Self::FORMAT.sign() as u32]))
    }

    #[inline(always)]
    fn write(value: f32) -> u32 {
        Self::read(value.to_bits()).to_bits()
    }

    #[inline(always)]
    fn narrow(value: f64) -> u32 {
        Self::write(value as f32)
    }

    #[inline(always)]
    fn round_even(value: f32) -> f32 {
        value.round_ties_even()
    }
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;

    #[test]
    fn half_conversions_agree_with_the_half_crate() {
        for bits in (0..=u16::MAX).filter(|&bits| !f16::from_bits(bits).is_nan()) {
            let exact = f16::from_bits(bits).to_f32();
            assert_eq!(Half::read(bits.into()).to_bits(), exact.to_bits());
            for step in [0, 1, 0xfff, 0x1000, 0x1001, 0x2_0000, 0x40_0000] {
                let value = f32::from_bits(exact.to_bits() + step);
                assert!(value.is_nan() || Half::write(value) == u32::from(f16::from_f32(value).to_bits()), "{value}");
            }
        }
    }

    #[test]
    fn a_double_just_above_a_tie_rounds_up_to_half() {
        assert_eq!(Half::narrow(1.0 + 2f64.powi(-11)), 0x3c00);
        assert_eq!(Half::narrow(1.0 + 2f64.powi(-11) + 2f64.powi(-50)), 0x3c01);
    }
}
