//! Compiled code, run in the interpreter and compared with results that do not come from it.
//!
//! Comparing two versions cannot show an instruction that is modelled wrongly in both. These tests can.

mod folding;
mod host;
mod pipeline;
mod tools;
