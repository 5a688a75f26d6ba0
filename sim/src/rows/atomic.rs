//! What each atomic operation leaves in memory.

use wavecheck_isa::valu::Kind;

use crate::primitive::{Eval, Format, Opaque};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicOp {
    Swap,
    /// Stores the first operand if memory equals the second.
    CompareSwap,
    FloatCompareSwap,
    Add,
    Sub,
    ReverseSub,
    SignedMin,
    SignedMax,
    UnsignedMin,
    UnsignedMax,
    And,
    Nand,
    Or,
    Xor,
    /// Clears the bits of the first operand, and sets those of the second.
    MaskOr,
    Increment,
    Decrement,
    /// Subtracts the first operand if it can, and else adds the second.
    Wrap,
    FloatAdd,
    FloatSub,
    FloatMin,
    FloatMax,
    PackedHalfAdd,
}

impl AtomicOp {
    pub fn operands(self) -> usize {
        if matches!(self, Self::CompareSwap | Self::FloatCompareSwap | Self::MaskOr | Self::Wrap) { 2 } else { 1 }
    }

    pub fn at_width(self, bits: u32) -> Option<Opaque> {
        let function = match bits {
            32 => self.function::<32>(),
            64 => self.function::<64>(),
            _ => return None,
        };
        Some(Opaque { eval: Eval::Bits(function), sources: [Kind::Int(bits); 3], result: Kind::Int(bits) })
    }

    fn function<const BITS: u32>(self) -> fn([u64; 3]) -> u64 {
        match self {
            Self::Swap => |[_, a, _]| a,
            Self::CompareSwap => |[old, a, b]| if old == b { a } else { old },
            Self::FloatCompareSwap => |[old, a, b]| if real::<BITS>(old) == real::<BITS>(b) { a } else { old },
            Self::Add => |[old, a, _]| old.wrapping_add(a),
            Self::Sub => |[old, a, _]| old.wrapping_sub(a),
            Self::ReverseSub => |[old, a, _]| a.wrapping_sub(old),
            Self::SignedMin => |[old, a, _]| if rank::<BITS>(a) < rank::<BITS>(old) { a } else { old },
            Self::SignedMax => |[old, a, _]| if rank::<BITS>(a) > rank::<BITS>(old) { a } else { old },
            Self::UnsignedMin => |[old, a, _]| old.min(a),
            Self::UnsignedMax => |[old, a, _]| old.max(a),
            Self::And => |[old, a, _]| old & a,
            Self::Nand => |[old, a, _]| !(old & a),
            Self::Or => |[old, a, _]| old | a,
            Self::Xor => |[old, a, _]| old ^ a,
            Self::MaskOr => |[old, a, b]| old & !a | b,
            Self::Increment => |[old, a, _]| if old >= a { 0 } else { old + 1 },
            Self::Decrement => |[old, a, _]| if old == 0 || old > a { a } else { old - 1 },
            Self::Wrap => |[old, a, b]| old.checked_sub(a).unwrap_or(old.wrapping_add(b)),
            Self::FloatAdd => |[old, a, _]| rounded(format::<BITS>(), real::<BITS>(old) + real::<BITS>(a)),
            Self::FloatSub => |[old, a, _]| rounded(format::<BITS>(), real::<BITS>(old) - real::<BITS>(a)),
            Self::FloatMin => |[old, a, _]| if real::<BITS>(a) < real::<BITS>(old) { a } else { old },
            Self::FloatMax => |[old, a, _]| if real::<BITS>(a) > real::<BITS>(old) { a } else { old },
            Self::PackedHalfAdd => |[old, a, _]| {
                let sum = |shift: u32| {
                    rounded(Format::Half, Format::Half.decode(old >> shift) + Format::Half.decode(a >> shift)) << shift
                };
                sum(0) | sum(16)
            },
        }
    }
}

fn rank<const BITS: u32>(bits: u64) -> i64 {
    (bits << (64 - BITS)) as i64
}

fn format<const BITS: u32>() -> Format {
    if BITS == 32 { Format::Single } else { Format::Double }
}

fn real<const BITS: u32>(bits: u64) -> f64 {
    format::<BITS>().decode(bits)
}

/// Every NaN is the same one, as its payload is not tracked through an atomic.
fn rounded(format: Format, value: f64) -> u64 {
    format.encode(if value.is_nan() { f64::NAN } else { value })
}
