//! The verdict on one input.

use std::cell::OnceCell;

use wavecheck_isa::mir::Function;
use wavecheck_sim::{Environment, Fault, Instrumentation, Nudge, Outcome, Program, Refusal, RunOptions, Start, Wave};

use super::pairing::{self, Paired, Unpaired};
use super::tolerance::Dispute;

/// How many more steps than it has instructions the first version may take.
const STEPS: u64 = 50_000;
const PATIENT_STEPS: u64 = 1_000_000;
/// How many times approximate results are moved, at most, in search of an explanation.
const MOST_NUDGES: u64 = 64;

pub(super) struct Version<'a> {
    pub function: &'a Function,
    pub program: Program,
    instructions: u64,
    environment: &'a Environment<'a>,
    /// Lowered when a difference first needs it.
    audited: OnceCell<Option<Program>>,
}

impl<'a> Version<'a> {
    pub fn new(function: &'a Function, environment: &'a Environment<'a>) -> Result<Self, Refusal> {
        let program = Program::new(function, environment, Instrumentation::None)?;
        let instructions = function.instructions().count() as u64;
        Ok(Self { function, program, instructions, environment, audited: OnceCell::new() })
    }

    /// The checks can take a function past the limit on size, and then there are none.
    fn audited(&self) -> &Program {
        let audited = self.audited.get_or_init(|| Program::lower_audited(self.function, self.environment).ok());
        audited.as_ref().unwrap_or(&self.program)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Judge<'a> {
    pub first: &'a Version<'a>,
    pub second: &'a Version<'a>,
}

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

/// How long the first version may run.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    Usual,
    /// For when that leaves no valid trial.
    Long,
}

pub(super) enum Discrepancy {
    /// Only the second version faults, at this instruction.
    Fault(Fault, usize),
    Events(Unpaired),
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
    pub fn run_first(self, wave: &mut Wave, start: &Start<'_>, patience: Patience) -> Outcome {
        let spare = match patience {
            Patience::Usual => STEPS,
            Patience::Long => PATIENT_STEPS,
        };
        wave.run(&self.first.program, start, &options(self.first.instructions + spare))
    }

    pub fn run_second(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome) -> Outcome {
        wave.run(&self.second.program, start, &after(first))
    }

    pub fn audit_first(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome) -> Outcome {
        wave.run(self.first.audited(), start, &after(first))
    }

    /// `first` ran to its end.
    pub fn judge(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, second: &Outcome) -> Judgement {
        let inexact = Judgement::Agree(Agreement::Inexact);
        let unexcused = match refines(start, first, second) {
            Judgement::Differ(Discrepancy::Values(mut disputes)) => {
                self.excuse_approximations(wave, start, [first, second], &mut disputes);
                if disputes.is_empty() {
                    return inexact;
                }
                Some(disputes)
            }
            Judgement::Differ(_) => None,
            judgement => return judgement,
        };
        // A difference counts only if the first version keeps even the promises that are slow to check.
        let audited = self.audit_first(wave, start, first);
        match (audited.fault().map_or_else(|| refines(start, &audited, second), Judgement::Invalid), unexcused) {
            (Judgement::Differ(Discrepancy::Values(confirmed)), Some(unexcused)) => {
                let both = Dispute::in_both(confirmed, &unexcused);
                if both.is_empty() { inexact } else { Judgement::Differ(Discrepancy::Values(both)) }
            }
            (judgement, _) => judgement,
        }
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
        let programs = [&self.first.program, &self.second.program];
        if !programs.iter().any(|program| program.is_approximate()) {
            return;
        }
        let widths: Vec<_> = [16, 32, 64]
            .into_iter()
            .filter(|&bits| programs.iter().any(|program| program.float_widths().any(|width| width == bits)))
            .collect();
        for number in 0..MOST_NUDGES {
            let [first, second] = [0, 1].map(|side| {
                let nudge = match number % 16 {
                    12 => Nudge::ToZero,
                    13 => Nudge::Toward(plain[1 - side], number as usize / 16),
                    _ => Nudge::Pattern(number),
                };
                wave.run_nudged(programs[side], start, &after(plain[0]), nudge)
            });
            if first.fault().is_none() && second.fault().is_none() {
                let sample = |paired: &Paired<'_>| {
                    let here = disputes.iter_mut().filter(|dispute| dispute.site == paired.site);
                    here.for_each(|dispute| dispute.sample(paired));
                };
                // A run that observes other things has nothing to add.
                pairing::visit(&first, &second, start, sample).ok();
            }
            // Weighing the samples costs more than taking them.
            if (number + 1).is_power_of_two() {
                disputes.retain_mut(|dispute| !dispute.is_excused(&widths));
            }
            if disputes.is_empty() {
                break;
            }
        }
    }
}

/// With no tolerance for approximate results.
fn refines(start: &Start<'_>, first: &Outcome, second: &Outcome) -> Judgement {
    match second.fault() {
        Some(fault) if fault.0.is_beyond_model() => return Judgement::Invalid(fault),
        Some((fault, position)) => return Judgement::Differ(Discrepancy::Fault(fault, position)),
        None => {}
    }
    let (mut compared, mut disputes) = (false, Vec::new());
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
