//! Telling what is new in a function's results from what it had before.

use serde::{Deserialize, Serialize};

use super::event::ResultsKind;
use super::record::{News, Record, VerdictName};

/// A mismatch or an inconclusive result. Whatever has none was in order.
#[derive(Clone, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Flaw {
    pub pass: Option<String>,
    pub verdict: VerdictName,
    pub obstacle: Option<String>,
}

impl Flaw {
    pub fn of(record: &Record) -> Option<Self> {
        let flaw = || Self {
            pass: record.argument().map(str::to_owned),
            verdict: record.verdict,
            obstacle: record.obstacle.clone(),
        };
        record.verdict.is_bad().then(flaw)
    }

    fn is_in_pass_of(&self, record: &Record) -> bool {
        self.pass.as_deref() == record.argument()
    }

    /// What stands in the way of one pass does so too for a pass that now changes the function.
    fn covers(&self, record: &Record) -> bool {
        self.verdict == record.verdict
            && (self.is_in_pass_of(record) || self.obstacle.is_some() && self.obstacle == record.obstacle)
    }
}

/// Gives each record its news.
pub fn compare(records: &mut Vec<Record>, kind: ResultsKind, earlier: &[Flaw]) {
    for record in records.iter_mut() {
        record.news = match record.verdict {
            _ if earlier.iter().any(|flaw| flaw.covers(record)) => Some(News::Known),
            VerdictName::Mismatch => Some(News::BecameWrong),
            VerdictName::Inconclusive => Some(News::NoLongerDecided),
            _ => None,
        };
    }
    let mut mismatches: Vec<_> = earlier.iter().filter(|flaw| flaw.verdict == VerdictName::Mismatch).collect();
    mismatches.dedup();
    for flaw in mismatches {
        if records.iter().any(|record| flaw.is_in_pass_of(record) && record.verdict.is_bad()) {
            continue;
        }
        let is_whole =
            kind == ResultsKind::Pipeline && records.iter().all(|record| record.news != Some(News::NoLongerDecided));
        match records.iter_mut().filter(|record| flaw.is_in_pass_of(record)).min_by_key(|record| record.verdict) {
            Some(record) => record.news = Some(News::BecameRight),
            // A pass on IR has a result only where it changes something.
            None if is_whole => records.extend(records.first().map(|peer| left_alone(peer, flaw))),
            None => {}
        }
    }
}

fn left_alone(peer: &Record, flaw: &Flaw) -> Record {
    Record {
        pass: flaw.pass.clone(),
        verdict: VerdictName::Unchanged,
        news: Some(News::BecameRight),
        reason: None,
        detail: None,
        obstacle: None,
        trials: 0,
        valid_trials: 0,
        never_ran: Vec::new(),
        caveats: Vec::new(),
        counterexample: None,
        ..peer.clone()
    }
}
