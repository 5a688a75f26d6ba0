//! The formats of matrix elements, among them bf16 and the 8-bit floats.

use wavecheck_isa::opcode::{Number, Sign};
use wavecheck_isa::{Features, Target};

use super::float::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ByteFloat {
    fraction_bits: u32,
    bias: i32,
    /// The bits of the largest number.
    largest: u8,
    specials: Specials,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Specials {
    /// There is one NaN, in the place of -0.
    OneNan,
    /// What lies beyond the largest number is a NaN.
    Nans,
    InfinitiesAndNans,
}

const SIGN: u8 = 0x80;

impl ByteFloat {
    /// fp8 and bf8 of gfx942, then those of the Open Compute Project.
    pub const ALL: [Self; 4] = [
        Self { fraction_bits: 3, bias: 8, largest: 0x7f, specials: Specials::OneNan },
        Self { fraction_bits: 2, bias: 16, largest: 0x7f, specials: Specials::OneNan },
        Self { fraction_bits: 3, bias: 7, largest: 0x7e, specials: Specials::Nans },
        Self { fraction_bits: 2, bias: 15, largest: 0x7b, specials: Specials::InfinitiesAndNans },
    ];

    /// The position in [`Self::ALL`] of a processor's fp8 or bf8.
    pub fn position(number: Number, target: Target) -> usize {
        2 * usize::from(target.has(Features::OCP_FP8)) + usize::from(number == Number::Bf8)
    }

    /// Adds the top bits of `random` below the last place, as many as an f32 has there, and truncates.
    pub fn round_at_random(self, value: f64, random: u32) -> f64 {
        let dropped = Format::Single.fraction_bits() - self.fraction_bits;
        let place = libm::ilogb(value).clamp(self.least_exponent(), 64) - self.fraction_bits as i32;
        let fine_steps =
            libm::scalbn(value.abs(), dropped as i32 - place).trunc() + f64::from(random >> (32 - dropped));
        libm::scalbn(libm::scalbn(fine_steps, -(dropped as i32)).trunc(), place).copysign(value)
    }

    fn least_exponent(self) -> i32 {
        1 - self.bias
    }

    pub fn decode(self, bits: u8) -> f64 {
        let (magnitude, one) = (bits & !SIGN, 1 << self.fraction_bits);
        let unsigned = match (self.specials, i32::from(magnitude / one)) {
            (Specials::OneNan, _) if bits == SIGN => f64::NAN,
            (Specials::InfinitiesAndNans, _) if magnitude == self.largest + 1 => f64::INFINITY,
            _ if magnitude > self.largest => f64::NAN,
            (_, 0) => libm::scalbn(f64::from(magnitude) / f64::from(one), self.least_exponent()),
            (_, exponent) => libm::scalbn(f64::from(magnitude % one + one) / f64::from(one), exponent - self.bias),
        };
        if bits & SIGN == 0 { unsigned } else { -unsigned }
    }

    /// Rounds to nearest, ties to even. With `saturates`, a finite value that is too large becomes the largest number.
    pub fn encode(self, value: f64, saturates: bool) -> u8 {
        let exponent = libm::ilogb(value).clamp(self.least_exponent(), 64);
        let steps = libm::scalbn(value.abs(), self.fraction_bits as i32 - exponent).round_ties_even();
        let magnitude = steps + f64::from((exponent - self.least_exponent()) << self.fraction_bits);
        let magnitude = match self.specials {
            _ if magnitude <= self.largest.into() => magnitude as u8,
            _ if saturates && value.is_finite() => self.largest,
            Specials::OneNan => return SIGN,
            Specials::InfinitiesAndNans if !value.is_nan() => self.largest + 1,
            Specials::InfinitiesAndNans | Specials::Nans => !SIGN,
        };
        let has_sign = value.is_sign_negative() && (magnitude != 0 || self.specials != Specials::OneNan);
        magnitude | if has_sign { SIGN } else { 0 }
    }
}

/// How the bits of one element are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Float(Format),
    Xf32,
    Bf16,
    Byte(ByteFloat),
    Int { bits: u32, sign: Sign },
}

impl Element {
    /// `sign` is for integers.
    pub fn of(number: Number, sign: Sign, target: Target) -> Self {
        match number {
            Number::F64 => Self::Float(Format::Double),
            Number::F32 => Self::Float(Format::Single),
            Number::F16 => Self::Float(Format::Half),
            Number::Xf32 => Self::Xf32,
            Number::Bf16 => Self::Bf16,
            Number::Fp8 | Number::Bf8 => Self::Byte(ByteFloat::ALL[ByteFloat::position(number, target)]),
            Number::I32 | Number::I8 | Number::I4 => Self::Int { bits: number.bits(), sign },
        }
    }

    #[inline(always)]
    pub fn bits(self) -> u32 {
        match self {
            Self::Float(format) => format.bits(),
            Self::Xf32 => 32,
            Self::Bf16 => 16,
            Self::Byte(_) => 8,
            Self::Int { bits, .. } => bits,
        }
    }

    /// That of its least normal number.
    #[inline(always)]
    pub fn least_exponent(self) -> i32 {
        match self {
            Self::Float(format) => 1 - format.bias(),
            Self::Xf32 | Self::Bf16 => 1 - Format::Single.bias(),
            Self::Byte(format) => format.least_exponent(),
            Self::Int { .. } => 0,
        }
    }

    /// `bits` has nothing above the element.
    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::Float(format) => format.decode(bits),
            Self::Xf32 if f32::from_bits(bits as u32).is_nan() => f64::NAN,
            Self::Xf32 => Format::Single.decode(bits & !0x1fff),
            Self::Bf16 => Format::Single.decode(bits << 16),
            Self::Byte(format) => format.decode(bits as u8),
            Self::Int { sign: Sign::Unsigned, .. } => bits as f64,
            Self::Int { bits: width, sign: Sign::Signed } => ((bits << (64 - width)) as i64 >> (64 - width)) as f64,
        }
    }

    /// A sum becomes a bf16 by being rounded to an f32 and then cut.
    #[inline(always)]
    pub fn encode_sum(self, value: f64) -> u64 {
        let value = if value.is_nan() { f64::NAN } else { value };
        match self {
            Self::Float(format) => format.encode(value),
            Self::Xf32 => Format::Single.encode(value),
            Self::Bf16 => Format::Single.encode(value) >> 16,
            Self::Byte(format) => format.encode(value, false).into(),
            Self::Int { .. } => (value as i64 as u32).into(),
        }
    }

    /// The bits that a NaN made by arithmetic leaves undefined.
    #[inline(always)]
    pub fn nan_freedom(self) -> u64 {
        match self {
            Self::Float(format) => format.nan_freedom(),
            Self::Bf16 => Format::Single.nan_freedom() >> 16,
            Self::Xf32 | Self::Byte(_) | Self::Int { .. } => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_float_has_its_range_and_reads_back() {
        assert_eq!(ByteFloat::ALL.map(|format| format.decode(format.largest)), [240.0, 57344.0, 448.0, 57344.0]);
        assert_eq!(ByteFloat::ALL.map(|format| format.decode(1).log2()), [-10.0, -17.0, -9.0, -16.0]);
        assert_eq!(ByteFloat::ALL.map(|format| format.encode(-1e9, false)), [0x80, 0x80, 0xff, 0xfc]);
        for format in ByteFloat::ALL {
            for bits in (0..=u8::MAX).filter(|&bits| !format.decode(bits).is_nan()) {
                assert_eq!(format.encode(format.decode(bits), false), bits, "{format:?}");
            }
        }
    }
}
