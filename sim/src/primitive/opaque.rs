//! Operations that are a Rust function of one lane. The result is undefined if any operand bit is.

use wavecheck_isa::valu::Kind;

use super::directed::Rounding;
use super::float::{FloatCodec, FloatOp, Format, Half, Single};
use super::sum::{Summation, dot};
use crate::machine::lanes::LaneMask;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Eval {
    /// On the operands' bit patterns.
    Bits(fn([u64; 3]) -> u64),
    /// On their values, with integers signed. A float result is then rounded to its format.
    Real(fn([f64; 3]) -> f64),
    Directed(FloatOp, Rounding),
    /// The dot product of two pairs, plus an f32.
    Dot(Summation),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Opaque {
    pub eval: Eval,
    pub sources: [Kind; 3],
    pub result: Kind,
}

impl Opaque {
    pub fn call(&self, operands: [u64; 3]) -> u64 {
        self.call_each(operands.map(|operand| [operand]), LaneMask(1))[0]
    }

    /// Converts all operands and results together, which vectorises, and calls the function in these lanes only.
    #[inline(always)]
    pub fn call_each<const N: usize>(&self, mut operands: [[u64; N]; 3], lanes: LaneMask) -> [u64; N] {
        let mut results = [0; N];
        match self.eval {
            Eval::Bits(function) => each(&mut results, &operands, lanes, function),
            Eval::Directed(op, rounding) => {
                let format = Format::of_kind(self.result).unwrap_or(Format::Single);
                each(&mut results, &operands, lanes, |operands| rounding.evaluate(op, format, operands));
            }
            Eval::Dot(summation) => each(&mut results, &operands, lanes, |operands| dot(summation, operands)),
            Eval::Real(function) => {
                for (operand, kind) in operands.iter_mut().zip(self.sources) {
                    to_doubles(operand, kind);
                }
                for lane in lanes.iter() {
                    let value = function([0, 1, 2].map(|position| f64::from_bits(operands[position][lane])));
                    results[lane] = if value.is_nan() { f64::NAN } else { value }.to_bits();
                }
                from_doubles(&mut results, self.result);
            }
        }
        convert(&mut results, |bits| bits & (u64::MAX >> (64 - self.result.bits())));
        results
    }
}

#[inline(always)]
fn each<const N: usize>(
    results: &mut [u64; N],
    operands: &[[u64; N]; 3],
    lanes: LaneMask,
    function: impl Fn([u64; 3]) -> u64,
) {
    for lane in lanes.iter() {
        results[lane] = function([operands[0][lane], operands[1][lane], operands[2][lane]]);
    }
}

#[inline(always)]
fn convert(values: &mut [u64], change: impl Fn(u64) -> u64) {
    for value in values {
        *value = change(*value);
    }
}

#[inline(always)]
fn to_doubles(values: &mut [u64], kind: Kind) {
    let spare = 64 - kind.bits();
    match Format::of_kind(kind) {
        Some(Format::Half) => convert(values, |bits| Half::widen(bits as u32).to_bits()),
        Some(Format::Single) => convert(values, |bits| Single::widen(bits as u32).to_bits()),
        Some(Format::Double) => {}
        None if spare >= 32 => {
            convert(values, |bits| f64::from((bits as i32) << (spare - 32) >> (spare - 32)).to_bits())
        }
        None => convert(values, |bits| (((bits << spare) as i64 >> spare) as f64).to_bits()),
    }
}

#[inline(always)]
fn from_doubles(values: &mut [u64], kind: Kind) {
    match Format::of_kind(kind) {
        Some(Format::Half) => convert(values, |bits| Half::narrow(f64::from_bits(bits)).into()),
        Some(Format::Single) => convert(values, |bits| Single::narrow(f64::from_bits(bits)).into()),
        Some(Format::Double) => {}
        None => convert(values, |bits| f64::from_bits(bits) as i64 as u64),
    }
}
