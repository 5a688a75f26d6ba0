//! Dot products.

use wavecheck_isa::SumRules;
use wavecheck_isa::opcode::{Number, Sign};
use wavecheck_isa::valu::Kind;

use super::arguments::Arguments;
use super::narrow::{to_bf16, widen_bf16, widen_byte};
use crate::emit::Value;
use crate::machine::assumption::Assumption;
use crate::primitive::{Element, Eval, FloatOp, Format, Summation};

/// The dot product plus the third operand, at a width of `bits`.
pub(super) fn integer_dot([a, b, c, _]: Arguments<'_>, element: u32, sign: Sign, bits: u32) -> Value<'_> {
    let products = a.split(element).zip(b.split(element)).map(|(a, b)| a.extend(bits, sign) * b.extend(bits, sign));
    products.fold(c.extend(bits, sign), |sum, product| sum + product)
}

/// Likewise, where the last operand has a bit for each factor that says whether it is signed.
pub(super) fn mixed_dot([a, b, c, signs]: Arguments<'_>, element: u32, bits: u32) -> Value<'_> {
    let extend = |value, side| signs.bit(side).select(Value::sext(value, bits), Value::zext(value, bits));
    let products = a.split(element).zip(b.split(element)).map(|(a, b)| extend(a, 0) * extend(b, 1));
    products.fold(c.sext(bits), |sum, product| sum + product)
}

/// Of two pairs of halves or of bf16s, plus an f32.
pub(super) fn pair_dot<'b>([a, b, c, _]: Arguments<'b>, number: Number) -> Value<'b> {
    let builder = a.builder();
    let rules = builder.target().sum_rules();
    let widen = |factor: Value<'b>| match rules {
        _ if number == Number::Bf16 => widen_bf16(factor),
        SumRules::Gfx90a => factor.flush().reformat(32),
        _ => factor.reformat(32),
    };
    match rules {
        SumRules::Gfx11 | SumRules::Gfx12 => {
            let factor = Element::of(number, Sign::Signed, builder.target());
            let eval =
                Eval::Dot(Summation { rules, factors: [factor; 2], result: Element::Float(Format::Single), step: 2 });
            return builder.opaque(eval, Kind::Float(32), &[a.as_int(), b.as_int(), c.as_float()]);
        }
        SumRules::Unmeasured | SumRules::Gfx942 => builder.assume(Assumption::DotDenormals),
        SumRules::Gfx90a | SumRules::Gfx950 => {}
    }
    roughly(c.flush(), a.split(16).map(widen), b.split(16).map(widen), f32::EPSILON).flush()
}

pub(super) fn half_dot<'b>([a, b, c, _]: Arguments<'b>) -> Value<'b> {
    let widen = |half: Value<'b>| half.reformat(32);
    roughly(widen(c), a.split(16).map(widen), b.split(16).map(widen), half::f16::EPSILON.into()).convert(16)
}

pub(super) fn bf16_dot([a, b, c, _]: Arguments<'_>) -> Value<'_> {
    let [a, b] = [a, b].map(|pair| pair.split(16).map(widen_bf16));
    to_bf16(roughly(widen_bf16(c), a, b, half::bf16::EPSILON.into()))
}

pub(super) fn byte_dot([a, b, c, _]: Arguments<'_>, of_a: Number, of_b: Number) -> Value<'_> {
    let [a, b] = [(a, of_a), (b, of_b)].map(|(bytes, number)| bytes.split(8).map(move |byte| widen_byte(byte, number)));
    roughly(c, a, b, 2.0 * f32::EPSILON)
}

/// A sum in f32, where the manuals give neither its order nor where it rounds. `error` is relative to its terms.
fn roughly<'b>(
    addend: Value<'b>,
    a: impl Iterator<Item = Value<'b>>,
    b: impl Iterator<Item = Value<'b>>,
    error: f32,
) -> Value<'b> {
    let add = |a: Value<'b>, b| a.primitive(FloatOp::Add, &[b]);
    let products = a.zip(b).map(|(a, b)| a.primitive(FloatOp::Mul, &[b]));
    let (sum, size) = products.fold((addend, addend.fabs()), |(sum, size), one| (add(sum, one), add(size, one.fabs())));
    sum.within(1, size.primitive(FloatOp::Mul, &[size.real(error.into())]))
}
