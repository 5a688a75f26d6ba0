//! Passes that run in process, without LLVM.
//!
//! Each does one of LLVM's transformations, and leaves alone any instruction that it does not understand.

mod builder;
mod dpp_combine;
mod expansion;
mod legalize_fsin;
mod legalize_sextload;
mod select_tbuffer_load;
mod split_buffer_load;
mod uniformity;
mod waterfall;

use wavecheck_isa::Target;
use wavecheck_isa::mir::Function;

use super::interface::Pass;
use crate::failure::PassFailure;

type Transform = fn(&mut Function, Target) -> Result<(), PassFailure>;

const PASSES: [(&str, Transform); 5] = [
    ("dpp-combine", dpp_combine::run),
    ("legalize-sextload", legalize_sextload::run),
    ("legalize-fsin", legalize_fsin::run),
    ("split-buffer-load", split_buffer_load::run),
    ("select-tbuffer-load", select_tbuffer_load::run),
];

/// The names that [`by_name`] knows.
pub const NAMES: &[&str] = &[PASSES[0].0, PASSES[1].0, PASSES[2].0, PASSES[3].0, PASSES[4].0];

/// Finds a pass by its name, without `builtin:`.
pub fn by_name(name: &str) -> Option<Box<dyn Pass>> {
    let (_, transform) = PASSES.into_iter().find(|(known, _)| *known == name)?;
    Some(Box::new(Builtin { name: format!("builtin:{name}"), transform }))
}

struct Builtin {
    name: String,
    transform: Transform,
}

impl Pass for Builtin {
    fn name(&self) -> &str {
        &self.name
    }

    fn run(&self, function: &mut Function, target: Target) -> Result<(), PassFailure> {
        (self.transform)(function, target)
    }
}
