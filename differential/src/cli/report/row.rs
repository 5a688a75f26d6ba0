//! The result for one function and pass.

use std::fmt::Display;

use wavecheck::{Comparison, Hindrance, PassFailure, Reason, Verdict};

use super::record::Record;
use super::reproducer::Reproducer;
use super::subject::Subject;

pub struct Row {
    pub subject: Subject,
    pub comparison: Comparison,
    pub reproducer: Option<Reproducer>,
}

impl Row {
    pub fn record(&self) -> Record {
        Record::new(&self.subject, &self.comparison, self.reproducer.as_ref().map(Reproducer::seed))
    }
}

impl Subject {
    /// Makes the reproducer only for a mismatch.
    pub fn row(self, comparison: Comparison, reproducer: impl FnOnce() -> Reproducer) -> Row {
        let reproducer = matches!(comparison.verdict, Verdict::Mismatch(_)).then(reproducer);
        Row { subject: self, comparison, reproducer }
    }

    pub fn bare(self, comparison: Comparison) -> Row {
        Row { subject: self, comparison, reproducer: None }
    }

    pub fn failed(self, failure: PassFailure) -> Row {
        self.bare(Hindrance::Pass(failure).into())
    }

    pub fn inconclusive(self, reason: Reason, detail: impl Display) -> Row {
        self.bare(Verdict::Inconclusive(reason, detail.to_string()).into())
    }
}
