//! Operations that are a Rust function of one lane. The result is undefined if any operand bit is.

use wavecheck_isa::valu::Kind;

use super::Format;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Eval {
    /// On the operands' bit patterns.
    Bits(fn([u64; 3]) -> u64),
    /// On their values, with integers signed. A float result is then rounded to its format.
    Real(fn([f64; 3]) -> f64),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Opaque {
    pub eval: Eval,
    pub sources: [Kind; 3],
    pub result: Kind,
}

impl Opaque {
    pub fn call(&self, operands: [u64; 3]) -> u64 {
        let bits = match self.eval {
            Eval::Bits(function) => function(operands),
            Eval::Real(function) => {
                let value = function([0, 1, 2].map(|position| real(self.sources[position], operands[position])));
                Format::of_kind(self.result)
                    .map_or(value as i64 as u64, |format| format.encode(if value.is_nan() { f64::NAN } else { value }))
            }
        };
        bits & (u64::MAX >> (64 - self.result.bits()))
    }
}

fn real(kind: Kind, bits: u64) -> f64 {
    let spare = 64 - kind.bits();
    Format::of_kind(kind).map_or(((bits << spare) as i64 >> spare) as f64, |format| format.decode(bits))
}
