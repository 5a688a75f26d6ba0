//! What surrounds an operation: reading its operands, applying its modifiers and writing its results. There is a module
//! for each chapter of operations.

mod control;
mod cross_lane;
mod dispatch;
mod dpp;
mod ending;
mod fast_math;
mod generic;
mod indirect;
mod intrinsic;
mod memory;
mod modifiers;
pub(super) mod output;
mod pseudo;
mod rearrange;
mod scalar;
mod vector;

pub(super) use dispatch::dispatch;
