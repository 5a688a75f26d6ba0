//! Whether one run refines another, with no tolerance and no second look.

use wavecheck_sim::{Breach, EventKind, Fault, Outcome, Promise, Start};

use super::pairing::{self, Paired};
use super::tolerance::Dispute;
use crate::difference::{Exposure, Unpaired, WaveRace};

pub(super) enum Judgement {
    /// With the position of the instruction.
    Invalid((Fault, usize)),
    Agree(Agreement),
    Differ(Discrepancy),
}

/// In the order in which they decide a verdict.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Agreement {
    /// No defined bit was compared.
    Vacuous,
    Exact,
    Inexact,
}

pub(super) enum Discrepancy {
    /// Only the second version faults, at this instruction.
    Fault(Fault, usize),
    /// Only the second version breaks this promise.
    Breach(Breach),
    /// This instruction of the second version loads from an address near which the first touches nothing.
    StrayLoad(u64, usize),
    /// With the position of an instruction of the first version.
    Exposure(Exposure, Option<usize>),
    Race(WaveRace),
    Events(Unpaired),
    /// Never empty.
    Values(Vec<Dispute>),
    /// It shows when the second version's approximate results are off by as much as they may be.
    Strained(Box<Self>),
}

/// `first` ran to its end.
pub(super) fn refines(start: &Start<'_>, first: &Outcome, second: &Outcome) -> Judgement {
    match second.fault() {
        Some(fault) if fault.0.is_beyond_model() || first.is_cut_short() => return Judgement::Invalid(fault),
        Some((fault, position)) => return Judgement::Differ(Discrepancy::Fault(fault, position)),
        None => {}
    }
    let has_effects = first.events().any(|event| matches!(event.kind(), EventKind::Call | EventKind::Trap))
        || first.volatile_accesses().iter().any(|access| access.is_certain);
    let (mut compared, mut disputes) = (has_effects, Vec::new());
    let paired = |paired: &Paired<'_>| {
        compared = compared || paired.compares_anything();
        disputes.extend(Dispute::all_in(paired));
    };
    match pairing::visit(first, second, start, paired) {
        Err(unpaired) => Judgement::Differ(Discrepancy::Events(unpaired)),
        Ok(()) if !disputes.is_empty() => Judgement::Differ(Discrepancy::Values(disputes)),
        Ok(()) => Judgement::Agree(if compared { Agreement::Exact } else { Agreement::Vacuous }),
    }
}

/// A promise that binds the second run, and that the first did not break as well.
pub(super) fn new_breach(first: &Outcome, second: &Outcome) -> Option<Breach> {
    let is_old = |new: &Breach| {
        first.breaches().iter().any(|old| match (old.promise, new.promise) {
            // A pass may rename the register.
            (Promise::InactiveLanes(_), Promise::InactiveLanes(_)) => true,
            (Promise::CalleeSaved(unit), Promise::InactiveLanes(_)) => unit.file().is_vector(),
            (old, new) => old == new,
        })
    };
    second.breaches().iter().find(|new| new.is_binding && !is_old(new) && !first.is_cut_short()).copied()
}
