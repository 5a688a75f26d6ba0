//! What MODE makes of a result that does not fit its format: its direction, its overflow and its underflow.

use wavecheck_isa::Features;

use super::value::Value;
use crate::machine::assumption::Assumption;
use crate::micro::Uniformity::Varying;
use crate::micro::{Code, Denormals};
use crate::primitive::{Eval, FloatOp, Rounding};

/// A float primitive with its operands, which are already flushed.
#[derive(Clone, Copy)]
pub(super) struct Exact<'v, 'b> {
    pub op: FloatOp,
    pub operands: &'v [Value<'b>],
    /// The width of the result.
    pub bits: u32,
}

impl<'b> Exact<'_, 'b> {
    pub fn nearest(self, denormals: Denormals) -> Value<'b> {
        let b = self.operands[0].builder;
        let (format, slots) = (b.format(self.bits), b.pairs(self.operands.iter().map(|one| one.unmasked()), Varying));
        b.compute_value(Code::Float(self.op, format, denormals), Varying, self.op.kinds(format).1.bits(), &slots)
    }

    /// `rounding` is the number of a [`Rounding`]. Denormals are kept.
    pub fn rounded(self, rounding: Value<'b>) -> Value<'b> {
        let (b, nearest) = (rounding.builder, self.nearest(Denormals::Kept));
        if !Rounding::affects(self.op) {
            return nearest;
        }
        let (kinds, result) = self.op.kinds(b.format(self.bits));
        let operands: Vec<_> = self.operands.iter().copied().zip(kinds).collect();
        Rounding::DIRECTED.into_iter().fold(nearest, |otherwise, direction| {
            let directed = || b.opaque(Eval::Directed(self.op, direction), result, &operands);
            rounding.is(direction as i64).select_with(directed, || otherwise)
        })
    }

    /// The result as the mode has it.
    pub fn in_mode(self) -> Value<'b> {
        let b = self.operands[0].builder;
        let rounding = b.rounding(self.bits);
        let (rounded, keeps) = (self.rounded(rounding), b.keeps_denormal_results(self.bits));
        keeps.select_with(|| rounded, || self.flushed(rounded, rounding)).limited(self.overflow_excuses())
    }

    /// The values that make an infinite result a true one, if any is infinite.
    fn overflow_excuses(&self) -> &[Value<'b>] {
        match self.op {
            FloatOp::Ldexp => &self.operands[..1],
            _ => self.operands,
        }
    }

    /// A result just below the least normal number rounds up to it among the denormals, but not with a wider exponent,
    /// and that decides. Twice the result shows which it is.
    fn flushed(self, rounded: Value<'b>, rounding: Value<'b>) -> Value<'b> {
        let twice = |value: Value<'b>| value.primitive(FloatOp::Add, &[value]);
        let doubled = match (self.op, self.operands) {
            _ if !self.is_flushed_when_barely_tiny() => return rounded.flush(),
            (FloatOp::Fma, &[a, b, c]) => vec![twice(a), b, twice(c)],
            (_, [first, rest @ ..]) => [&[twice(*first)], rest].concat(),
            (_, []) => return rounded,
        };
        let is_tiny = Exact { operands: &doubled, ..self }.rounded(rounding).exponent().is_below(2);
        is_tiny.select(rounded.literal(0).copysign(rounded), rounded)
    }

    pub fn is_flushed_when_barely_tiny(self) -> bool {
        let b = self.operands[0].builder;
        let can_be = match self.op {
            FloatOp::From(source) => source.bits() > self.bits,
            op => matches!(op, FloatOp::Mul | FloatOp::Fma | FloatOp::Ldexp),
        };
        if can_be && !b.has(Features::MEASURED_FLUSHING) {
            b.assume(Assumption::BarelyTiny);
        }
        can_be && b.has(Features::MEASURED_FLUSHING)
    }
}

impl<'b> Value<'b> {
    /// Under FP16_OVFL a half that overflows becomes the largest one, unless one of these floats is infinite.
    pub fn limited(self, operands: &[Self]) -> Self {
        let limits = self.builder.limits_overflow();
        if self.bits() != 16 || limits.as_constant() == Some(0) {
            return self;
        }
        let overflows = operands.iter().fold(limits & self.is_infinite(), |all, operand| all & operand.is_finite());
        overflows.select(self - 1, self)
    }

    /// Like [`Self::arithmetic`], but no operand is flushed.
    pub fn on_denormals<const N: usize>(self, op: FloatOp, rest: [Self; N]) -> Self {
        Exact { op, operands: &[&[self][..], &rest].concat(), bits: self.bits() }.in_mode()
    }

    /// To another format, with the [`Rounding`] of this number.
    pub fn convert_rounding(self, bits: u32, rounding: Self) -> Self {
        Exact { op: FloatOp::From(self.format()), operands: &[self.operand()], bits }.rounded(rounding).result()
    }
}
