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
mod ty;
mod vectors;
mod writer;

use std::collections::BTreeSet;
use std::fmt;

use wavecheck_isa::{Dialect, Target};

use super::dice::Dice;
pub(in crate::fuzz) use mutate::mutated;
use writer::{Kind, Writer};

/// Functions of LLVM IR. Its text is a module.
#[derive(Clone, Debug, Default)]
pub struct IrProgram {
    variables: String,
    functions: String,
    /// The lines that several programs in one module share.
    declarations: BTreeSet<String>,
}

impl IrProgram {
    pub(in crate::fuzz) fn new(name: &str, target: Target, dialect: Dialect, setting: u64, steps: &[u64]) -> Self {
        let dice = Dice::new(setting);
        let kind = dice.weighted(&[(Kind::Function, 5), (Kind::Kernel, 4)]);
        let mut writer = Writer::new(name, kind, target, dialect, dice);
        for &seed in steps {
            writer.dice = Dice::new(seed);
            writer.step();
        }
        writer.finish()
    }

    /// Adds functions with other names.
    pub(in crate::fuzz) fn append(&mut self, other: Self) {
        self.variables += &other.variables;
        self.functions += &other.functions;
        self.declarations.extend(other.declarations);
    }
}

impl fmt::Display for IrProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.variables, self.functions)?;
        self.declarations.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
