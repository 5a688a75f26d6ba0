//! The three helpers of the IEEE division sequence.
//!
//! AMD's pseudocode for them cannot be right as written: it scales a huge denominator up, always scales the quotient
//! the same way, and tests the denominator for overflow. The readings here are those under which the sequence that
//! the manual describes gives the correctly rounded quotient, which a test confirms.

use wavecheck_isa::valu::Kind;

use crate::build::Value;
use crate::primitive::Eval;

/// The constants of a format, by its width.
struct Limits<const BITS: u32>;

impl<const BITS: u32> Limits<BITS> {
    const BIAS: i32 = if BITS == 32 { 127 } else { 1023 };
    const SCALE: i32 = 2 * BITS as i32;
    const HUGE_RATIO: i32 = if BITS == 32 { 96 } else { 768 };
    const TINY_EXPONENT: i32 = if BITS == 32 { 23 } else { 53 };
    const UNDERFLOW_RATIO: i32 = if BITS == 32 { -150 } else { -1075 };

    fn exponent(value: f64) -> i32 {
        libm::ilogb(value).saturating_add(Self::BIAS).clamp(0, 2 * Self::BIAS + 1)
    }

    /// The power of two to scale `own` by, and whether the quotient must be scaled back.
    fn scaling([own, denominator, numerator]: [f64; 3]) -> (i32, bool) {
        let is_tiny = |value: f64| value.abs() < libm::scalbn(1.0, 1 - Self::BIAS);
        let only = |scaled: f64, power| (if own == scaled { power } else { 0 }, true);
        match (is_tiny(1.0 / denominator), is_tiny(numerator / denominator)) {
            _ if numerator == 0.0 || denominator == 0.0 => (0, false),
            _ if Self::exponent(numerator) - Self::exponent(denominator) >= Self::HUGE_RATIO => {
                only(denominator, Self::SCALE)
            }
            _ if is_tiny(denominator) => (Self::SCALE, false),
            (true, true) => only(denominator, -Self::SCALE),
            (true, false) => (-Self::SCALE, false),
            (false, true) => only(numerator, Self::SCALE),
            _ if Self::exponent(numerator) <= Self::TINY_EXPONENT => (Self::SCALE, false),
            _ => (0, false),
        }
    }

    fn scaled(operands @ [own, denominator, numerator]: [f64; 3]) -> f64 {
        if numerator == 0.0 || denominator == 0.0 { f64::NAN } else { libm::scalbn(own, Self::scaling(operands).0) }
    }

    fn flag(operands: [f64; 3]) -> f64 {
        u8::from(Self::scaling(operands).1).into()
    }

    /// `a * b + c` scaled back and rounded once.
    fn scaled_back([a, b, c]: [f64; 3]) -> f64 {
        let sum = a.mul_add(b, c);
        let power = if c.abs() >= 2.0 { Self::SCALE } else { -Self::SCALE };
        // The sum is rounded a second time if it is an f32, or a double that becomes denormal. What the first
        // rounding lost must then break a tie.
        let (rounded, lost) = (libm::scalbn(sum, power), a.mul_add(b, c - sum));
        let dropped = sum - libm::scalbn(rounded, -power);
        let tied = power < 0 && dropped.abs() == libm::scalbn(1.0, Self::SCALE - 1075);
        match () {
            _ if lost == 0.0 || !lost.is_finite() => rounded,
            _ if BITS == 32 && sum.to_bits().is_multiple_of(2) => {
                if lost > 0.0 {
                    rounded.next_up()
                } else {
                    rounded.next_down()
                }
            }
            _ if tied && (lost > 0.0) == (dropped > 0.0) => libm::scalbn(sum + dropped, power),
            _ => rounded,
        }
    }

    fn fixed([quotient, denominator, numerator]: [f64; 3]) -> f64 {
        let ordinary = |value: f64| value.is_finite() && value != 0.0;
        let exact = numerator / denominator;
        match () {
            _ if !ordinary(numerator) || !ordinary(denominator) => exact,
            _ if Self::exponent(numerator) - Self::exponent(denominator) < Self::UNDERFLOW_RATIO => {
                0f64.copysign(exact)
            }
            _ if !quotient.is_finite() => f64::INFINITY.copysign(exact),
            _ => quotient.copysign(exact),
        }
    }
}

type Real = fn([f64; 3]) -> f64;

/// A half's fix-up is that of an f32, whose underflow it cannot reach.
fn by_width(a: Value<'_>, single: Real, double: Real) -> Real {
    if a.bits() == 64 { double } else { single }
}

/// `V_DIV_SCALE`, with its flag in the top bit.
pub(super) fn scale<'b>(own: Value<'b>, denominator: Value<'b>, numerator: Value<'b>) -> Value<'b> {
    let operands = [own, denominator, numerator].map(Value::operand);
    let scaled = operands[0].apply(by_width(own, Limits::<32>::scaled, Limits::<64>::scaled), &operands[1..]);
    let flag = Eval::Real(by_width(own, Limits::<32>::flag, Limits::<64>::flag));
    scaled.concat(own.builder().opaque(flag, Kind::BIT, &operands.map(Value::as_float)))
}

/// `V_DIV_FMAS`, which never flushes its operands.
pub(super) fn fmas<'b>([a, b, c, scaled]: [Value<'b>; 4]) -> Value<'b> {
    let scaled_back = a.apply(by_width(a, Limits::<32>::scaled_back, Limits::<64>::scaled_back), &[b, c]);
    scaled.select(scaled_back, a.primitive(crate::primitive::FloatOp::Fma, &[b, c])).result()
}

/// `V_DIV_FIXUP`.
pub(super) fn fixup<'b>([quotient, denominator, numerator, _]: [Value<'b>; 4]) -> Value<'b> {
    let function = by_width(quotient, Limits::<32>::fixed, Limits::<64>::fixed);
    quotient.operand().apply(function, &[denominator.operand(), numerator.operand()]).result()
}
