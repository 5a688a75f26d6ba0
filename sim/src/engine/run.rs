//! The state of one run, and the operations that steer and observe it.

use super::journal::Deed;
use super::memory::Dwords;
use super::options::{Nudge, RunOptions};
use super::outcome::{Outcome, Record};
use super::registers::{RegisterFile, Scalar};
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, LaneMask, Lanes};
use crate::machine::simd::Host;
use crate::machine::start::Start;
use crate::micro::{Coverage, EventKind, Executable, Op};
use crate::primitive::Staged;

/// 128 MiB of observations.
const MOST_RECORDED_DWORDS: usize = 1 << 18;

/// Where a run goes after an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Jump,
    Stop,
}

pub(super) struct Run<'a> {
    pub file: RegisterFile,
    pub program: &'a Executable,
    pub start: &'a Start<'a>,
    pub options: &'a RunOptions,
    pub nudge: Nudge<'a>,
    /// How many arbitrary choices have been made, so that each differs.
    pub draws: u64,
    pub staged: Vec<Staged>,
    /// What each of the registers that must be kept held at the start.
    pub on_entry: Vec<Lanes>,
    pub outcome: Outcome,
}

impl Run<'_> {
    #[inline(always)]
    pub fn junk(&mut self, host: impl Host, op: &Op) {
        self.draws += 1;
        self.file.put_junk(host, op, self.start, self.draws as usize);
    }

    #[inline(always)]
    pub fn undefined_bits(&mut self, host: impl Host, op: &Op) {
        match op.src[0] {
            slot if slot.is_scalar() => self.file.put_scalar(op.dst[0], self.file.scalar(slot).undefined, 0),
            slot => self.file.put_tracked(host, op, &self.file.undefined(slot), false, |_| Lanes::ZERO),
        }
    }

    pub fn fence(&mut self, op: &Op) {
        self.outcome.memory.fence();
        if let Some(audit) = &mut self.outcome.memory.audit {
            audit.record(Deed::Fence, self.file.active, op.origin as usize);
        }
    }

    pub fn halt(&mut self) -> Flow {
        self.outcome.is_cut_short = !(self.start.exec() & !self.file.active).is_empty();
        Flow::Stop
    }

    #[inline(always)]
    pub fn activate(&mut self, op: &Op) -> Result<(), Fault> {
        let (lanes, undefined) = self.file.mask(op, 0);
        self.file.active = lanes;
        if undefined.is_empty() { Ok(()) } else { Err(Fault::UndefinedExec) }
    }

    #[inline(always)]
    pub fn condition(&self, op: &Op) -> Result<Flow, Fault> {
        let Scalar { value, undefined } = self.file.scalar(op.src[0]);
        match (undefined & 1, value & 1) {
            (0, 0) => Ok(Flow::Next),
            (0, _) => Ok(Flow::Jump),
            _ => Err(Fault::UndefinedBranch),
        }
    }

    #[inline(always)]
    pub fn require(&self, host: impl Host, op: &Op, fault: Fault) -> Result<(), Fault> {
        let (file, slot) = (&self.file, op.src[0]);
        let (failing, undefined) = if slot.is_scalar() {
            let (condition, every_lane_if) =
                (file.scalar(slot), |holds| if holds { file.active } else { LaneMask::NONE });
            (every_lane_if(condition.value == 0), every_lane_if(condition.undefined != 0))
        } else {
            let conditions = file.lanes(slot);
            (file.lanes_where(host, |lane| conditions[lane] == 0) & file.active, file.tainted(slot))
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
    pub fn count(&mut self, segment: u32, instructions: u32) -> Result<(), Fault> {
        let coverage = &mut self.outcome.coverage[segment as usize];
        *coverage = (*coverage).max(if self.file.active.is_empty() { Coverage::Reached } else { Coverage::Active });
        self.outcome.steps += u64::from(instructions);
        if self.outcome.steps > self.options.max_steps { Err(Fault::StepLimit) } else { Ok(()) }
    }

    #[inline(never)]
    pub fn observe(&mut self, point: u32, op: &Op) -> Result<(), Fault> {
        let (active, first_dword) = (self.file.active, self.outcome.dwords.len());
        if first_dword.max(self.outcome.records.len()) > MOST_RECORDED_DWORDS {
            return Err(Fault::ObservationLimit);
        }
        let exit_lanes = if self.start.drops_lanes { self.start.exec() & active } else { self.start.exec() };
        let is_exit = self.program.observations[point as usize].kind == EventKind::Exit;
        let visible = if is_exit { exit_lanes } else { self.start.exec() & active };
        self.outcome.records.push(Record { point, origin: op.origin, active, visible, first_dword });
        Ok(())
    }

    #[inline(always)]
    pub fn record(&mut self, op: &Op) {
        let slot = op.src[0];
        self.outcome.dwords.push(if slot.is_scalar() {
            let scalar = self.file.scalar(slot);
            Dwords { values: [scalar.value; LANES], undefined: [scalar.undefined; LANES] }
        } else {
            Dwords { values: *self.file.lanes(slot), undefined: self.file.undefined(slot).0 }
        });
    }
}
