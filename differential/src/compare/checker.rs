//! The settings of a comparison.

use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{Flags, Function};
use wavecheck_isa::{Dialect, Switches, Target};
use wavecheck_sim::Context;

use crate::state::State;

/// Compares versions of functions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checker {
    pub target: Target,
    pub dialect: Option<Dialect>,
    /// All inputs follow from this.
    pub seed: u64,
    /// `None` runs from 20 to 256 trials: more for a small function.
    pub trials: Option<u32>,
    /// Fixes all or part of every input.
    pub input: Option<State>,
    /// Fast-math flags that llc's options give to every float instruction.
    pub assumed_flags: Flags,
    /// The code was compiled with `+enable-flat-scratch`.
    pub flat_scratch: bool,
    /// Whether a pair with few changes gets more trials. Someone who compares just one can wait for them.
    #[doc(hidden)]
    pub is_thorough: bool,
    /// That of llc's `-mtriple`, which counts before the module's.
    pub triple: Option<String>,
    /// The list of llc's `-mattr`.
    pub features: String,
    /// llc was told that the driver empties the caches, so an acquire need not.
    pub(crate) skips_invalidations: bool,
}

impl Checker {
    pub fn new(target: Target) -> Self {
        Self {
            target,
            dialect: None,
            seed: 1,
            trials: None,
            input: None,
            assumed_flags: Flags::empty(),
            flat_scratch: false,
            is_thorough: false,
            triple: None,
            features: String::new(),
            skips_invalidations: false,
        }
    }

    /// Where a kernel's own arguments start in the kernarg segment.
    #[doc(hidden)]
    pub fn first_argument_offset(&self, ir: &IrModule) -> u64 {
        Switches::new(self.target, self.triple.as_deref().or(ir.triple.as_deref()), &self.features)
            .first_argument_offset
    }

    pub(crate) fn context<'a>(&'a self, ir: &'a IrModule, callees: &'a [Function]) -> Context<'a> {
        let mut context = Context::new(self.target, ir);
        (context.dialect, context.callees) = (self.dialect, callees);
        (context.assumed_flags, context.flat_scratch) = (self.assumed_flags, self.flat_scratch);
        (context.triple, context.features) = (self.triple.as_deref(), &self.features);
        context
    }
}
