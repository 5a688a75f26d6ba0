//! Picks the machine code that runs each operation.
//!
//! Every primitive gets a small function of its own, with its constants folded in, so that running an operation is one
//! call. What such a function uses must be `#[inline(always)]`: it is compiled once with AVX2 and once without.
//! A debug build folds nothing, so there a function that serves many primitives is not inlined. Copying all of it into
//! every step would take many minutes.

use std::fmt;

use super::simd::Body;
use super::{Avx2, Mode, Run};
use crate::micro::{Code, Denormals, Op};
use crate::primitive::{
    Double, Encoding, FloatOp, FlushedSingle, Format, Fusion, Half, IntOp, PackedFloat, PackedInt, Single, Test,
    with_fusion, with_int_op, with_packed_float, with_packed_int,
};
use crate::{Fault, LaneMask};

/// Where a run goes after an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Jump,
    Stop,
}

/// What an operation may return.
trait Ending {
    fn flow(self, run: &mut Run<'_>, op: &Op) -> Flow;
}

impl Ending for () {
    #[inline(always)]
    fn flow(self, _: &mut Run<'_>, _: &Op) -> Flow {
        Flow::Next
    }
}

impl Ending for Flow {
    #[inline(always)]
    fn flow(self, _: &mut Run<'_>, _: &Op) -> Flow {
        self
    }
}

impl<T: Ending> Ending for Result<T, Fault> {
    #[inline(always)]
    fn flow(self, run: &mut Run<'_>, op: &Op) -> Flow {
        match self {
            Ok(ending) => ending.flow(run, op),
            Err(fault) => {
                run.outcome.fault = Some((fault, op.origin as usize));
                Flow::Stop
            }
        }
    }
}

pub(super) type Step = Box<dyn Fn(&mut Run<'_>, &Op) -> Flow + Send + Sync>;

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

#[derive(Clone, Copy)]
pub(super) struct Compiler {
    pub avx2: Option<Avx2>,
    pub mode: Mode,
}

macro_rules! step {
    ($compiler:expr, |$run:ident, $op:ident| $body:expr) => {
        $compiler.step(
            #[cfg_attr(not(debug_assertions), inline(always))]
            move |$run, $op| $body.flow($run, $op),
        )
    };
}

/// Gives a closure the signature of a step.
fn as_body<B: Body>(body: B) -> B {
    body
}

impl Compiler {
    pub fn compile(self, code: &[Op]) -> Steps {
        Steps {
            reset: step!(self, |run, op| run.file.reset(run.program, run.start)),
            code: code.iter().map(|&op| (self.operation(op.code), op)).collect(),
        }
    }

    /// Each step begins by stating what it was compiled for. That lets the optimiser drop the code for the rest.
    fn step(self, body: impl Body) -> Step {
        macro_rules! given {
            ($avx2:expr, $tracked:expr) => {
                as_body(
                    #[inline(always)]
                    move |run, op| {
                        (run.file.avx2, run.file.tracked) = ($avx2, $tracked);
                        body(run, op)
                    },
                )
            };
        }
        match (self.avx2, self.mode) {
            (None, _) => Box::new(as_body(move |run, op| {
                run.file.avx2 = None;
                body(run, op)
            })),
            (Some(avx2), Mode::Tracked) => avx2.step(given!(Some(avx2), true)),
            (Some(avx2), Mode::Fast) => avx2.step(given!(Some(avx2), false)),
        }
    }

    fn operation(self, code: Code) -> Step {
        match code {
            Code::Scalar(int) => with_int_op!(int, OP => step!(self, |run, op| run.file.scalar_int(OP, op))),
            Code::Vector(int) => with_int_op!(int, OP => step!(self, |run, op| run.file.vector_int(OP, op))),
            Code::Fused(fusion) => with_fusion!(fusion, OP => step!(self, |run, op| run.file.vector_int(OP, op))),
            Code::PackedInt(int) => with_packed_int!(int, OP => step!(self, |run, op| run.file.vector_int(OP, op))),
            Code::PackedFloat(float) => {
                with_packed_float!(float, OP => step!(self, |run, op| run.file.packed_float(OP, op)))
            }
            Code::Float(float, Format::Half, _) => self.float::<Half>(float),
            Code::Float(float, Format::Single, Denormals::Kept) => self.float::<Single>(float),
            Code::Float(float, Format::Single, Denormals::Flushed) => self.float::<FlushedSingle>(float),
            Code::Float(float, Format::Double, _) => self.float::<Double>(float),
            Code::Opaque(id) => step!(self, |run, op| run.opaque(id, op)),
            Code::Nudge(format) => step!(self, |run, op| run.nudge(format, op)),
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
            Code::Activate => step!(self, |run, op| run.activate(op)),
            Code::BufferAddress(access) => step!(self, |run, op| run.buffer_address(access, op)),
            Code::Load(access) => step!(self, |run, op| run.load(access, op)),
            Code::Store(access) => step!(self, |run, op| run.store(access, op)),
            Code::Atomic(id) => step!(self, |run, op| run.atomic(id, op)),
            Code::Fence => step!(self, |run, op| run.outcome.memory.fence()),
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

    fn float<E: Encoding + 'static>(self, float: FloatOp) -> Step {
        use FloatOp::*;
        // Each is both a pattern and the constant that its step is compiled for.
        macro_rules! each {
            ($([$($case:tt)*])*) => {
                match float {
                    $($($case)* => step!(self, |run, op| run.file.float::<E>($($case)*, op)),)*
                }
            };
        }
        each! {
            [Add] [Sub] [Mul] [Div] [Fma] [Sqrt] [ReciprocalRoot] [Trunc] [Floor] [RoundEven] [Clamp]
            [Ldexp] [DivScale] [DivScaleFlag] [DivFmas] [DivFixup]
            [Extreme { max: false, ieee }] [Extreme { max: true, ieee }]
            [Compare { test: Test::Less, negated }] [Compare { test: Test::LessOrEqual, negated }]
            [Compare { test: Test::Equal, negated }] [Compare { test: Test::LessOrGreater, negated }]
            [Compare { test: Test::Ordered, negated }]
            [From(Format::Half)] [From(Format::Single)] [From(Format::Double)]
            [FromInt { signed: false }] [FromInt { signed: true }]
            [ToInt { signed: false }] [ToInt { signed: true }]
        }
    }
}
