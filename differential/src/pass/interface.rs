//! What a pass is.

use wavecheck_isa::Target;
use wavecheck_isa::mir::{Function, Module};

use crate::failure::PassFailure;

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
