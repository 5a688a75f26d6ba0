//! The input of each trial, which follows from the seed, how the code uses its inputs and what earlier trials did.
//!
//! `usage` is what the code shows of its inputs, and `trial` makes the choices that all parts of one input share. From
//! those, `generator` draws the `workgroup`, a kernel's `arguments`, the registers (of which `places` has the
//! addresses) and the `filler` of memory. `steering` makes further inputs out of earlier ones.

mod arguments;
mod assign;
mod caller;
mod filler;
mod generator;
mod places;
mod scout;
mod steering;
mod trial;
mod usage;
mod values;
mod workgroup;

pub(crate) use caller::Caller;
pub(crate) use generator::Generator;
pub(crate) use scout::MOST_IN_FOCUS;
pub(crate) use steering::Steering;
