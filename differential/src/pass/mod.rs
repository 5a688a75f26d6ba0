//! Transformations to check.

pub mod builtin;
mod check;
mod pins;
mod reach;

use wavecheck_isa::Target;
use wavecheck_isa::mir::{Function, Module};

pub use check::PassCheck;
pub(crate) use check::{FAILED_SELECTION, failed_selection};
pub(crate) use pins::Pins;

/// A transformation of machine functions that claims to keep their behaviour.
pub trait Pass: Sync {
    /// What reports call the pass.
    fn name(&self) -> &str;

    /// Transforms one function in place.
    fn run(&self, function: &mut Function, target: Target) -> Result<(), PassFailure>;

    /// Gives one result for each function of the module, in order. Override it if a batch is cheaper than its
    /// functions one by one, or if the pass needs the IR module.
    fn run_on_module(&self, module: &Module, target: Target) -> Vec<Result<Function, PassFailure>> {
        let run_on_copy = |mut function| self.run(&mut function, target).map(|()| function);
        module.functions.iter().cloned().map(run_on_copy).collect()
    }
}

/// Why a pass gave no new version of a function.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PassFailure {
    /// It declined the function, with a diagnostic.
    #[error("{0}")]
    Refused(String),
    /// It died, or wrote something that is not MIR.
    #[error("{0}")]
    Crashed(String),
    /// It was stopped for taking too long or writing too much.
    #[error("{0}")]
    RanAway(String),
}
