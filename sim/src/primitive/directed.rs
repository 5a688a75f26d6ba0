//! Float primitives that round otherwise than to nearest, which the host has no portable way to do.

use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::float::{FloatOp, Format};

/// With the numbers that MODE has for them. Zero is to nearest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Up = 1,
    Down,
    TowardZero,
}

impl Rounding {
    pub const DIRECTED: [Self; 3] = [Self::Up, Self::Down, Self::TowardZero];

    pub fn affects(op: FloatOp) -> bool {
        use FloatOp::*;
        matches!(op, Add | Sub | Mul | Div | Fma | Ldexp | From(_) | FromInt { .. })
    }

    /// For an operation that it affects.
    #[inline(never)]
    pub fn evaluate(self, op: FloatOp, format: Format, operands: [u64; 3]) -> u64 {
        let round = match self {
            Self::Up => Round::TowardPositive,
            Self::Down => Round::TowardNegative,
            Self::TowardZero => Round::TowardZero,
        };
        let bits = match format {
            Format::Half => evaluate::<Half>(op, round, operands),
            Format::Single => evaluate::<Single>(op, round, operands),
            Format::Double => evaluate::<Double>(op, round, operands),
        };
        bits.unwrap_or(format.quiet_nan())
    }
}

/// `None` for a NaN.
fn evaluate<F: Float>(op: FloatOp, round: Round, operands: [u64; 3]) -> Option<u64>
where
    Double: FloatConvert<F>,
{
    let [a, b, c] = operands.map(|bits| F::from_bits(u128::from(bits) & ((1 << F::BITS) - 1)));
    let narrow = |value: f64| Double::from_bits(value.to_bits().into()).convert_r(round, &mut false).value;
    let result = match op {
        FloatOp::Add => a.add_r(b, round).value,
        FloatOp::Sub => a.sub_r(b, round).value,
        FloatOp::Mul => a.mul_r(b, round).value,
        FloatOp::Div => a.div_r(b, round).value,
        FloatOp::Fma => a.mul_add_r(b, c, round).value,
        FloatOp::Ldexp => a.scalbn_r(operands[1] as i32, round),
        FloatOp::From(source) => narrow(source.decode(operands[0])),
        FloatOp::FromInt { signed: true } => narrow((operands[0] as i32).into()),
        FloatOp::FromInt { signed: false } => narrow((operands[0] as u32).into()),
        _ => return None,
    };
    (!result.is_nan()).then(|| result.to_bits() as u64)
}
