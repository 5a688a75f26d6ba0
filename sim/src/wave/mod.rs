//! The run loop.
//!
//! Everything that it calls on a common path is inlined into it, because it is compiled twice: once with AVX2, and
//! once for the baseline of the host. The choice is made when it runs.

mod access;
mod avx2;
mod cross_lane;
mod file;
mod float;
mod nudge;

use avx2::Avx2;
use file::File;
pub(crate) use nudge::Approximation;
pub use nudge::Nudge;

use crate::lanes::{LANES, LaneMask, Lanes, lanes_where};
use crate::memory::{Audit, Memory};
use crate::micro::{Code, Op};
use crate::outcome::{Coverage, Record};
use crate::primitive::{IntOp, with_int_op};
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
        let mut run = Run { file: std::mem::take(&mut self.file), program, start, options, nudge, outcome };
        match Avx2::detect().filter(|_| !options.portable) {
            Some(avx2) => run_widest(&mut run, avx2),
            None => run_portable(&mut run),
        }
        let Run { file, mut outcome, .. } = run;
        self.file = file;
        outcome.fault = outcome.fault.or_else(|| outcome.memory.audit.as_ref()?.verdict());
        outcome
    }
}

#[multiversion::multiversion(targets("x86_64+avx2+f16c+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn run_widest(run: &mut Run<'_>, avx2: Avx2) {
    run.run_to_end(Some(avx2));
}

#[inline(never)]
fn run_portable(run: &mut Run<'_>) {
    run.run_to_end(None);
}

struct Run<'a> {
    file: File,
    program: &'a Program,
    start: &'a Start<'a>,
    options: &'a RunOptions,
    nudge: Nudge<'a>,
    outcome: Outcome,
}

impl Run<'_> {
    #[inline(always)]
    fn run_to_end(&mut self, avx2: Option<Avx2>) {
        self.file.reset(self.program, self.start, self.options.mode);
        let code = self.program.tables.code.as_slice();
        let (mut position, mut operations) = (0, 0u64);
        while let Some(op) = code.get(position) {
            position += 1;
            operations += 1;
            let result = match op.code {
                Code::Jump(label) => {
                    position = label.0 as usize;
                    Ok(())
                }
                Code::JumpIf(label) => {
                    self.condition(op).map(|taken| position = if taken { label.0 as usize } else { position })
                }
                Code::Exit => break,
                _ => self.step(op, operations, avx2),
            };
            if let Err(fault) = result {
                self.outcome.fault = Some((fault, op.origin as usize));
                break;
            }
        }
        self.outcome.operations += operations;
    }

    /// Runs an operation that does not jump. `count` numbers it among those that have run.
    #[inline(always)]
    fn step(&mut self, op: &Op, count: u64, avx2: Option<Avx2>) -> Result<(), Fault> {
        match op.code {
            Code::Scalar(int) => self.scalar(int, op),
            Code::Vector(int) => self.vector(int, op),
            Code::Float(float, format) => self.float(float, format, op, avx2),
            Code::Opaque(id) => self.opaque(id, op),
            Code::Nudge(format) => self.nudge(format, op, count),
            Code::Junk => self.file.put_junk(op, self.start, count as usize),
            Code::Splat => self.splat(op),
            Code::MaskToLanes => self.mask_to_lanes(op),
            Code::SelectByMask => self.select_by_mask(op),
            Code::Ballot => self.ballot(op),
            Code::ReadLane => self.read_named_lane(op),
            Code::ReadFirstLane => self.read_lane(op, self.file.active.lowest_or_zero(), 0),
            Code::Shuffle(id) => self.shuffle(id, op, avx2),
            Code::ShuffleMask(id) => self.shuffle_mask(id, op),
            Code::Gather => self.gather(op),
            Code::Scatter => self.scatter(op),
            Code::Activate => self.activate(op)?,
            Code::BufferAddress(access) => self.buffer_address(access, op),
            Code::Load(access) => self.load(access, op)?,
            Code::Store(access) => self.store(access, op)?,
            Code::Atomic(id) => self.atomic(id, op)?,
            Code::Fence => self.outcome.memory.fence(),
            Code::Require(fault) => self.require(op, fault)?,
            Code::Count { segment, instructions } => self.count(segment, instructions)?,
            Code::Observe(point) => self.observe(point, op)?,
            Code::Record => self.record(op),
            Code::Label(_) | Code::Jump(_) | Code::JumpIf(_) | Code::Exit => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn scalar(&mut self, int: IntOp, op: &Op) {
        let file = &mut self.file;
        let (a, b, c) = (file.scalar(op.src[0]), file.scalar(op.src[1]), file.scalar(op.src[2]));
        let undefined = [a.undefined, b.undefined, c.undefined];
        let tainted = file.tracked && (undefined != [0; 3] || int == IntOp::Undefine);
        let undefined = if tainted { scalar_undefined(int, [a.value, b.value, c.value], undefined) } else { 0 };
        file.put_scalar(op.dst[0], int.eval(a.value, b.value, c.value), undefined);
    }

    #[inline(always)]
    fn vector(&mut self, int: IntOp, op: &Op) {
        let file = &mut self.file;
        let [a, b, c, ..] = op.src;
        if file.tracked {
            if (file.tainted(a) | file.tainted(b) | file.tainted(c)).is_empty() && int != IntOp::Undefine {
                file.put_defined(op, 0);
            } else {
                let (ua, ub, uc) = (file.undefined(a), file.undefined(b), file.undefined(c));
                let (a, b, c) = (file.lanes(a), file.lanes(b), file.lanes(c));
                let undefined = with_int_op!(int, OP => Lanes::from_fn(
                    #[inline(always)]
                    |lane| OP.undefined([a[lane], b[lane], c[lane]], [ua.0[lane], ub.0[lane], uc.0[lane]])
                ));
                file.put_undefined(op, 0, &undefined);
            }
        }
        with_int_op!(int, OP => {
            let (a, b, c) = (file.lanes(a), file.lanes(b), file.lanes(c));
            let result = Lanes::from_fn(#[inline(always)] |lane| OP.eval(a[lane], b[lane], c[lane]));
            file.put(op, 0, &result);
        });
    }

    #[inline(always)]
    fn activate(&mut self, op: &Op) -> Result<(), Fault> {
        let (lanes, undefined) = self.file.mask(op, 0);
        self.file.activate(lanes);
        if undefined.is_empty() { Ok(()) } else { Err(Fault::UndefinedExec) }
    }

    #[inline(always)]
    fn condition(&self, op: &Op) -> Result<bool, Fault> {
        let condition = self.file.scalar(op.src[0]);
        if condition.undefined == 0 { Ok(condition.value != 0) } else { Err(Fault::UndefinedBranch) }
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

#[inline(never)]
fn scalar_undefined(int: IntOp, values: [u32; 3], undefined: [u32; 3]) -> u32 {
    int.undefined(values, undefined)
}
