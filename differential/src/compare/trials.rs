//! Running trials along a chain of links, until each is settled or the budget is spent.

use wavecheck_sim::{Environment, Fault, Launch, Outcome, Start, Wave};

use super::checker::Checker;
use super::link::{Evidence, Link};
use super::version::{Patience, Version};
use crate::hindrance::Hindrance;
use crate::inputs::{Generator, MOST_IN_FOCUS, Steering};

/// By default there are at least this many trials, and more while they are cheap or have shown little.
const FEWEST_TRIALS: u32 = 20;
const MOST_TRIALS: u32 = 256;
/// After this many, every other trial is steered.
const DRAWN_FIRST: u32 = 8;
/// In units of [`Outcome::cost`], for each version.
const BUDGET: u64 = 50_000;
/// A shorter chain may spend as much as one of this length.
const SHORTEST_CHAIN: usize = 12;
/// A thorough check of a few changes may take so many times the trials, and so many times the budget.
const FOCUS: u32 = 4;
const FOCUSED_BUDGET: u64 = 32;
/// What a trial costs besides its runs.
const TRIAL_COST: u64 = 100;
const MOST_REPAIRS: u32 = 3;
/// One trial in so many is given more steps from the start.
const PATIENT_PERIOD: u32 = 8;

pub(super) struct Trials<'a, 'l> {
    checker: &'a Checker,
    environment: &'a Environment<'a>,
    generator: &'a Generator<'a>,
    steering: Steering<'a>,
    links: &'l mut [Result<Link<'a>, Hindrance>],
    wave: &'l mut Wave,
    cost: u64,
}

impl<'a, 'l> Trials<'a, 'l> {
    pub fn new(
        checker: &'a Checker,
        environment: &'a Environment<'a>,
        generator: &'a Generator<'a>,
        links: &'l mut [Result<Link<'a>, Hindrance>],
        wave: &'l mut Wave,
    ) -> Self {
        let steering = Steering::new(generator, checker.input.as_ref(), checker.seed);
        Self { checker, environment, generator, steering, links, wave, cost: 0 }
    }

    pub fn run(mut self) {
        let mut previous = None;
        for number in 1.. {
            let Some(least_settled) = self.choose_links(number) else { break };
            let mut launch = self.generator.launch(number);
            if let Some(input) = &self.checker.input {
                input.apply(&mut launch);
                // A state that fixes everything makes one trial.
                if previous.replace(launch.clone()).is_some_and(|previous| previous == launch) {
                    break;
                }
            }
            if number > DRAWN_FIRST && number % 2 == 1 {
                self.post_scouts(number);
                launch = self.steering.next(self.wave).unwrap_or(launch);
            }
            let patience = match number % PATIENT_PERIOD {
                _ if self.checker.input.is_some() && number == 1 => Patience::Long,
                0 if least_settled == Evidence::NoValidTrial => Patience::Long,
                0 => Patience::Usual,
                _ => Patience::Short,
            };
            self.mend_and_run(number, launch, patience);
        }
    }

    /// Says which links take part in a trial. Gives the least evidence among them, unless there are none.
    fn choose_links(&mut self, number: u32) -> Option<Evidence> {
        let budget = BUDGET * (self.links.iter().flatten().count() + 1).max(SHORTEST_CHAIN) as u64;
        let (most_trials, budget) = match &*self.links {
            [Ok(link)] if self.checker.is_thorough && link.changed().count() <= MOST_IN_FOCUS => {
                (MOST_TRIALS * FOCUS, budget * FOCUSED_BUDGET)
            }
            _ => (MOST_TRIALS, budget),
        };
        let (cost, is_steering) = (self.cost + self.steering.cost, self.steering.has_scouts());
        for link in self.links.iter_mut().flatten() {
            let allowance = match link.evidence() {
                Evidence::NoValidTrial | Evidence::Little => 4,
                Evidence::SomeChangesUnrun if is_steering => 2,
                _ => 1,
            };
            link.takes_part = link.is_open()
                && match self.checker.trials {
                    Some(trials) => number <= trials,
                    None => number <= FEWEST_TRIALS || number <= most_trials && cost < allowance * budget,
                };
        }
        self.links.iter().flatten().filter(|link| link.takes_part).map(Link::evidence).min()
    }

    /// The ends of the chain have scouts from the start. Later, so does a version whose changes have not all run.
    fn post_scouts(&mut self, number: u32) {
        let mut links = self.links.iter().flatten();
        let (first, is_alone) = (links.next(), self.links.len() == 1);
        let mut post = |version: &'a Version<'a>, changed: &[usize]| {
            self.steering.post(version.function, &version.program, changed, version.options(Patience::Usual));
        };
        if let Some((first, last)) = first.zip(links.next_back().or(first)) {
            post(first.judge.first, if is_alone { &first.changed().removed } else { &[] });
            post(last.judge.second, if is_alone { &last.changed().added } else { &[] });
        }
        let mut unrun =
            self.links.iter().flatten().filter(|link| link.takes_part && link.evidence() < Evidence::Enough);
        if let Some(link) = unrun.next().filter(|_| number > FEWEST_TRIALS) {
            post(link.judge.second, &[]);
        }
    }

    fn mend_and_run(&mut self, number: u32, mut launch: Launch, mut patience: Patience) {
        let Some(judge) = self.links.iter().flatten().find(|link| link.takes_part).map(|link| link.judge) else {
            return;
        };
        for round in 0.. {
            let start = self.environment.start(&launch);
            let first = judge.run_first(self.wave, &start, patience);
            self.cost += first.cost() + TRIAL_COST;
            let fault = first.fault().map(|(fault, _)| fault);
            let (program, options) = (&judge.first.program, judge.first.options(Patience::Short));
            let mended = fault
                .filter(|_| round < MOST_REPAIRS)
                .and_then(|fault| self.steering.repair(self.wave, program, &options, &launch, fault));
            match mended {
                Some(mended) => launch = mended,
                // Loops that no input shortens need the time.
                None if fault == Some(Fault::StepLimit) && patience == Patience::Short => patience = Patience::Usual,
                None => {
                    self.steering.note(&launch, fault.is_none());
                    return self.along_chain(number, &launch, &start, first, patience);
                }
            }
        }
    }

    /// Hands each outcome on to the next link.
    fn along_chain(&mut self, number: u32, launch: &Launch, start: &Start<'_>, first: Outcome, patience: Patience) {
        let mut handed_on = Some(first);
        let mut counted = |outcome: Outcome| {
            self.cost += outcome.cost() + TRIAL_COST;
            outcome
        };
        let is_left_out = |link: &&mut Result<Link<'_>, _>| !link.as_ref().is_ok_and(|link| link.takes_part);
        for link in self.links.iter_mut().skip_while(is_left_out) {
            let Some(link) = link.as_mut().ok().filter(|link| link.takes_part) else {
                handed_on = None;
                continue;
            };
            let judge = link.judge;
            let first = handed_on.take().unwrap_or_else(|| counted(judge.run_first(self.wave, start, patience)));
            if let Some(fault) = first.fault() {
                link.note_invalid(fault);
                // An input that loops for too long does so in every version.
                handed_on = (fault.0 == Fault::StepLimit).then_some(first);
                continue;
            }
            let second = counted(judge.run_second(self.wave, start, &first));
            link.judge_trial(self.wave, number, launch, start, first, &second);
            handed_on = Some(second);
        }
    }
}
