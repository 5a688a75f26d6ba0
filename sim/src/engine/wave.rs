//! The run loop.

use std::sync::OnceLock;

use super::audit::Audit;
use super::memory::Memory;
use super::options::{Mode, Nudge, RunOptions};
use super::outcome::Outcome;
use super::registers::RegisterFile;
use super::run::{Flow, Run};
use super::step::Steps;
use super::tracer::run_traced;
use crate::machine::simd::InstructionSet;
use crate::machine::start::Start;
use crate::micro::trace::Trace;
use crate::micro::{Code, Coverage, Executable, Op};

/// An executable, with its steps once it has been run.
#[derive(Debug)]
pub(crate) struct Runnable {
    pub executable: Executable,
    /// For each [`InstructionSet`].
    steps: [OnceLock<Steps>; 3],
}

impl Runnable {
    pub fn new(executable: Executable) -> Self {
        Self { executable, steps: Default::default() }
    }

    pub fn run(&self, file: &mut RegisterFile, start: &Start<'_>, options: &RunOptions, nudge: Nudge<'_>) -> Outcome {
        self.run_with(file, start, options, nudge, run_to_end)
    }

    pub fn trace(&self, file: &mut RegisterFile, start: &Start<'_>, options: &RunOptions, trace: &mut Trace) {
        self.run_with(file, start, options, Nudge::Still, |run, steps| run_traced(run, steps, trace));
    }

    fn run_with(
        &self,
        file: &mut RegisterFile,
        start: &Start<'_>,
        options: &RunOptions,
        nudge: Nudge<'_>,
        execute: impl FnOnce(&mut Run<'_>, &Steps),
    ) -> Outcome {
        let steps = self.steps(options);
        let mut run = self.begin(std::mem::take(file), start, options, nudge, steps);
        execute(&mut run, steps);
        run.check_frame_size();
        let mut outcome = run.outcome;
        *file = run.file;
        outcome.fault = outcome.fault.or_else(|| outcome.memory.audit.as_ref()?.verdict());
        outcome
    }

    pub(super) fn steps(&self, options: &RunOptions) -> &Steps {
        let widest = if options.portable { InstructionSet::Baseline } else { options.instruction_set };
        self.steps[widest as usize].get_or_init(|| Steps::new(&self.executable.tables.code, widest))
    }

    pub(super) fn begin<'a>(
        &'a self,
        file: RegisterFile,
        start: &'a Start<'_>,
        options: &'a RunOptions,
        nudge: Nudge<'a>,
        steps: &Steps,
    ) -> Run<'a> {
        let (program, outcome, (staged, on_entry)) =
            (&self.executable, self.blank_outcome(start, options), Default::default());
        let mut run = Run { file, program, start, options, nudge, draws: 0, staged, on_entry, outcome };
        run.file.tracked = options.mode == Mode::Tracked;
        (steps.reset)(&mut run, &Op::new(Code::Exit, &[], &[]));
        run.remember_kept_registers();
        run
    }

    pub(super) fn blank_outcome(&self, start: &Start<'_>, options: &RunOptions) -> Outcome {
        let program = &self.executable;
        let audit = (program.is_audited || options.keeps_journal).then(|| {
            let mut audit = Audit::new(start.own_stack.clone(), program.frame_objects.clone());
            audit.journal = options.keeps_journal.then(Vec::new);
            Box::new(audit)
        });
        Outcome {
            fault: None,
            steps: 0,
            operations: program.tables.purposes[0].len() as u64,
            points: program.observations.clone(),
            records: Vec::new(),
            dwords: Vec::new(),
            memory: Memory::new(audit),
            approximations: Vec::new(),
            coverage: vec![Coverage::Missed; program.segment_count as usize],
            stored_to_sealed_buffer: false,
            is_cut_short: false,
            breaches: Vec::new(),
            volatile: Vec::new(),
            unmet_barrier: None,
        }
    }
}

fn run_to_end(run: &mut Run<'_>, steps: &Steps) {
    let mut target = Some(0);
    while let Some(ahead) = target.and_then(|position| steps.code.get(position..)) {
        let mut rest = ahead.iter();
        let turn = rest.find_map(|(step, op)| Some((step(run, op), op)).filter(|(flow, _)| *flow != Flow::Next));
        run.outcome.operations += (ahead.len() - rest.len()) as u64;
        target = match turn {
            Some((Flow::Jump, Op { code: Code::Jump(label) | Code::JumpIf(label), .. })) => Some(label.0 as usize),
            _ => None,
        };
    }
}
