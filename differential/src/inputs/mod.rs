//! The input of each trial, which follows from the seed, the trial's number and how the code uses its inputs.

mod generator;
mod values;
mod workgroup;

pub(crate) use generator::Generator;
