//! What is wrong with a state.

use std::fmt;

/// What is wrong with a state, and where in it.
#[derive(Debug)]
pub struct StateError {
    /// The keys that lead to the place, such as `args[0].buffer`.
    pub(super) path: Option<String>,
    pub(super) problem: Problem,
}

impl fmt::Display for StateError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{path}: {}", self.problem),
            None => self.problem.fmt(f),
        }
    }
}

impl std::error::Error for StateError {}

#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("this is not JSON: {0}")]
    Syntax(String),
    /// A key or a value of the wrong kind, in serde's words.
    #[error("{0}")]
    Shape(String),
    #[error("a state must be an object")]
    NotAnObject,
    #[error("is newer than {latest}, the latest that this wavecheck reads")]
    NewerVersion { latest: u64 },
    #[error("must be an integer or a \"0x\" string")]
    NotANumber,
    #[error("must be an integer; write a float's bits, or a large number, as a \"0x\" string")]
    NotAnInteger,
    #[error("must be \"0x\" and hexadecimal digits, not {0:?}")]
    NotHexadecimal(String),
    #[error("must be hexadecimal bytes: {0}")]
    NotBytes(hex::FromHexError),
    #[error("does not fit in {bits} bits")]
    TooWide { bits: usize },
    #[error("is not a physical register, such as $vgpr0, $sgpr4_sgpr5 or $vcc")]
    NotARegister,
    #[error("is the high half of EXEC; give all of it under the key exec")]
    HighHalfOfExec,
    #[error("is written for wave32, and the function runs in wave64")]
    ForWave32,
    #[error(
        "has {given} values; a scalar register takes one, and a vector register one or as many as the wave has lanes"
    )]
    LaneCount { given: usize },
    #[error("must be from 1 to {largest} along each axis")]
    WorkgroupSize { largest: u32 },
    #[error("must have at most {largest} work-items in all")]
    WorkItems { largest: u32 },
    #[error("needs a workgroup_size that is large enough to have wave {0}")]
    NoSuchWave(u32),
    #[error("needs a {0} too")]
    Needs(&'static str),
    #[error("must reach into the workgroup that workgroup_id names")]
    OutsideGrid,
    #[error("must have from 1 to 1,048,576 workgroups")]
    Workgroups,
    #[error("must be 1, 2 or 3")]
    Dimensions,
    #[error("must have either bytes or a buffer")]
    ArgumentContents,
    #[error("must be the name of one of the buffers")]
    NoSuchBuffer,
}

impl Problem {
    pub fn at(self, path: impl fmt::Display) -> StateError {
        StateError { path: Some(path.to_string()), problem: self }
    }

    pub fn of_state(self) -> StateError {
        StateError { path: None, problem: self }
    }
}
