//! Builds micro-operations from expressions over values of any width.
//!
//! A row of an instruction table is a function over [`Value`]s. Calling it emits the primitives that compute its
//! result, so the row needs no rule of its own for undefined bits. Writes to registers wait until [`Builder::commit`],
//! so an instruction reads all its operands before it changes any.

mod arithmetic;
mod builder;
mod combine;
mod cross_lane;
mod float;
mod mask;
mod mode;
pub(crate) mod mode_bits;
mod optimize;
mod rounding;
mod value;

pub(crate) use builder::{Builder, FloatMode, Word};
pub(crate) use mask::{KeptMask, Mask};
pub(crate) use value::Value;
