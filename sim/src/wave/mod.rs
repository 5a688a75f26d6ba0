//! The run loop.

mod access;
mod address;
mod bank;
mod cross_lane;
mod file;
mod float;
mod int;
mod nudge;
mod opaque;
mod packed;
mod simd;
mod step;

use file::{File, Scalar};
pub(crate) use nudge::Approximation;
pub use nudge::Nudge;
use simd::Avx2;
pub(crate) use simd::sign_bits;
pub(crate) use step::Steps;
use step::{Compiler, Flow};

use crate::lanes::{LANES, LaneMask, lanes_where};
use crate::memory::{Audit, Memory};
use crate::micro::{Code, Op};
use crate::outcome::{Coverage, Record};
use crate::{Dwords, EventKind, Fault, Outcome, Program, Start};

/// 128 MiB of observations.
const MOST_RECORDED_DWORDS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Values only. Undefined bits hold junk and are not marked.
    Fast,
    /// Each value has a mask of its undefined bits.
    #[default]
    Tracked,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    pub mode: Mode,
    /// The most instructions to execute.
    pub max_steps: u64,
    /// Keeps to the baseline instruction set, whatever the host has.
    pub portable: bool,
}

impl Default for RunOptions {
    fn default() -> Self {
        Self { mode: Mode::Tracked, max_steps: 1_000_000, portable: false }
    }
}

/// The registers of a wave. One can run any number of programs, and keeps its allocations between them.
#[derive(Debug, Default)]
pub struct Wave {
    file: File,
}

impl Wave {
    pub fn run(&mut self, program: &Program, start: &Start<'_>, options: &RunOptions) -> Outcome {
        self.run_nudged(program, start, options, Nudge::Still)
    }

    /// Runs with each approximate result moved within its error bound.
    pub fn run_nudged(
        &mut self,
        program: &Program,
        start: &Start<'_>,
        options: &RunOptions,
        nudge: Nudge<'_>,
    ) -> Outcome {
        let mut memory = Memory::default();
        if program.is_audited {
            memory.audit = Some(Box::new(Audit::new(start.own_stack.clone(), program.frame_objects.clone())));
        }
        let outcome = Outcome {
            fault: None,
            steps: 0,
            operations: program.tables.purposes[0].len() as u64,
            points: program.points.clone(),
            records: Vec::new(),
            dwords: Vec::new(),
            memory,
            approximations: Vec::new(),
            coverage: vec![Coverage::Missed; program.segment_count as usize],
        };
        let mut run = Run { file: std::mem::take(&mut self.file), program, start, options, nudge, draws: 0, outcome };
        run.file.tracked = options.mode == Mode::Tracked;
        let compile = |avx2| Compiler { avx2, mode: options.mode }.compile(&program.tables.code);
        match options.portable {
            true => run.run_to_end(&compile(None)),
            false => run.run_to_end(program.steps[options.mode as usize].get_or_init(|| compile(Avx2::detect()))),
        }
        let Run { file, mut outcome, .. } = run;
        self.file = file;
        outcome.fault = outcome.fault.or_else(|| outcome.memory.audit.as_ref()?.verdict());
        outcome
    }
}

struct Run<'a> {
    file: File,
    program: &'a Program,
    start: &'a Start<'a>,
    options: &'a RunOptions,
    nudge: Nudge<'a>,
    /// How many arbitrary choices have been made, so that each differs.
    draws: u64,
    outcome: Outcome,
}

impl Run<'_> {
    fn run_to_end(&mut self, steps: &Steps) {
        (steps.reset)(self, &Op::new(Code::Exit, &[], &[]));
        let mut target = Some(0);
        while let Some(ahead) = target.and_then(|position| steps.code.get(position..)) {
            let mut rest = ahead.iter();
            let turn = rest.find_map(|(step, op)| Some((step(self, op), op)).filter(|(flow, _)| *flow != Flow::Next));
            self.outcome.operations += (ahead.len() - rest.len()) as u64;
            target = match turn {
                Some((Flow::Jump, Op { code: Code::Jump(label) | Code::JumpIf(label), .. })) => Some(label.0 as usize),
                _ => None,
            };
        }
    }

    #[inline(always)]
    fn junk(&mut self, op: &Op) {
        self.draws += 1;
        self.file.put_junk(op, self.start, self.draws as usize);
    }

    #[inline(always)]
    fn activate(&mut self, op: &Op) -> Result<(), Fault> {
        let (lanes, undefined) = self.file.mask(op, 0);
        self.file.activate(lanes);
        if undefined.is_empty() { Ok(()) } else { Err(Fault::UndefinedExec) }
    }

    #[inline(always)]
    fn condition(&self, op: &Op) -> Result<Flow, Fault> {
        let Scalar { value, undefined } = self.file.scalar(op.src[0]);
        match (undefined & 1, value & 1) {
            (0, 0) => Ok(Flow::Next),
            (0, _) => Ok(Flow::Jump),
            _ => Err(Fault::UndefinedBranch),
        }
    }

    #[inline(always)]
    fn require(&self, op: &Op, fault: Fault) -> Result<(), Fault> {
        let (file, slot) = (&self.file, op.src[0]);
        let (failing, undefined) = if slot.is_scalar() {
            let (condition, every_lane_if) =
                (file.scalar(slot), |holds| if holds { file.active } else { LaneMask::NONE });
            (every_lane_if(condition.value == 0), every_lane_if(condition.undefined != 0))
        } else {
            let conditions = file.lanes(slot);
            (lanes_where(|lane| conditions[lane] == 0) & file.active, file.tainted(slot))
        };
        match fault {
            Fault::Misaligned if !undefined.is_empty() => Err(Fault::UndefinedAddress),
            Fault::DivergentBranch if !undefined.is_empty() => Err(Fault::UndefinedBranch),
            // Undefined bits may as well be the same in every lane.
            Fault::NotUniform if (failing & !undefined).is_empty() => Ok(()),
            _ if (failing | undefined).is_empty() => Ok(()),
            _ => Err(fault),
        }
    }

    #[inline(always)]
    fn count(&mut self, segment: u32, instructions: u32) -> Result<(), Fault> {
        let coverage = &mut self.outcome.coverage[segment as usize];
        *coverage = (*coverage).max(if self.file.active.is_empty() { Coverage::Reached } else { Coverage::Active });
        self.outcome.steps += u64::from(instructions);
        if self.outcome.steps > self.options.max_steps { Err(Fault::StepLimit) } else { Ok(()) }
    }

    #[inline(never)]
    fn observe(&mut self, point: u32, op: &Op) -> Result<(), Fault> {
        let (active, first_dword) = (self.file.active, self.outcome.dwords.len());
        if first_dword.max(self.outcome.records.len()) > MOST_RECORDED_DWORDS {
            return Err(Fault::ObservationLimit);
        }
        let exit_lanes = if self.start.drops_lanes { self.start.exec() & active } else { self.start.exec() };
        let is_exit = self.program.points[point as usize].kind == EventKind::Exit;
        let visible = if is_exit { exit_lanes } else { self.start.exec() & active };
        self.outcome.records.push(Record { point, origin: op.origin, active, visible, first_dword });
        Ok(())
    }

    #[inline(always)]
    fn record(&mut self, op: &Op) {
        let slot = op.src[0];
        self.outcome.dwords.push(if slot.is_scalar() {
            let scalar = self.file.scalar(slot);
            Dwords { values: [scalar.value; LANES], undefined: [scalar.undefined; LANES] }
        } else {
            Dwords { values: *self.file.lanes(slot), undefined: self.file.undefined(slot).0 }
        });
    }
}
