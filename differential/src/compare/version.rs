//! One version of a function, ready to run.

use std::cell::OnceCell;

use wavecheck_isa::mir::Function;
use wavecheck_sim::{Environment, Instrumentation, Outcome, Program, Refusal, RunOptions, Snapshot};

use super::sync_points::SyncPoints;

pub(super) struct Version<'a> {
    pub snapshot: Snapshot<'a>,
    pub function: &'a Function,
    pub program: Program,
    pub sync_points: SyncPoints,
    instructions: u64,
    pub environment: &'a Environment<'a>,
    /// Lowered when a difference first needs it.
    audited: OnceCell<Option<Program>>,
}

/// How long a first version may run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Patience {
    /// For an input that can be mended if it loops for longer.
    Short,
    Usual,
    /// For when that leaves no valid trial.
    Long,
}

impl<'a> Version<'a> {
    pub fn new(snapshot: Snapshot<'a>, environment: &'a Environment<'a>) -> Result<Self, Refusal> {
        let (function, program) = (snapshot.function, Program::of(snapshot, environment, Instrumentation::None)?);
        let instructions = function.instructions().count() as u64;
        Ok(Self {
            snapshot,
            function,
            program,
            sync_points: SyncPoints::new(function),
            instructions,
            environment,
            audited: OnceCell::new(),
        })
    }

    /// The checks can take a function past the limit on size, and then there are none.
    pub fn audited(&self) -> &Program {
        let audited =
            self.audited.get_or_init(|| Program::of(self.snapshot, self.environment, Instrumentation::Audit).ok());
        audited.as_ref().unwrap_or(&self.program)
    }

    pub fn options(&self, patience: Patience) -> RunOptions {
        with_steps(match patience {
            Patience::Short => 4 * self.instructions + 4_000,
            Patience::Usual => 4 * self.instructions + 50_000,
            Patience::Long => 4 * self.instructions + 1_000_000,
        })
    }
}

/// What a run that should take about as long as `first` is allowed.
pub(super) fn options_after(first: &Outcome) -> RunOptions {
    with_steps(100 * first.steps() + 100_000)
}

/// Likewise, for a run that lists its accesses and fences.
pub(super) fn journalled_after(first: &Outcome) -> RunOptions {
    let mut options = options_after(first);
    options.keeps_journal = true;
    options
}

fn with_steps(max_steps: u64) -> RunOptions {
    let mut options = RunOptions::default();
    options.max_steps = max_steps;
    options
}
