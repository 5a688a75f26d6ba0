//! Random LLVM IR, with what the back end rewrites.
//!
//! A step writes a small tree of operations, since most combines match one with single uses and constants at its
//! leaves. Shift amounts, divisors and indices are kept in range, and loops have fuel, so most inputs are valid.

mod control;
mod floats;
mod integers;
mod intrinsics;
mod memory;
mod mutate;
mod program;
mod ty;
mod vectors;
mod writer;

use wavecheck_isa::{Dialect, Target};

use super::dice::Dice;
use super::step::Step;
pub(in crate::fuzz) use mutate::mutated;
pub use program::IrProgram;
use writer::{Kind, Writer};

impl IrProgram {
    pub(in crate::fuzz) fn new(name: &str, target: Target, dialect: Dialect, setting: u64, steps: &[Step]) -> Self {
        let dice = Dice::new(setting);
        let kind = dice.weighted(&[(Kind::Function, 5), (Kind::Kernel, 4)]);
        let mut writer = Writer::new(name, kind, target, dialect, dice);
        for step in steps {
            (writer.dice, writer.deepest) = (Dice::new(step.seed), step.depth);
            writer.step();
        }
        writer.finish()
    }
}
