//! Why a comparison is inconclusive.

use std::fmt;

use wavecheck_sim::{Fault, Refusal, UnknownFunction};

use crate::failure::PassFailure;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    Unsupported,
    UnsupportedTarget,
    NothingObserved,
    NoValidInput,
    PassFailed,
    InvalidMir,
    NotReached,
}

impl Reason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unsupported => "unsupported",
            Self::UnsupportedTarget => "unsupported-target",
            Self::NothingObserved => "nothing-observed",
            Self::NoValidInput => "no-valid-input",
            Self::PassFailed => "pass-failed",
            Self::InvalidMir => "invalid-mir",
            Self::NotReached => "not-reached",
        }
    }
}

/// The facts behind an inconclusive verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hindrance {
    /// One of the versions cannot be run.
    Code(Refusal),
    /// The code sets bits of MODE that are not modelled.
    Mode,
    /// No trial was valid. This was the commonest fault.
    #[non_exhaustive]
    Fault {
        fault: Fault,
        /// The position and the opcode of the first version's instruction, if one is to blame.
        at: Option<(usize, String)>,
    },
    NothingObserved,
    /// The pass does nothing to a function whose results are all used.
    OnlyUnusedResults,
    Pass(PassFailure),
    /// llc printed a function that cannot be read, with the reader's message.
    UnreadableOutput(String),
    /// The output of the pass before this one cannot be read.
    UnreadableInput,
    /// llc failed on another function before it got to this one.
    AnotherFunctionFailed,
    /// The versions agree, but no valid trial ran an instruction in which they differ.
    ChangesNeverRan,
    /// Only the second version has this, so nothing says what it stands for.
    NewUnknown(UnknownFunction),
    #[doc(hidden)]
    Ir(wavecheck_isa::ir::Untranslatable),
    /// This is not known of the calling convention, so IR and machine code cannot be given the same input.
    Convention(&'static str),
    /// A pass has merged variables in LDS, and where it put each is not known.
    MergedLds,
    /// Lanes add up their operands before one atomic, and that rounds in another way.
    CombinedFloatAtomics,
    OversizedWorkgroup,
    /// The last machine code differs from the IR, and no one pass is seen to change what it does.
    NoGuiltyPass,
}

impl Hindrance {
    pub fn reason(&self) -> Reason {
        match self {
            Self::Code(refusal) if refusal.is_invalid() => Reason::InvalidMir,
            Self::Code(_)
            | Self::Mode
            | Self::NewUnknown(_)
            | Self::Ir(_)
            | Self::Convention(_)
            | Self::MergedLds
            | Self::NoGuiltyPass
            | Self::CombinedFloatAtomics => Reason::Unsupported,
            Self::ChangesNeverRan => Reason::NotReached,
            Self::Fault { .. } | Self::OversizedWorkgroup => Reason::NoValidInput,
            Self::NothingObserved | Self::OnlyUnusedResults => Reason::NothingObserved,
            Self::Pass(_) | Self::AnotherFunctionFailed => Reason::PassFailed,
            Self::UnreadableOutput(_) | Self::UnreadableInput => Reason::InvalidMir,
        }
    }
}

impl fmt::Display for Hindrance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Code(refusal) => refusal.fmt(f),
            Self::Mode => write!(f, "S_SETREG that {}", Fault::UnsupportedMode),
            Self::Fault { fault, at: None } => write!(f, "the code {fault}"),
            Self::Fault { fault, at: Some((_, opcode)) } => write!(f, "the code {fault}, at {opcode}"),
            Self::NothingObserved => f.write_str("no defined result leaves the function"),
            Self::OnlyUnusedResults => f.write_str("the pass acts only where results are left unused"),
            Self::Pass(failure) => failure.fmt(f),
            Self::UnreadableOutput(message) => write!(f, "cannot read the pass's output: {message}"),
            Self::UnreadableInput => f.write_str("cannot read the pass's input"),
            Self::Ir(why) if why.is_malformed() => write!(f, "IR that cannot be read: {why}"),
            Self::Ir(why) => why.fmt(f),
            Self::Convention(what) => f.write_str(what),
            Self::OversizedWorkgroup => f.write_str("it requires a larger workgroup than the hardware has"),
            Self::MergedLds => f.write_str("variables in LDS whose new addresses are not known"),
            Self::CombinedFloatAtomics => {
                f.write_str("float atomics that lanes sum first, which rounds in another way")
            }
            Self::NoGuiltyPass => f.write_str("the two ends of the compilation differ, and no one pass is seen to"),
            Self::AnotherFunctionFailed => f.write_str("llc failed on another function first"),
            Self::ChangesNeverRan => f.write_str("no valid trial ran a changed instruction"),
            Self::NewUnknown(function) => {
                write!(f, "{function}, which is not modelled and is new in the second version")
            }
        }
    }
}
