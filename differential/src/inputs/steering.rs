//! Makes new inputs out of those of earlier trials: to reach what they did not, and to mend one that is invalid.
//!
//! A *scout* traces one version on an earlier input, picks comparisons that have not yet come out in every way, and has
//! the solver change the input for them. Only a change that shows something new costs a trial of the whole chain.

use fastrand::Rng;
use wavecheck_isa::mir::Function;
use wavecheck_sim::{Fault, Launch, Program, RunOptions, Solver, Trace, Wave};

use super::generator::Generator;
use super::scout::{Scout, Worth};
use crate::state::State;

/// How many valid inputs are kept to start from.
const MOST_PARENTS: usize = 24;
const MOST_SCOUTS: usize = 5;
const MOST_IDLE_TURNS: u32 = 4;
/// After so many trials in a row that repairs did not save, only one in each period is repaired.
const MOST_VAIN_REPAIRS: u32 = 4;
const VAIN_REPAIR_PERIOD: u32 = 8;

pub(crate) struct Steering<'a> {
    generator: &'a Generator<'a>,
    given: Option<&'a State>,
    scouts: Vec<Scout<'a>>,
    /// The versions that have or had a scout.
    posted: Vec<&'a Program>,
    parents: Vec<Launch>,
    /// The last input that a scout made.
    frontier: Option<Launch>,
    invalid_in_a_row: u32,
    trace: Trace,
    rng: Rng,
    /// In the units of a run's cost.
    pub cost: u64,
}

impl<'a> Steering<'a> {
    pub fn new(generator: &'a Generator<'a>, given: Option<&'a State>, seed: u64) -> Self {
        Self {
            generator,
            given,
            scouts: Vec::new(),
            posted: Vec::new(),
            parents: Vec::new(),
            frontier: None,
            invalid_in_a_row: 0,
            trace: Trace::default(),
            rng: Rng::with_seed(!seed),
            cost: 0,
        }
    }

    /// Gives a version a scout, unless it has had one. `changed` are the positions that deserve most care.
    pub fn post(&mut self, function: &Function, program: &'a Program, changed: &[usize], options: RunOptions) {
        if self.posted.len() < MOST_SCOUTS && !self.posted.iter().any(|&known| std::ptr::eq(known, program)) {
            self.posted.push(program);
            self.scouts.extend(Scout::new(function, program, changed, options));
        }
    }

    pub fn has_scouts(&self) -> bool {
        !self.scouts.is_empty()
    }

    /// Learns how a trial went.
    pub fn note(&mut self, launch: &Launch, is_valid: bool) {
        self.invalid_in_a_row = if is_valid { 0 } else { self.invalid_in_a_row + 1 };
        if is_valid && !launch.is_whole() && (self.posted.is_empty() || self.has_scouts()) {
            if self.parents.len() == MOST_PARENTS {
                self.parents.swap_remove(self.rng.usize(..MOST_PARENTS));
            }
            self.parents.push(launch.clone());
        }
    }

    pub fn next(&mut self, wave: &mut Wave) -> Option<Launch> {
        let mut scout = self.scouts.pop()?;
        let steered = self.send(&mut scout, wave);
        if scout.idle_turns < MOST_IDLE_TURNS {
            self.scouts.insert(0, scout);
        }
        steered
    }

    fn send(&mut self, scout: &mut Scout<'a>, wave: &mut Wave) -> Option<Launch> {
        let parent = self.frontier.take().or_else(|| self.rng.choice(&self.parents).cloned())?;
        let (program, options, mut rng) = (scout.program, scout.options, self.rng.fork());
        let mut worth = None;
        let steered = self.solve(wave, program, &options, &parent, |trace, solver| {
            scout.learn(trace);
            worth = scout.steer(trace, solver, &mut rng);
        });
        scout.idle_turns = if worth.is_some() { 0 } else { scout.idle_turns + 1 };
        let (steered, mut is_new) = (steered?, false);
        self.solve(wave, program, &options, &steered, |trace, _| is_new = scout.learn(trace));
        self.frontier = (is_new && self.rng.bool()).then(|| steered.clone());
        (is_new || worth == Some(Worth::Surely)).then_some(steered)
    }

    /// An input like this one on which the program may not have this fault.
    pub fn repair(
        &mut self,
        wave: &mut Wave,
        program: &Program,
        options: &RunOptions,
        launch: &Launch,
        fault: Fault,
    ) -> Option<Launch> {
        let is_hopeless =
            matches!(fault, Fault::UndefinedAddress | Fault::UndefinedBranch | Fault::UndefinedExec | Fault::PastEnd);
        if is_hopeless
            || self.invalid_in_a_row >= MOST_VAIN_REPAIRS && !self.invalid_in_a_row.is_multiple_of(VAIN_REPAIR_PERIOD)
        {
            return None;
        }
        self.solve(wave, program, options, launch, |_, solver| match fault {
            Fault::StepLimit => solver.end_loops(),
            _ => solver.mend_faults(),
        })
    }

    /// Traces a run, and gives the input with what `ask` had the solver assign, unless that changes nothing.
    fn solve(
        &mut self,
        wave: &mut Wave,
        program: &Program,
        options: &RunOptions,
        launch: &Launch,
        ask: impl FnOnce(&Trace, &mut Solver<'_>),
    ) -> Option<Launch> {
        let start = self.generator.environment.start(launch);
        wave.trace(program, &start, options, &mut self.trace);
        self.cost += self.trace.cost();
        let permits = |assignment| self.generator.permits(launch, assignment);
        let mut solver = program.solver(&self.trace, &start, &permits, self.rng.u64(..));
        ask(&self.trace, &mut solver);
        let assignments = solver.into_assignments();
        if assignments.is_empty() {
            return None;
        }
        let mut changed = self.generator.assigned(launch, &assignments);
        if let Some(given) = self.given {
            given.apply(&mut changed);
        }
        (changed != *launch).then_some(changed)
    }
}
