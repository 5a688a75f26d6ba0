//! What surrounds an operation: reading its operands, applying its modifiers and writing its results. There is a module
//! for each chapter of operations.

mod control;
mod cross_lane;
mod dispatch;
mod dpp;
mod ending;
mod fast_math;
mod generic;
pub(super) mod hardware;
mod indirect;
mod intrinsic;
mod matrix;
mod memory;
mod modifiers;
pub(super) mod output;
mod permute;
mod pseudo;
mod rearrange;
mod scalar;
mod scalar_float;
pub(super) mod unknown;
mod vector;

pub(super) use dispatch::dispatch;
