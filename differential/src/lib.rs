//! Checks that a compiler pass keeps the behaviour of AMDGPU Machine IR, by running both versions on random lanes.

mod changes;
mod compare;
pub mod llc;
pub mod pass;
pub mod run;
mod state;
#[cfg(test)]
mod testing;
mod verdict;

pub use compare::Checker;
pub use pass::{Pass, PassCheck, PassFailure};
pub use state::{State, StateError};
pub use verdict::{Change, Comparison, Counterexample, FirstDifference, LaneResult, Reason, Verdict};
pub use wavecheck_isa as isa;
pub use wavecheck_sim as sim;
