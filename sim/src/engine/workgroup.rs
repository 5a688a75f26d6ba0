//! Running all the waves of a workgroup, each in turn up to its next barrier.

use super::memory::{Memory, Page};
use super::options::{Nudge, RunOptions};
use super::outcome::Outcome;
use super::run::{Flow, Run};
use super::step::Steps;
use super::wave::Runnable;
use crate::machine::layout::Place;
use crate::machine::start::Start;
use crate::micro::{Code, Op};

struct Member<'a> {
    run: Run<'a>,
    /// Its next step, unless it has ended.
    next: Option<usize>,
    /// Each wave has its own, at the same addresses.
    scratch: Vec<Page>,
}

impl Runnable {
    /// There is at least one start. It goes on with the memory that an `earlier` workgroup left, and gives the outcome
    /// of the first wave to fault, or else of the last, with the memory and the steps of all.
    pub fn run_workgroup(&self, starts: &[Start<'_>], options: &RunOptions, earlier: Option<Outcome>) -> Outcome {
        let steps = self.steps();
        let member = |start| {
            let run = self.begin(Default::default(), start, options, Nudge::Still, steps);
            Member { run, next: Some(0), scratch: Vec::new() }
        };
        let mut members: Vec<_> = starts.iter().map(member).collect();
        let (mut memory, earlier_steps) =
            earlier.map_or_else(|| (Memory::filled(&starts[0]), 0), |one| (one.memory, one.steps));
        memory.take_pages(|address| matches!(Place::of(address), Place::Local(_)));
        let has_faulted = |member: &Member| member.run.outcome.fault.is_some();
        while members.iter().any(|member| member.next.is_some()) && !members.iter().any(has_faulted) {
            for member in &mut members {
                let Some(from) = member.next else { continue };
                memory.add_pages(std::mem::take(&mut member.scratch));
                memory.fence();
                member.run.outcome.memory = memory;
                member.next = run_to_barrier(&mut member.run, steps, from);
                memory = std::mem::take(&mut member.run.outcome.memory);
                member.scratch = memory.take_pages(|address| matches!(Place::of(address), Place::Private { .. }));
            }
        }
        let steps = earlier_steps + members.iter().map(|member| member.run.outcome.steps).sum::<u64>();
        let shown = members.iter().position(has_faulted).unwrap_or(members.len() - 1);
        Outcome { memory, steps, ..members.swap_remove(shown).run.outcome }
    }
}

/// Gives the step after the barrier, or `None` if the wave has ended.
fn run_to_barrier(run: &mut Run<'_>, steps: &Steps, mut position: usize) -> Option<usize> {
    loop {
        let (step, op) = steps.code.get(position)?;
        position = match (step(run, op), op) {
            (Flow::Next, Op { code: Code::Barrier, .. }) => return Some(position + 1),
            (Flow::Next, _) => position + 1,
            (Flow::Jump, Op { code: Code::Jump(label) | Code::JumpIf(label), .. }) => label.0 as usize,
            _ => return None,
        };
    }
}
