//! How much of a campaign's work tested anything.

use std::fmt;

use super::campaign::Outcome;
use super::hunt::Haul;
use crate::verdict::Verdict;

/// Counts of cases. Each of `valid`, `changed` and `decided` is part of the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    pub cases: u64,
    /// They passed the verifier, and reached the stage of the pass.
    pub valid: u64,
    pub changed: u64,
    /// They were preserved, inexact or a mismatch.
    pub decided: u64,
    pub mismatches: u64,
    /// The mismatches with a new cause.
    pub findings: u64,
    /// The pass crashed or hung.
    pub crashes: u64,
}

impl Statistics {
    #[doc(hidden)]
    pub fn add_haul(&mut self, haul: &Haul) {
        let is_compiled = matches!(haul, Haul::Checked(_) | Haul::Mismatch { .. });
        let is_open =
            matches!(haul, Haul::Checked(comparison) if matches!(comparison.verdict, Verdict::Inconclusive(..)));
        self.cases += 1;
        self.valid += u64::from(!matches!(haul, Haul::Invalid(_)));
        self.changed += u64::from(is_compiled);
        self.decided += u64::from(is_compiled && !is_open);
        self.mismatches += u64::from(matches!(haul, Haul::Mismatch { .. }));
        self.findings += u64::from(matches!(haul, Haul::Mismatch { finding: Some(_), .. }));
        self.crashes += u64::from(matches!(haul, Haul::Failed { .. }));
    }

    pub fn add(&mut self, outcome: &Outcome) {
        let (changed, decided) = match outcome {
            Outcome::Checked(comparison) => match comparison.verdict {
                Verdict::Unchanged => (false, false),
                Verdict::Inconclusive(..) => (true, false),
                _ => (true, true),
            },
            Outcome::Found(..) | Outcome::FoundAgain(..) => (true, true),
            Outcome::Invalid(_) | Outcome::Refused(_) | Outcome::Crashed(..) => (false, false),
        };
        self.cases += 1;
        self.valid += u64::from(!matches!(outcome, Outcome::Invalid(_)));
        self.changed += u64::from(changed);
        self.decided += u64::from(decided);
        self.mismatches += u64::from(matches!(outcome, Outcome::Found(..) | Outcome::FoundAgain(..)));
        self.findings += u64::from(matches!(outcome, Outcome::Found(..)));
        self.crashes += u64::from(matches!(outcome, Outcome::Crashed(..)));
    }
}

/// The shares are of all cases.
impl fmt::Display for Statistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cases, mismatches, findings, crashes, .. } = self;
        let [valid, changed, decided] =
            [self.valid, self.changed, self.decided].map(|count| 100.0 * count as f64 / self.cases.max(1) as f64);
        write!(f, "{cases} cases: {valid:.1}% valid, {changed:.1}% changed, {decided:.1}% decided; ")?;
        write!(f, "mismatches {mismatches}, findings {findings}, crashes {crashes}")
    }
}
