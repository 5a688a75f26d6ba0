//! Making a function of LLVM IR small, while llc still miscompiles it or fails on it.
//!
//! Each round lists the functions that are one edit simpler, compiles several in one module, and goes on from the
//! smallest that still shows the fault. An edit keeps types and dominance, so nearly every candidate is valid.

mod edits;
mod flow;
mod operations;
mod reducer;
mod tidy;

pub(in crate::fuzz) use operations::operations;
pub use reducer::{IrReducer, Symptom};
pub(in crate::fuzz) use reducer::{assemble, take_apart};
