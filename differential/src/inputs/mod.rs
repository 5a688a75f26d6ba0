//! The input of each trial, which follows from the seed, how the code uses its inputs and what earlier trials did.

mod assign;
mod caller;
mod generator;
mod scout;
mod steering;
mod values;
mod workgroup;

pub(crate) use caller::Caller;
pub(crate) use generator::Generator;
pub(crate) use scout::MOST_IN_FOCUS;
pub(crate) use steering::Steering;
