//! Primitives that work on both halves of a dword in one pass over the lanes. They mean nothing new.

use super::float::{FloatCodec, FloatOp, Half};
use super::int::{IntFunction, IntOp};
use super::specialize::specialized_enum;

specialized_enum! { $ PackedInt, with_packed_int: Add Sub Mul }
specialized_enum! { $ PackedFloat, with_packed_float: Add Mul Fma }

/// Joins the low 16 bits of what `half` gives for a shift of 0 and of 16.
#[inline(always)]
pub(crate) fn both_halves(half: impl Fn(u32) -> u32) -> u32 {
    half(0) & 0xffff | half(16) << 16
}

#[inline(always)]
fn shifted([a, b, c]: [u32; 3], shift: u32) -> [u32; 3] {
    [a >> shift, b >> shift, c >> shift]
}

impl PackedInt {
    pub fn of(each: IntOp) -> Option<Self> {
        Self::ALL.iter().copied().find(|packed| packed.each() == each)
    }

    /// In each of these, no bit of the result depends on a higher bit of an operand.
    #[inline(always)]
    pub fn each(self) -> IntOp {
        match self {
            Self::Add => IntOp::Add,
            Self::Sub => IntOp::Sub,
            Self::Mul => IntOp::Mul,
        }
    }
}

impl IntFunction for PackedInt {
    #[inline(always)]
    fn eval(self, operands: [u32; 3]) -> u32 {
        both_halves(
            #[inline(always)]
            |shift| self.each().eval(shifted(operands, shift)),
        )
    }

    #[inline(always)]
    fn undefined(self, operands: [u32; 3], undefined: [u32; 3]) -> u32 {
        both_halves(
            #[inline(always)]
            |shift| self.each().undefined(shifted(operands, shift), shifted(undefined, shift)),
        )
    }
}

impl PackedFloat {
    pub fn of(each: FloatOp) -> Option<Self> {
        Self::ALL.iter().copied().find(|packed| packed.each() == each)
    }

    fn each(self) -> FloatOp {
        match self {
            Self::Add => FloatOp::Add,
            Self::Mul => FloatOp::Mul,
            Self::Fma => FloatOp::Fma,
        }
    }

    /// On halves that have been widened.
    #[inline(always)]
    pub fn eval(self, a: f32, b: f32, c: f32) -> f32 {
        match self {
            Self::Add => a + b,
            Self::Mul => a * b,
            Self::Fma => Half::fma(a, b, c),
        }
    }
}
