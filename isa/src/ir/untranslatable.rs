//! Why a function of LLVM IR cannot be run.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    /// With what was expected.
    #[error("expected {0}")]
    Malformed(&'static str),
    #[error("nothing defines %{0} before this")]
    Undefined(String),
    #[error("{0}")]
    Unsupported(String),
}

pub(super) type Read<T> = Result<T, Cause>;

pub(super) fn unsupported<T>(what: impl Into<String>) -> Read<T> {
    Err(Cause::Unsupported(what.into()))
}

pub(super) fn expect<T>(found: Option<T>, what: &'static str) -> Read<T> {
    found.ok_or(Cause::Malformed(what))
}

pub(super) fn ensure(holds: bool, what: &'static str) -> Read<()> {
    if holds { Ok(()) } else { Err(Cause::Malformed(what)) }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Untranslatable {
    pub(super) cause: Cause,
    /// Where the instruction starts in its module, counting from 1.
    pub line: usize,
    pub column: usize,
}

impl Untranslatable {
    /// Otherwise it is valid, and not modelled.
    pub fn is_malformed(&self) -> bool {
        !matches!(self.cause, Cause::Unsupported(_))
    }
}
