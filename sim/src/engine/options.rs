//! How a program is run.

use super::outcome::Outcome;
use crate::machine::simd::InstructionSet;
use crate::micro::Leeway;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Values only. Undefined bits hold junk and are not marked.
    Fast,
    /// Each value has a mask of its undefined bits.
    #[default]
    Tracked,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    pub mode: Mode,
    /// The most instructions to execute.
    pub max_steps: u64,
    /// Keeps to the baseline instruction set, whatever the host has.
    pub portable: bool,
    /// The widest that it may use otherwise.
    #[doc(hidden)]
    pub instruction_set: InstructionSet,
    /// Checks every access as an audited program does, and lists them in a journal.
    #[doc(hidden)]
    pub keeps_journal: bool,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            mode: Mode::Tracked,
            max_steps: 1_000_000,
            portable: false,
            instruction_set: InstructionSet::default(),
            keeps_journal: false,
        }
    }
}

/// Where approximate results go.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Nudge<'a> {
    /// They stay correctly rounded.
    Still,
    /// Pattern 0 picks the upper end throughout, each further even number picks at random, and the odd number after it
    /// moves each result the opposite way.
    Pattern(u64),
    /// To zero, if that is within the bound. A magnitude or a square is least there.
    ToZero,
    /// To a result of another run, if one is within the bound. The number changes which is tried first.
    Toward(&'a Outcome, usize),
    /// Only the results with this kind of leeway move, all one way, and no further than their bounds surely allow.
    #[doc(hidden)]
    Strain { leeway: Leeway, upward: bool },
}
