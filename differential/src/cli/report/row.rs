//! The result for one function and pass.

use std::fmt::Display;
use std::path::PathBuf;

use wavecheck::{Comparison, Hindrance, PassFailure, Reason, Verdict};

use super::reproducer::Reproducer;

/// What a result is about.
#[derive(Clone, Debug)]
pub struct Subject {
    pub file: PathBuf,
    /// Of the RUN line.
    pub line: Option<usize>,
    pub function: String,
    pub pass: Option<String>,
    pub mcpu: String,
}

impl Subject {
    /// Makes the reproducer only for a mismatch.
    pub fn row(self, comparison: Comparison, reproducer: impl FnOnce() -> Reproducer) -> Row {
        let reproducer = matches!(comparison.verdict, Verdict::Mismatch(_)).then(reproducer);
        Row { subject: self, comparison, reproducer }
    }

    pub fn failed(self, failure: PassFailure) -> Row {
        Row { subject: self, comparison: Hindrance::Pass(failure).into(), reproducer: None }
    }

    pub fn inconclusive(self, reason: Reason, detail: impl Display) -> Row {
        Row { subject: self, comparison: Verdict::Inconclusive(reason, detail.to_string()).into(), reproducer: None }
    }
}

pub struct Row {
    pub subject: Subject,
    pub comparison: Comparison,
    pub reproducer: Option<Reproducer>,
}
