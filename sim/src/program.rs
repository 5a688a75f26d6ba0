//! A function that is ready to run, and the wave that runs it.

use std::collections::BTreeMap;

use wavecheck_isa::mir::Function;

use crate::abi::{Context, Environment, Snapshot};
use crate::engine::{Nudge, Outcome, RegisterFile, RunOptions, Runnable};
use crate::lower::{Instrumentation, LowerError, Refusal, lower};
use crate::machine::assumption::Assumption;
use crate::machine::launch::Launch;
use crate::machine::start::Start;
use crate::machine::unknown::UnknownFunction;
use crate::micro::inputs::{Input, find_inputs, reads_unwritten};
use crate::micro::trace::Trace;
use crate::micro::{Code, Leeway, Op, UnknownUse};
use crate::primitive::{FloatOp, IntOp};
use crate::solver::{Assignment, Solver};

/// A function that is ready to run.
#[derive(Debug)]
pub struct Program {
    runnable: Runnable,
    assumptions: Vec<(usize, Assumption)>,
    inputs: Vec<Input>,
}

impl Program {
    /// `function` is one of the versions that `environment` was made from.
    pub fn new(
        function: &Function,
        environment: &Environment<'_>,
        instrumentation: Instrumentation,
    ) -> Result<Self, Refusal> {
        let Context { ir, callees, .. } = environment.context;
        Self::of(Snapshot { function, ir, callees }, environment, instrumentation)
    }

    /// Likewise, for a version that has a module of its own.
    #[doc(hidden)]
    pub fn of(
        snapshot: Snapshot<'_>,
        environment: &Environment<'_>,
        instrumentation: Instrumentation,
    ) -> Result<Self, Refusal> {
        let (mut executable, assumptions) = lower(snapshot, environment, instrumentation)?;
        Ok(Self { inputs: find_inputs(&mut executable), runnable: Runnable::new(executable), assumptions })
    }

    /// [`Self::new`] with no instrumentation, and the error as text.
    pub fn lower(function: &Function, environment: &Environment<'_>) -> Result<Self, LowerError> {
        Ok(Self::new(function, environment, Instrumentation::None)?)
    }

    /// Likewise, with [`Instrumentation::Trace`].
    pub fn lower_traced(function: &Function, environment: &Environment<'_>) -> Result<Self, LowerError> {
        Ok(Self::new(function, environment, Instrumentation::Trace)?)
    }

    /// Likewise, with [`Instrumentation::Audit`].
    pub fn lower_audited(function: &Function, environment: &Environment<'_>) -> Result<Self, LowerError> {
        Ok(Self::new(function, environment, Instrumentation::Audit)?)
    }

    /// The physical registers that are read on entry and that the calling convention does not fix.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    fn code(&self) -> impl Iterator<Item = &Op> {
        self.runnable.executable.tables.code.iter()
    }

    /// Whether some operation has an error bound.
    pub fn is_approximate(&self) -> bool {
        self.code().any(|op| matches!(op.code, Code::Approximate(..)))
    }

    /// How many operations have a bound of this kind.
    #[doc(hidden)]
    pub fn approximations(&self, leeway: Leeway) -> usize {
        let has_it = |op: &&Op| matches!(op.code, Code::Approximate(_, bound) if bound.leeway() == leeway);
        self.code().filter(has_it).count()
    }

    #[doc(hidden)]
    pub fn unknown_functions(&self) -> &BTreeMap<UnknownFunction, UnknownUse> {
        &self.runnable.executable.unknowns
    }

    /// For a trace of this program. `permits` says which changes leave an input that could have been drawn.
    #[doc(hidden)]
    pub fn solver<'a>(
        &'a self,
        trace: &'a Trace,
        start: &'a Start<'a>,
        permits: &'a dyn Fn(Assignment) -> bool,
        seed: u64,
    ) -> Solver<'a> {
        Solver::new(trace, &self.runnable.executable, start, permits, seed)
    }

    /// The widths of the floats that the code computes.
    pub fn float_widths(&self) -> impl Iterator<Item = u32> {
        self.runnable.executable.tables.without_error_bounds().filter_map(|op| match op.code {
            Code::Float(_, format, _) | Code::Approximate(format, _) => Some(format.bits()),
            Code::PackedFloat(_) => Some(16),
            Code::Stage { number, .. } if !number.is_integer() => Some(number.bits().max(16)),
            _ => None,
        })
    }

    /// Whether a float that may be inexact is converted to a wider one, which its error then moves in coarse steps.
    #[doc(hidden)]
    pub fn widens_an_approximation(&self) -> bool {
        let tables = &self.runnable.executable.tables;
        let mut is_inexact = vec![false; tables.slot_keys()];
        Vec::from_iter(tables.without_error_bounds()).into_iter().rev().any(|op| {
            let inherits = op.src.iter().any(|slot| is_inexact[slot.key()]);
            for slot in op.results() {
                is_inexact[slot.key()] = inherits || matches!(op.code, Code::Approximate(..));
            }
            inherits && matches!(op.code, Code::Float(FloatOp::From(from), to, _) if from.bits() < to.bits())
        })
    }

    pub fn accesses_memory(&self) -> bool {
        self.code().any(|op| matches!(op.code, Code::Load(_) | Code::Store(_) | Code::Atomic(_)))
    }

    /// Whether an undefined bit might arise, other than in the payload of a NaN.
    pub fn may_be_undefined(&self, launch: &Launch) -> bool {
        let undefines =
            |op: &Op| matches!(op.code, Code::Junk | Code::Scalar(IntOp::Undefine) | Code::Vector(IntOp::Undefine));
        reads_unwritten(&self.runnable.executable, launch) || self.accesses_memory() || self.code().any(undefines)
    }

    /// The disputed facts that instructions rely on, each with the instruction's position.
    pub fn assumptions(&self) -> &[(usize, Assumption)] {
        &self.assumptions
    }
}

/// The registers of a wave. One can run any number of programs, and keeps its allocations between them.
#[derive(Debug, Default)]
pub struct Wave {
    file: RegisterFile,
    /// For a launch of several waves.
    crew: Vec<RegisterFile>,
}

impl Wave {
    pub fn run(&mut self, program: &Program, start: &Start<'_>, options: &RunOptions) -> Outcome {
        self.run_nudged(program, start, options, Nudge::Still)
    }

    #[doc(hidden)]
    pub fn trace(&mut self, program: &Program, start: &Start<'_>, options: &RunOptions, trace: &mut Trace) {
        program.runnable.trace(&mut self.file, start, options, trace);
    }

    /// Runs with each approximate result moved within its error bound.
    pub fn run_nudged(
        &mut self,
        program: &Program,
        start: &Start<'_>,
        options: &RunOptions,
        nudge: Nudge<'_>,
    ) -> Outcome {
        match start.launch.is_whole() {
            true => program.runnable.run_whole(&mut self.crew, start, options, nudge, &mut || {}),
            false => program.runnable.run(&mut self.file, start, options, nudge),
        }
    }

    /// Runs a launch of several waves, and calls `progress` after each workgroup.
    #[doc(hidden)]
    pub fn run_whole(
        &mut self,
        program: &Program,
        start: &Start<'_>,
        options: &RunOptions,
        progress: &mut dyn FnMut(),
    ) -> Outcome {
        program.runnable.run_whole(&mut self.crew, start, options, Nudge::Still, progress)
    }
}

impl Outcome {
    /// Whether the instruction at this position ran. A vector instruction must have had an active lane.
    pub fn ran(&self, program: &Program, position: usize) -> bool {
        let place = program.runnable.executable.segments.get(position);
        place.is_some_and(|place| self.coverage[place.segment as usize] >= place.needed)
    }
}
