//! The verdict on one input. A difference must outlast every excuse, and an agreement may get a second look.

use wavecheck_sim::{Fault, Nudge, Outcome, Start, Wave};

use super::pairing::{self, Paired};
use super::refinement::{Agreement, Discrepancy, Judgement, new_breach, refines};
use super::sharing::exposure;
use super::tolerance::{Dispute, Floats};
use super::version::{Patience, Version, options_after};

/// How many times approximate results are moved, at most, in search of an explanation.
const MOST_NUDGES: u64 = 64;
/// Likewise, where the versions differ in more than values.
const NUDGES_OF_PATHS: u64 = 8;
/// In each round, one nudge is to zero and one toward the other version. The rest follow patterns.
const NUDGES_IN_ROUND: u64 = 16;

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub first: &'a Version<'a>,
    pub second: &'a Version<'a>,
}

impl Judge<'_> {
    pub fn run_first(self, wave: &mut Wave, start: &Start<'_>, patience: Patience) -> Outcome {
        wave.run(&self.first.program, start, &self.first.options(patience))
    }

    pub fn run_second(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome) -> Outcome {
        wave.run(&self.second.program, start, &options_after(first))
    }

    pub fn audit_first(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome) -> Outcome {
        wave.run(self.first.audited(), start, &options_after(first))
    }

    /// `first` ran to its end.
    pub fn judge(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, second: &Outcome) -> Judgement {
        let judgement = match refines(start, first, second) {
            Judgement::Differ(Discrepancy::Values(disputes)) => self.weigh(wave, start, [first, second], disputes),
            Judgement::Differ(Discrepancy::Fault(fault, position))
                if self.is_first_to_blame(first, fault, position) || retries_on_undefined_bits(first, fault) =>
            {
                Judgement::Invalid((fault, position))
            }
            Judgement::Differ(_) if self.takes_other_paths(wave, start, first) => Judgement::Agree(Agreement::Inexact),
            Judgement::Differ(_) => self.refines_audited(wave, start, first, second),
            judgement => judgement,
        };
        let Judgement::Agree(agreement) = judgement else { return judgement };
        let lapse =
            new_breach(first, second).map(Discrepancy::Breach).or_else(|| self.stray_load(wave, start, first, second));
        let exposed = || exposure([self.first, self.second], [first, second], start);
        let lapse = lapse.or_else(|| exposed().map(|(exposure, position)| Discrepancy::Exposure(exposure, position)));
        match lapse {
            Some(lapse) if !self.takes_other_paths(wave, start, first) => {
                self.unless_invalid(wave, start, first, lapse)
            }
            _ => Judgement::Agree(agreement),
        }
    }

    /// As [`refines`], with an audited run of the first version in the place of `first`.
    fn refines_audited(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, second: &Outcome) -> Judgement {
        let audited = self.audit_first(wave, start, first);
        audited.fault().map_or_else(|| refines(start, &audited, second), Judgement::Invalid)
    }

    /// A difference counts only if the first version keeps even the promises that are slow to check.
    pub fn unless_invalid(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, found: Discrepancy) -> Judgement {
        self.audit_first(wave, start, first).fault().map_or(Judgement::Differ(found), Judgement::Invalid)
    }

    /// A dereferenceable address is promised to be aligned even where the first version does not load from it.
    fn is_first_to_blame(self, first: &Outcome, fault: Fault, position: usize) -> bool {
        let Some(load) = self.second.function.instructions().nth(position) else { return false };
        let has_kept_the_promise = || {
            let mut instructions = self.first.function.instructions().enumerate();
            instructions.any(|(position, own)| own.memory == load.memory && first.ran(&self.first.program, position))
        };
        fault == Fault::Misaligned
            && load.memory.iter().any(|operand| operand.dereferenceable)
            && !has_kept_the_promise()
    }

    /// Disputed values count if no approximation excuses them, and an audited run has them too.
    fn weigh(
        self,
        wave: &mut Wave,
        start: &Start<'_>,
        [first, second]: [&Outcome; 2],
        mut disputes: Vec<Dispute>,
    ) -> Judgement {
        let inexact = Judgement::Agree(Agreement::Inexact);
        self.excuse_approximations(wave, start, [first, second], &mut disputes);
        if disputes.is_empty() {
            return inexact;
        }
        match self.refines_audited(wave, start, first, second) {
            Judgement::Differ(Discrepancy::Values(confirmed)) => match Dispute::in_both(confirmed, &disputes) {
                both if !both.is_empty() => Judgement::Differ(Discrepancy::Values(both)),
                _ if self.first.program.is_approximate() => inexact,
                _ => Judgement::Agree(Agreement::Exact),
            },
            // The plain run has matched every event, so this is a choice that the audit makes otherwise.
            Judgement::Differ(_) => Judgement::Agree(Agreement::Vacuous),
            judgement => judgement,
        }
    }

    /// A load may be widened or hoisted, as long as it cannot fault where the first version would not.
    fn stray_load(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, second: &Outcome) -> Option<Discrepancy> {
        let beyond = second.mappings_beyond(first);
        if beyond.is_empty() || first.is_cut_short() {
            return None;
        }
        let audited = wave.run(self.second.audited(), start, &options_after(first));
        let (address, position) = beyond.into_iter().filter_map(|mapping| audited.load_that_needs(mapping)).min()?;
        Some(Discrepancy::StrayLoad(address, position))
    }

    /// Whether the first version's own leeway can change what it does, and not only what it computes.
    fn takes_other_paths(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome) -> bool {
        let mut strays = |pattern| {
            let nudged = wave.run_nudged(&self.first.program, start, &options_after(first), Nudge::Pattern(pattern));
            nudged.fault().is_some()
                || pairing::visit(first, &nudged, start, |_| {}).is_err()
                || !nudged.mappings_beyond(first).is_empty()
        };
        self.first.program.is_approximate() && (0..NUDGES_OF_PATHS).any(&mut strays)
    }

    /// Reruns both versions with their approximate results moved within their error bounds, and drops each dispute
    /// once the ranges of the two sides' values meet. That follows an error through any code, branches included.
    fn excuse_approximations(
        self,
        wave: &mut Wave,
        start: &Start<'_>,
        plain: [&Outcome; 2],
        disputes: &mut Vec<Dispute>,
    ) {
        if !self.first.program.is_approximate() {
            return;
        }
        let programs = [&self.first.program, &self.second.program];
        let floats = Floats::of(programs);
        for number in 0..MOST_NUDGES {
            let [first, second] = [0, 1].map(|side| {
                let nudge = match number % NUDGES_IN_ROUND {
                    12 => Nudge::ToZero,
                    13 => Nudge::Toward(plain[1 - side], (number / NUDGES_IN_ROUND) as usize),
                    _ => Nudge::Pattern(number),
                };
                wave.run_nudged(programs[side], start, &options_after(plain[0]), nudge)
            });
            if first.fault().is_none() {
                let sample = |paired: &Paired<'_>| disputes.iter_mut().for_each(|dispute| dispute.sample(paired));
                // A run that observes other things has nothing to add.
                pairing::visit(&first, if second.fault().is_none() { &second } else { plain[1] }, start, sample).ok();
            }
            // Weighing the samples costs more than taking them.
            if (number + 1).is_power_of_two() {
                disputes.retain_mut(|dispute| !dispute.is_excused(&floats));
            }
            if disputes.is_empty() {
                break;
            }
        }
    }
}

/// A loop of compare-and-swap may stand in for an atomic, and branches on whatever it reads or wrote.
fn retries_on_undefined_bits(first: &Outcome, fault: Fault) -> bool {
    matches!(fault, Fault::UndefinedBranch | Fault::UndefinedExec) && first.updated_undefined_bits()
}
