//! Picks the step that runs each operation: a small function for its primitive, with its constants folded in.

use std::fmt;

use super::compiler::{Baseline, Compiler, Ending, Step, step};
use super::float_step::float_step;
use super::int::OutOfLine;
use super::run::Flow;
use crate::machine::lanes::LaneMask;
use crate::micro::{Code, Denormals, Op};
use crate::primitive::{
    Double, FlushedSingle, Format, Fusion, Half, IntOp, PackedFloat, PackedInt, Single, with_fusion, with_int_op,
    with_packed_float, with_packed_int,
};

/// A program's code in one mode.
pub(crate) struct Steps {
    pub(super) reset: Step,
    pub(super) code: Vec<(Step, Op)>,
}

impl fmt::Debug for Steps {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} steps", self.code.len())
    }
}

impl Compiler {
    pub fn compile(self, code: &[Op]) -> Steps {
        Steps {
            reset: step!(self, |run, op| run.file.reset(run.program, run.start)),
            code: code.iter().map(|&op| (self.operation(op.code), op)).collect(),
        }
    }

    fn operation(self, code: Code) -> Step {
        /// A tuned step for each primitive of a family, or one general step for all.
        macro_rules! each {
            ($specialize:ident, $primitive:ident, $method:ident, $general:expr) => {
                match self.tuned() {
                    Some(tuned) => $specialize!($primitive, OP => step!(tuned, |run, op| run.file.$method(OP, op))),
                    None => step!(Baseline, |run, op| run.file.$method($general, op)),
                }
            };
        }
        match code {
            Code::Scalar(int) => each!(with_int_op, int, scalar_int, int),
            Code::Vector(int) => each!(with_int_op, int, vector_int, OutOfLine(int)),
            Code::Fused(fusion) => each!(with_fusion, fusion, vector_int, OutOfLine(fusion)),
            Code::PackedInt(int) => each!(with_packed_int, int, vector_int, int),
            Code::PackedFloat(float) => each!(with_packed_float, float, packed_float, float),
            Code::Float(float, Format::Half, _) => float_step::<Half>(self, float),
            Code::Float(float, Format::Single, Denormals::Kept) => float_step::<Single>(self, float),
            Code::Float(float, Format::Single, Denormals::Flushed) => float_step::<FlushedSingle>(self, float),
            Code::Float(float, Format::Double, _) => float_step::<Double>(self, float),
            Code::Opaque(id) => step!(self, |run, op| run.opaque(id, op)),
            Code::Approximate(format, bound) => step!(self, |run, op| run.nudge(format, bound, op)),
            Code::UndefinedBits => step!(self, |run, op| run.undefined_bits(op)),
            Code::Choice => step!(Baseline, |run, op| run.choose(op)),
            Code::Junk => step!(self, |run, op| run.junk(op)),
            Code::Splat => step!(self, |run, op| run.splat(op)),
            Code::MaskToLanes => step!(self, |run, op| run.mask_to_lanes(op)),
            Code::SelectByMask => step!(self, |run, op| run.select(op, run.file.mask(op, 0))),
            Code::SelectBySource(id) => step!(self, |run, op| run.select_by_source(id, op)),
            Code::ToMask => step!(self, |run, op| run.ballot(op, LaneMask::ALL)),
            Code::Ballot => step!(self, |run, op| run.ballot(op, run.file.active)),
            Code::ReadLane => step!(self, |run, op| run.read_named_lane(op)),
            Code::ReadFirstLane => step!(self, |run, op| run.read_lane(op, run.file.active.lowest_or_zero(), 0)),
            Code::Shuffle(id) => step!(self, |run, op| run.shuffle(id, op)),
            Code::ShuffleOr(id) => step!(self, |run, op| run.shuffle_or(id, op)),
            Code::ShuffleMask(id) => step!(self, |run, op| run.shuffle_mask(id, op)),
            Code::Gather => step!(self, |run, op| run.gather(op)),
            Code::Scatter => step!(self, |run, op| run.scatter(op)),
            Code::Stage { position, .. } => step!(Baseline, |run, op| run.stage(position, op)),
            Code::Matrix(id) => step!(Baseline, |run, op| run.multiply_matrices(id)),
            Code::Unstage(position) => step!(self, |run, op| run.unstage(position, op)),
            Code::Activate => step!(self, |run, op| run.activate(op)),
            Code::BufferAddress(access) => step!(self, |run, op| run.buffer_address(access, op)),
            Code::Load(access) => step!(self, |run, op| run.load(access, op)),
            Code::Store(access) => step!(self, |run, op| run.store(access, op)),
            Code::Atomic(id) => step!(self, |run, op| run.atomic(id, op)),
            Code::Fence | Code::Barrier(_) => step!(Baseline, |run, op| run.fence(op)),
            Code::VolatileLoad(access) => step!(Baseline, |run, op| run.note_volatile(access, false, op)),
            Code::VolatileStore(access) => step!(Baseline, |run, op| run.note_volatile(access, true, op)),
            Code::ForgetStack => step!(Baseline, |run, op| run.forget_stack(op)),
            Code::Kept(id) => step!(Baseline, |run, op| run.check_kept(id, op)),
            Code::Halt => step!(Baseline, |run, op| run.halt()),
            Code::Require(fault) => step!(self, |run, op| run.require(op, fault)),
            Code::Count { segment, instructions } => step!(self, |run, op| run.count(segment, instructions)),
            Code::Observe(point) => step!(self, |run, op| run.observe(point, op)),
            Code::Record => step!(self, |run, op| run.record(op)),
            Code::JumpIf(_) => step!(self, |run, op| run.condition(op)),
            Code::Jump(_) => Box::new(|_, _| Flow::Jump),
            Code::Label(_) => Box::new(|_, _| Flow::Next),
            Code::Exit => Box::new(|_, _| Flow::Stop),
        }
    }
}
