//! What a function owes to its caller, besides its results.

use wavecheck_isa::Unit;

/// Its text completes "the function does not ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Promise {
    #[error("restore EXEC")]
    Exec,
    #[error("restore the stack pointer")]
    StackPointer,
    #[error("restore {0}, which its caller keeps across calls")]
    CalleeSaved(Unit),
    #[error("restore the inactive lanes of {0}")]
    InactiveLanes(Unit),
    #[error("keep its stores within the size of its frame")]
    FrameSize,
}

/// A broken promise. Unlike a fault, it leaves the run valid: much code that people write by hand breaks one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Breach {
    pub promise: Promise,
    /// Whether code at this stage has made the promise yet.
    pub is_binding: bool,
    /// That of the return.
    pub position: Option<usize>,
}
