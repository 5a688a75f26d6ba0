//! The verdict on one input.

use wavecheck_isa::mir::Function;
use wavecheck_sim::{Fault, Mode, Outcome, Program, RunOptions, Start, Wave};

use super::pairing::{self, Paired, Site};
use super::tolerance::Dispute;

/// The first version's limit on steps, and a larger one for when that leaves no valid trial.
const STEPS: u64 = 50_000;
const PATIENT_STEPS: u64 = 1_000_000;
/// How many times approximate results are moved, at most, in search of an explanation.
const MOST_NUDGES: u64 = 64;

pub(super) struct Version<'a> {
    pub function: &'a Function,
    pub program: Program,
}

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub first: &'a Version<'a>,
    pub second: &'a Version<'a>,
}

pub(super) enum Judgement {
    /// With the position of the instruction.
    Invalid((Fault, usize)),
    Agree {
        compared: bool,
        exactly: bool,
    },
    Differ(Difference),
}

pub(super) enum Difference {
    /// Only the second version faults, at this instruction.
    Fault(Fault, usize),
    /// The versions do not observe the same things. With the position in the first of one that the second lacks.
    Events(String, Option<usize>),
    /// Never empty.
    Values(Vec<Dispute>),
}

fn options(max_steps: u64) -> RunOptions {
    let mut options = RunOptions::default();
    options.max_steps = max_steps;
    options
}

/// What a run that should take about as long as `first` is allowed.
pub(super) fn after(first: &Outcome) -> RunOptions {
    options(100 * first.steps() + 100_000)
}

impl Judge<'_> {
    pub fn run_first(self, wave: &mut Wave, start: &Start<'_>, patient: bool) -> Outcome {
        wave.run(&self.first.program, start, &options(if patient { PATIENT_STEPS } else { STEPS }))
    }

    pub fn run_second(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome) -> Outcome {
        wave.run(&self.second.program, start, &after(first))
    }

    pub fn audit_first(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome) -> Outcome {
        let mut options = after(first);
        options.mode = Mode::Audited;
        wave.run(&self.first.program, start, &options)
    }

    /// `first` ran to its end.
    pub fn judge(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, second: &Outcome) -> Judgement {
        match self.refines(wave, start, first, second) {
            // A difference counts only if the first version keeps even the promises that are slow to check.
            Judgement::Differ(_) => {
                let audited = self.audit_first(wave, start, first);
                audited.fault().map_or_else(|| self.refines(wave, start, &audited, second), Judgement::Invalid)
            }
            judgement => judgement,
        }
    }

    fn refines(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, second: &Outcome) -> Judgement {
        match second.fault() {
            Some(fault) if fault.0.is_beyond_model() => return Judgement::Invalid(fault),
            Some((fault, position)) => return Judgement::Differ(Difference::Fault(fault, position)),
            None => {}
        }
        let (mut compared, mut disputes) = (false, Vec::new());
        let paired = |paired: &Paired<'_>| {
            compared = compared || paired.compares_anything();
            disputes.extend(Dispute::all_in(paired));
        };
        if let Err(difference) = pairing::visit(first, second, start, paired) {
            return Judgement::Differ(difference);
        }
        let exactly = disputes.is_empty();
        if !exactly {
            self.excuse_approximations(wave, start, first, &mut disputes);
        }
        if disputes.is_empty() {
            Judgement::Agree { compared, exactly }
        } else {
            Judgement::Differ(Difference::Values(disputes))
        }
    }

    /// Reruns both versions with their approximate results at the ends of their error bounds, and drops each dispute
    /// once the ranges of the two sides' values meet. That follows an error through any code, branches included.
    fn excuse_approximations(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, disputes: &mut Vec<Dispute>) {
        let programs = [&self.first.program, &self.second.program];
        if !programs.iter().any(|program| program.is_approximate()) {
            return;
        }
        let widths: Vec<_> = [16, 32, 64]
            .into_iter()
            .filter(|&bits| programs.iter().any(|program| program.float_widths().any(|width| width == bits)))
            .collect();
        let mut options = after(first);
        for pattern in 0..MOST_NUDGES {
            options.nudge = Some(pattern);
            let [first, second] = programs.map(|program| wave.run(program, start, &options));
            if first.fault().is_none() && second.fault().is_none() {
                let sample = |paired: &Paired<'_>| {
                    let site: Site = paired.site;
                    disputes
                        .iter_mut()
                        .filter(|dispute| dispute.site == site)
                        .for_each(|dispute| dispute.sample(paired));
                };
                // A run that observes other things has nothing to add.
                pairing::visit(&first, &second, start, sample).ok();
            }
            // Weighing the samples costs more than taking them.
            if (pattern + 1).is_power_of_two() {
                disputes.retain_mut(|dispute| !dispute.is_excused(&widths));
            }
            if disputes.is_empty() {
                break;
            }
        }
    }
}
