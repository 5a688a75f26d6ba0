//! Whether two versions of a function agree.
//!
//! Each trial runs both on one generated input. The second must refine the first: wherever the first is defined, the
//! second has the same bits. Undefined bits hold junk, so a result that became undefined shows as a different value.

mod explain;
mod generate;
mod judge;
mod pairing;
mod shrink;
mod tolerance;
mod values;
mod workgroup;

use std::collections::BTreeMap;

use generate::Generator;
use judge::{Judge, Judgement, Version};
pub(crate) use tolerance::is_known;
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{Flags, Function};
use wavecheck_isa::{Dialect, Target};
use wavecheck_sim::{Context, Environment, Fault, Launch, LowerError, Outcome, Start, Wave};

use crate::changes::{Alignment, Changed};
use crate::{Comparison, Reason, State, Verdict};

/// By default there are at least this many trials, and more while they are cheap or few were valid.
const FEWEST_TRIALS: u32 = 20;
const MOST_TRIALS: u32 = 256;
const ENOUGH_VALID_TRIALS: u32 = 8;
/// In units of [`Outcome::cost`], for each version.
const BUDGET: u64 = 50_000;
/// What a trial costs besides its runs.
const TRIAL_COST: u64 = 100;

/// Compares versions of functions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checker {
    pub target: Target,
    pub dialect: Option<Dialect>,
    /// All inputs follow from this.
    pub seed: u64,
    /// `None` runs from 20 to 256 trials: more for a small function.
    pub trials: Option<u32>,
    /// Fixes all or part of every input.
    pub input: Option<State>,
    /// Fast-math flags that llc's options give to every float instruction.
    pub assumed_flags: Flags,
    /// The code was compiled with `+enable-flat-scratch`.
    pub flat_scratch: bool,
}

impl Checker {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            dialect: None,
            seed: 1,
            trials: None,
            input: None,
            assumed_flags: Flags::empty(),
            flat_scratch: false,
        }
    }

    /// Runs both versions even if they are the same, and so never answers [`Verdict::Unchanged`].
    /// `callees` are the functions that calls may reach.
    pub fn compare(&self, before: &Function, after: &Function, ir: &IrModule, callees: &[Function]) -> Comparison {
        self.compare_chain(&[before, after], ir, callees).swap_remove(0)
    }

    /// Compares each version with the next. Each is lowered once, and run once a trial.
    pub fn compare_chain(&self, functions: &[&Function], ir: &IrModule, callees: &[Function]) -> Vec<Comparison> {
        let environment = Environment::new(self.context(ir, callees), functions);
        let versions: Vec<_> = functions.iter().map(|function| Version::new(function, &environment)).collect();
        let mut links: Vec<_> = versions.windows(2).map(|pair| Link::new(&pair[0], &pair[1])).collect();
        let runnable: Vec<_> = versions.iter().flatten().collect();
        let generator = Generator::new(&environment, &runnable, self.seed);

        let (mut wave, mut cost, mut previous) = (Wave::default(), 0, None);
        for trial in 1.. {
            let open = || links.iter().flatten().filter(|link| link.mismatch.is_none());
            let scarce = open().any(|link| link.valid_trials < ENOUGH_VALID_TRIALS || !link.compared);
            let budget = BUDGET * runnable.len() as u64 * if scarce { 8 } else { 1 };
            let wanted = self
                .trials
                .map_or(trial <= FEWEST_TRIALS || trial <= MOST_TRIALS && cost < budget, |trials| trial <= trials);
            if !wanted || open().next().is_none() {
                break;
            }
            let mut launch = generator.launch(trial);
            if let Some(input) = &self.input {
                input.apply(&mut launch);
                // A state that fixes everything makes one trial.
                if previous.replace(launch.clone()).is_some_and(|previous| previous == launch) {
                    break;
                }
            }
            let patient = self.input.is_some() || trial % 8 == 0 && open().all(|link| link.valid_trials == 0);
            cost += run_trial(&mut links, &mut wave, &environment.start(&launch), &launch, (trial, patient));
        }
        let conclude = |link: Result<Link<'_>, Comparison>| {
            link.map_or_else(|refusal| refusal, |link| link.conclude(self, &environment, &mut wave))
        };
        links.into_iter().map(conclude).collect()
    }

    pub(crate) fn context<'a>(&self, ir: &'a IrModule, callees: &'a [Function]) -> Context<'a> {
        let mut context = Context::new(self.target, ir);
        (context.dialect, context.callees) = (self.dialect, callees);
        (context.assumed_flags, context.flat_scratch) = (self.assumed_flags, self.flat_scratch);
        context
    }
}

/// Runs one input along the chain, handing each outcome on to the next link. Gives the cost.
fn run_trial(
    links: &mut [Result<Link<'_>, Comparison>],
    wave: &mut Wave,
    start: &Start<'_>,
    launch: &Launch,
    (trial, patient): (u32, bool),
) -> u64 {
    let (mut handed_on, mut cost): (Option<Outcome>, u64) = (None, 0);
    for link in links {
        let Some(link) = link.as_mut().ok().filter(|link| link.mismatch.is_none()) else {
            handed_on = None;
            continue;
        };
        let mut counted = |outcome: Outcome| {
            cost += outcome.cost() + TRIAL_COST;
            outcome
        };
        let first = handed_on.take().unwrap_or_else(|| counted(link.judge.run_first(wave, start, patient)));
        link.trials += 1;
        if let Some(fault) = first.fault() {
            *link.faults.entry(fault).or_default() += 1;
            // An input that loops for too long does so in every version.
            handed_on = (fault.0 == Fault::StepLimit).then_some(first);
            continue;
        }
        let second = counted(link.judge.run_second(wave, start, &first));
        match link.judge.judge(wave, start, &first, &second) {
            Judgement::Invalid(fault) => *link.faults.entry(fault).or_default() += 1,
            Judgement::Agree { compared, exactly } => {
                link.note_valid(&first, &second);
                (link.compared, link.inexact) = (link.compared || compared, link.inexact || !exactly);
            }
            Judgement::Differ(_) => {
                link.note_valid(&first, &second);
                link.mismatch = Some((trial, launch.clone()));
            }
        }
        handed_on = Some(second);
    }
    cost
}

/// What the trials have shown so far about two neighbouring versions.
struct Link<'a> {
    judge: Judge<'a>,
    alignment: Alignment,
    /// The changed instructions that no valid trial has run.
    not_run: Changed,
    trials: u32,
    valid_trials: u32,
    compared: bool,
    inexact: bool,
    /// Why trials were invalid, with the instruction's position.
    faults: BTreeMap<(Fault, usize), u32>,
    mismatch: Option<(u32, Launch)>,
}

pub(crate) fn refusal(error: &LowerError) -> Verdict {
    let reason = if let LowerError::Invalid(_) = error { Reason::InvalidMir } else { Reason::Unsupported };
    Verdict::Inconclusive(reason, error.to_string())
}

impl<'a> Link<'a> {
    fn new(
        first: &'a Result<Version<'a>, LowerError>,
        second: &'a Result<Version<'a>, LowerError>,
    ) -> Result<Self, Comparison> {
        let (first, second) = (first.as_ref().map_err(refusal)?, second.as_ref().map_err(refusal)?);
        let alignment = Alignment::new(first.function, second.function);
        Ok(Self {
            judge: Judge { first, second },
            not_run: alignment.changed.clone(),
            alignment,
            trials: 0,
            valid_trials: 0,
            compared: false,
            inexact: false,
            faults: BTreeMap::new(),
            mismatch: None,
        })
    }

    fn note_valid(&mut self, first: &Outcome, second: &Outcome) {
        self.valid_trials += 1;
        self.not_run.removed.retain(|&position| !first.ran(&self.judge.first.program, position));
        self.not_run.added.retain(|&position| !second.ran(&self.judge.second.program, position));
    }

    fn conclude(self, checker: &Checker, environment: &Environment<'_>, wave: &mut Wave) -> Comparison {
        let Judge { first, second } = self.judge;
        let commonest_fault = self.faults.iter().max_by_key(|(_, count)| **count).map(|(fault, _)| *fault);
        let verdict = match (self.mismatch, commonest_fault) {
            (Some((trial, launch)), _) => {
                let case = explain::Case {
                    judge: self.judge,
                    environment,
                    alignment: &self.alignment,
                    given: checker.input.as_ref(),
                };
                Verdict::Mismatch(Box::new(case.counterexample(wave, trial, launch)))
            }
            _ if self.inexact => Verdict::Inexact,
            _ if self.compared => Verdict::Preserved,
            (_, Some((Fault::UnsupportedMode, _))) => {
                Verdict::Inconclusive(Reason::Unsupported, format!("S_SETREG that {}", Fault::UnsupportedMode))
            }
            (_, Some((fault, position))) if self.valid_trials == 0 => {
                let at = first
                    .function
                    .instructions()
                    .nth(position)
                    .filter(|_| fault != Fault::StepLimit && !fault.is_beyond_model());
                let place = at.map(|instruction| format!(", at {}", instruction.opcode)).unwrap_or_default();
                Verdict::Inconclusive(Reason::NoValidInput, format!("the code {fault}{place}"))
            }
            _ => Verdict::Inconclusive(Reason::NothingObserved, "no defined result leaves the function".to_owned()),
        };
        let never_ran =
            if self.valid_trials == 0 { Vec::new() } else { self.not_run.listing(first.function, second.function) };
        Comparison { verdict, trials: self.trials, valid_trials: self.valid_trials, never_ran }
    }
}
