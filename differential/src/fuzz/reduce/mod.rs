//! Making a miscompiled function small.
//!
//! Each round lists the functions that are one edit simpler, gives the pass many of them at once, and goes on from the
//! simplest that is still miscompiled. Edits keep types and register classes, so few candidates fail the verifier.

mod blocks;
mod details;
mod edits;
mod generalize;
pub(super) mod ir;
mod reducer;
mod tidy;

pub use reducer::{Miscompile, Reducer};
