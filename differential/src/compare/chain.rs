//! Running trials along a chain of versions, until each link is settled or the budget is spent.

use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::Function;
use wavecheck_sim::{Environment, Fault, Launch, Outcome, Start, Wave};

use super::checker::Checker;
use super::judge::{Patience, Version};
use super::link::Link;
use crate::hindrance::Hindrance;
use crate::inputs::Generator;
use crate::verdict::Comparison;

/// By default there are at least this many trials, and more while they are cheap or few were valid.
const FEWEST_TRIALS: u32 = 20;
const MOST_TRIALS: u32 = 256;
/// In units of [`Outcome::cost`], for each version.
const BUDGET: u64 = 50_000;
/// What a trial costs besides its runs.
const TRIAL_COST: u64 = 100;

struct Trial<'a> {
    /// From 1.
    number: u32,
    launch: &'a Launch,
    start: Start<'a>,
    patience: Patience,
}

impl Checker {
    /// Runs both versions even if they are the same, and so never answers [`Unchanged`](crate::Verdict::Unchanged).
    /// `callees` are the functions that calls may reach.
    pub fn compare(&self, before: &Function, after: &Function, ir: &IrModule, callees: &[Function]) -> Comparison {
        self.compare_chain(&[before, after], ir, callees).swap_remove(0)
    }

    /// Compares each version with the next. Each is lowered once, and run once a trial.
    pub fn compare_chain(&self, functions: &[&Function], ir: &IrModule, callees: &[Function]) -> Vec<Comparison> {
        let environment = Environment::new(self.context(ir, callees), functions);
        let versions: Vec<_> = functions.iter().map(|function| Version::new(function, &environment)).collect();
        let link = |position: usize| match (&versions[position - 1], &versions[position]) {
            (Ok(first), Ok(second)) => Ok(Link::new(first, second)),
            (Err(refusal), _) | (_, Err(refusal)) => Err(Hindrance::Code(refusal.clone())),
        };
        let mut links: Vec<_> = (1..versions.len()).map(link).collect();
        let runnable: Vec<_> = versions.iter().flatten().map(|version| (version.function, &version.program)).collect();
        let generator = Generator::new(&environment, &runnable, self.seed);

        let (mut wave, mut cost, mut previous) = (Wave::default(), 0, None);
        for number in 1.. {
            let open = || links.iter().flatten().filter(|link| link.is_open());
            let budget = BUDGET * runnable.len() as u64 * if open().any(Link::lacks_evidence) { 8 } else { 1 };
            let is_wanted = match self.trials {
                Some(trials) => number <= trials,
                None => number <= FEWEST_TRIALS || number <= MOST_TRIALS && cost < budget,
            };
            if !is_wanted || open().next().is_none() {
                break;
            }
            let mut launch = generator.launch(number);
            if let Some(input) = &self.input {
                input.apply(&mut launch);
                // A state that fixes everything makes one trial.
                if previous.replace(launch.clone()).is_some_and(|previous| previous == launch) {
                    break;
                }
            }
            let may_need_longer = self.input.is_some() || number % 8 == 0 && open().all(Link::has_no_valid_trial);
            let patience = if may_need_longer { Patience::Long } else { Patience::Usual };
            let trial = Trial { number, launch: &launch, start: environment.start(&launch), patience };
            cost += trial.run(&mut links, &mut wave);
        }
        let conclude = |link: Result<Link<'_>, Hindrance>| {
            link.map_or_else(Comparison::from, |link| link.conclude(self.input.as_ref(), &environment, &mut wave))
        };
        links.into_iter().map(conclude).collect()
    }
}

impl Trial<'_> {
    /// Runs the input along the chain, handing each outcome on to the next link. Gives the cost.
    fn run(&self, links: &mut [Result<Link<'_>, Hindrance>], wave: &mut Wave) -> u64 {
        let (mut handed_on, mut cost): (Option<Outcome>, u64) = (None, 0);
        let mut counted = |outcome: Outcome| {
            cost += outcome.cost() + TRIAL_COST;
            outcome
        };
        for link in links {
            let Some(link) = link.as_mut().ok().filter(|link| link.is_open()) else {
                handed_on = None;
                continue;
            };
            let judge = link.judge;
            let first = handed_on.take().unwrap_or_else(|| counted(judge.run_first(wave, &self.start, self.patience)));
            if let Some(fault) = first.fault() {
                link.note_invalid(fault);
                // An input that loops for too long does so in every version.
                handed_on = (fault.0 == Fault::StepLimit).then_some(first);
                continue;
            }
            let second = counted(judge.run_second(wave, &self.start, &first));
            let judgement = judge.judge(wave, &self.start, &first, &second);
            link.note(self.number, self.launch, judgement, first, &second);
            handed_on = Some(second);
        }
        cost
    }
}
