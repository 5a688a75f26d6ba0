//! Picks the step that runs each operation: a small function for its primitive, with its constants folded in.

use std::fmt;

use super::compiler::{Ending, Step, compiled, step};
use super::float_step::float_step;
use super::int::OutOfLine;
use super::run::Flow;
use crate::machine::lanes::LaneMask;
use crate::machine::simd::{Baseline, Host, InstructionSet, with_host};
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

impl Steps {
    pub fn new(code: &[Op], widest: InstructionSet) -> Self {
        with_host!(widest, host => Self {
            reset: step!(host, |run, op| run.file.reset(run.program, run.start)),
            code: code.iter().map(|&op| (operation(host, op.code), op)).collect(),
        })
    }
}

fn operation<H: Host>(host: H, code: Code) -> Step {
    /// A tuned step for each primitive of a family, or one general step for all.
    macro_rules! each {
            ($specialize:ident, $primitive:ident, $method:ident, $general:expr) => {
                match H::IS_TUNED {
                    true => $specialize!($primitive, OP => step!(host, |run, op| run.file.$method(host, || OP, op))),
                    false => step!(host, |run, op| run.file.$method(host, || $general, op)),
                }
            };
        }
    match code {
        Code::Scalar(int) => scalar_step(int),
        Code::Vector(int) => each!(with_int_op, int, vector_int, OutOfLine(int)),
        Code::Fused(fusion) => each!(with_fusion, fusion, vector_int, OutOfLine(fusion)),
        Code::PackedInt(int) => each!(with_packed_int, int, vector_int, int),
        Code::PackedFloat(float) => each!(with_packed_float, float, packed_float, float),
        Code::Float(float, Format::Half, _) => float_step::<Half, H>(host, float),
        Code::Float(float, Format::Single, Denormals::Kept) => float_step::<Single, H>(host, float),
        Code::Float(float, Format::Single, Denormals::Flushed) => float_step::<FlushedSingle, H>(host, float),
        Code::Float(float, Format::Double, _) => float_step::<Double, H>(host, float),
        Code::Opaque(id) => step!(host, |run, op| run.opaque(host, id, op)),
        Code::Approximate(format, bound) => step!(host, |run, op| run.nudge(host, format, bound, op)),
        Code::UndefinedBits => step!(host, |run, op| run.undefined_bits(host, op)),
        Code::Choice => step!(Baseline, |run, op| run.choose(op)),
        Code::Junk => step!(host, |run, op| run.junk(host, op)),
        Code::Splat => step!(host, |run, op| run.splat(host, op)),
        Code::MaskToLanes => step!(host, |run, op| run.mask_to_lanes(host, op)),
        Code::SelectByMask => step!(host, |run, op| run.select(host, op, run.file.mask(op, 0))),
        Code::SelectBySource(id) => step!(host, |run, op| run.select_by_source(host, id, op)),
        Code::ToMask => step!(host, |run, op| run.ballot(host, op, LaneMask::ALL)),
        Code::Ballot => step!(host, |run, op| run.ballot(host, op, run.file.active)),
        Code::ReadLane => step!(Baseline, |run, op| run.read_named_lane(op)),
        Code::ReadFirstLane => step!(host, |run, op| run.read_lane(op, run.file.active.lowest_or_zero(), 0)),
        Code::Shuffle(id) => step!(host, |run, op| run.shuffle(host, id, op)),
        Code::ShuffleOr(id) => step!(host, |run, op| run.shuffle_or(host, id, op)),
        Code::ShuffleMask(id) => step!(Baseline, |run, op| run.shuffle_mask(id, op)),
        Code::Gather => step!(host, |run, op| run.gather(host, op)),
        Code::Scatter => step!(host, |run, op| run.scatter(host, op)),
        Code::Stage { position, .. } => step!(Baseline, |run, op| run.stage(position, op)),
        Code::Matrix(id) => step!(host, |run, op| run.multiply_matrices(id)),
        Code::Unstage(position) => step!(host, |run, op| run.unstage(host, position, op)),
        Code::Activate => step!(Baseline, |run, op| run.activate(op)),
        Code::BufferAddress(access) => step!(host, |run, op| run.buffer_address(host, access, op)),
        Code::Load(access) => step!(host, |run, op| run.load(host, access, op)),
        Code::Store(access) => step!(host, |run, op| run.store(host, access, op)),
        Code::Atomic(id) => step!(Baseline, |run, op| run.atomic(id, op)),
        Code::Fence | Code::Barrier(_) => step!(Baseline, |run, op| run.fence(op)),
        Code::VolatileLoad(access) => step!(Baseline, |run, op| run.note_volatile(access, false, op)),
        Code::VolatileStore(access) => step!(Baseline, |run, op| run.note_volatile(access, true, op)),
        Code::ForgetStack => step!(Baseline, |run, op| run.forget_stack(op)),
        Code::Kept(id) => step!(Baseline, |run, op| run.check_kept(id, op)),
        Code::Halt => step!(Baseline, |run, op| run.halt()),
        Code::Require(fault) => step!(host, |run, op| run.require(host, op, fault)),
        Code::Count { segment, instructions } => step!(Baseline, |run, op| run.count(segment, instructions)),
        Code::Observe(point) => step!(Baseline, |run, op| run.observe(point, op)),
        Code::Record => step!(host, |run, op| run.record(op)),
        Code::JumpIf(_) => step!(Baseline, |run, op| run.condition(op)),
        Code::Jump(_) => Box::new(|_, _| Flow::Jump),
        Code::Label(_) => Box::new(|_, _| Flow::Next),
        Code::Exit => Box::new(|_, _| Flow::Stop),
    }
}

/// It needs no vectors, so one copy serves every host.
fn scalar_step(int: IntOp) -> Step {
    with_int_op!(int, OP => Box::new(|run, op| {
        run.file.scalar_int(OP, op);
        Flow::Next
    }))
}
