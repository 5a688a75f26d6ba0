//! What a comparison concludes.

use wavecheck_isa::mir::SourceLine;

use crate::caveat::Caveat;
use crate::difference::{Difference, RegisterDifference};
use crate::element::Element;
use crate::hindrance::{Hindrance, Reason};
use crate::state::State;

/// The result of comparing two versions of one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    pub verdict: Verdict,
    pub trials: u32,
    /// The trials in which the first version kept its promises.
    pub valid_trials: u32,
    /// The changed instructions that no valid trial executed.
    pub never_ran: Vec<Change>,
    /// What the verdict does not cover.
    pub caveats: Vec<Caveat>,
    /// The facts of which an inconclusive verdict has the text.
    pub hindrance: Option<Hindrance>,
}

impl Comparison {
    pub(crate) fn is_mismatch(&self) -> bool {
        matches!(self.verdict, Verdict::Mismatch(_))
    }

    /// Whether trials were run, and showed no difference that counts.
    pub(crate) fn agrees(&self) -> bool {
        matches!(self.verdict, Verdict::Preserved | Verdict::Inexact)
    }
}

impl From<Verdict> for Comparison {
    fn from(verdict: Verdict) -> Self {
        Self { verdict, trials: 0, valid_trials: 0, never_ran: Vec::new(), caveats: Vec::new(), hindrance: None }
    }
}

impl From<Hindrance> for Comparison {
    fn from(hindrance: Hindrance) -> Self {
        let verdict = Verdict::Inconclusive(hindrance.reason(), hindrance.to_string());
        Self { hindrance: Some(hindrance), ..verdict.into() }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// Valid trials compared at least one defined result, and all agreed.
    Preserved,
    /// The versions differ only within the stated error of approximate operations.
    Inexact,
    Mismatch(Box<Counterexample>),
    /// The pass left the function as it was.
    Unchanged,
    /// Nothing is known. The text says more, such as which opcode is unsupported.
    Inconclusive(Reason, String),
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Preserved => "preserved",
            Self::Inexact => "inexact",
            Self::Mismatch(_) => "mismatch",
            Self::Unchanged => "unchanged",
            Self::Inconclusive(..) => "inconclusive",
        }
    }
}

/// An input on which the second version does not refine the first.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counterexample {
    /// The trial that found it, from 1. A missing wait takes none, and has 0.
    pub trial: u32,
    /// The shrunk input, which replays the mismatch.
    pub input: State,
    /// The input in a line, such as `exec = all, $vgpr1 = 0x01000005, the rest 0`.
    pub input_summary: String,
    pub difference: Difference,
    /// That as text, such as `$vgpr0, lane 0: 0x00000005 before, 0x01000005 after; 4 of 64 lanes differ`.
    pub summary: String,
    /// How each lane fared, when the difference is in a vector register.
    pub lanes: Option<Vec<LaneResult>>,
    pub changes: Vec<Change>,
    /// The position of the store, return or other instruction of the first version that exposed the difference.
    pub exposed_at: Option<usize>,
    /// That instruction as text.
    pub exposed_by: Option<String>,
    pub first_difference: Option<FirstDifference>,
    /// The disputed facts about the hardware that the changed instructions depend on.
    pub assumptions: Vec<&'static str>,
    /// The difference, if it is in what a kernel's argument points to.
    pub element: Option<Element>,
    /// That of the first difference, or else of the instruction that exposed it or of a changed one.
    pub source_line: Option<SourceLine>,
    pub lane_trace: Option<LaneTrace>,
}

/// How one lane comes to the difference.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LaneTrace {
    pub lane: usize,
    /// In each version, the last instructions that lead to the first difference, or else to where it shows.
    pub steps: [Vec<Traced>; 2],
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Traced {
    pub instruction: String,
    /// The dwords of its first result, the lowest first. `None` is undefined.
    pub result: Vec<Option<u32>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaneResult {
    Differs,
    Agrees,
    Inactive,
    Undefined,
}

/// The earliest value that the two versions compute differently.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FirstDifference {
    pub value: RegisterDifference,
    /// The position of its defining instruction in each version.
    pub positions: [usize; 2],
    /// The value as text, such as `%4, lane 0: 0x00000005 before, 0x01000005 after`.
    pub summary: String,
    /// Its defining instruction in the first version.
    pub before: String,
    /// Its defining instruction in the second.
    pub after: String,
}

/// The text of an instruction that only one version has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Removed(String),
    Added(String),
}
