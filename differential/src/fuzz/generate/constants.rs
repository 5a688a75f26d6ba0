//! The constants that compilers have special cases for.

use half::f16;
use wavecheck_isa::valu::Kind;

use super::dice::Dice;

const INLINE_FLOATS: [f64; 9] = [0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0];
const OTHER_FLOATS: [f64; 10] =
    [-0.0, 3.0, 0.25, -8.0, 0.1, 255.0, 65504.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

/// The low `bits` of the pattern, sign-extended.
pub(super) fn signed(pattern: u64, bits: u32) -> i64 {
    let spare = 64 - bits.clamp(1, 64);
    (pattern << spare) as i64 >> spare
}

pub(super) fn float_pattern(value: f64, bits: u32) -> u64 {
    match bits {
        16 => f16::from_f64(value).to_bits().into(),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

impl Dice {
    pub fn integer(&self, bits: u32) -> i64 {
        let width = bits.min(64);
        let ones = |count: u32| u64::MAX.checked_shr(64 - count).unwrap_or(0);
        let boundary = self.pick(&[8, 16, 24, 32, width, width, width / 2]).clamp(1, width);
        let pattern = match self.below(16) {
            0 | 1 => 0,
            2 | 3 => 1,
            4 | 5 => u64::MAX,
            6 => self.below(width + 2).into(),
            7 => (i64::from(self.below(84)) - 18) as u64,
            8 => 1 << self.below(width),
            9 => !(1 << self.below(width)),
            10 => ones(boundary),
            11 => self.pick(&[ones(boundary - 1), !ones(boundary - 1), 1 << (boundary - 1), !ones(boundary)]),
            12 => ones(self.between(1..=width)) << self.pick(&[0, 8, 16, self.below(width)]),
            13 => signed(self.bits(), self.pick(&[8, 16, 17])) as u64,
            14 => self.pick(&[3, 5, 7, 8, 10, 16, 24, 0x1_0001, 0x3c00_3c00, 0x3f80_0000]),
            _ => self.bits(),
        };
        signed(pattern, width)
    }

    /// A dword that is too large to be inline, but that some shorter encoding has room for.
    pub fn pattern(&self) -> i64 {
        let (bit, inline) = (1_u32 << self.between(7..=31), self.inline(Kind::Int(32)) as u32);
        let short = signed(self.bits(), 16) as u32;
        signed(self.pick(&[bit, !bit, !inline, inline.reverse_bits(), short, short & 0xffff]).into(), 32)
    }

    pub fn real(&self) -> f64 {
        match self.below(10) {
            0..=2 => self.pick(&[0.0, 1.0]),
            3..=6 => self.pick(&INLINE_FLOATS),
            _ => self.pick(&OTHER_FLOATS),
        }
    }

    /// Any constant for an operand of this kind.
    pub fn literal(&self, kind: Kind) -> i64 {
        match kind {
            Kind::Float(bits) if self.percent(80) => signed(float_pattern(self.real(), bits), bits.max(32)),
            _ => self.integer(kind.bits()),
        }
    }

    /// A constant that the encoding of any operand of this kind has room for.
    pub fn inline(&self, kind: Kind) -> i64 {
        match kind {
            Kind::Float(bits) if self.percent(80) => {
                signed(float_pattern(self.pick(&INLINE_FLOATS), bits), bits.max(32))
            }
            _ if self.percent(60) => self.pick(&[0, 0, 1, -1, 8, 16, 24, 31, 32]),
            _ => i64::from(self.below(81)) - 16,
        }
    }
}
