//! How a command ends.

use std::process::ExitCode;

/// How the program ends. Of several outcomes, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Success,
    Inconclusive,
    BadInput,
    Mismatch,
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(match status {
            Status::Success => 0,
            Status::Mismatch => 1,
            Status::BadInput => 2,
            Status::Inconclusive => 3,
        })
    }
}

/// What ends a command early, as a message for the user.
#[derive(Clone, Debug, serde::Deserialize, serde::Serialize)]
pub struct Error(pub String);

impl<Cause: std::error::Error> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self(cause.to_string())
    }
}

impl Error {
    pub fn in_file(path: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}
