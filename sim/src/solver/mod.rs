//! Finds changes to the input of a traced run that give some value in it a wanted one.
//!
//! It walks back from that value, and at each operation works out what one operand would have to be if the others
//! stayed as they were, until it comes to a register, an argument or memory (`invert`). That is wrong where the other
//! operands depend on the same input, so an answer is only a good guess, for the next run to try. `aims` asks for
//! near misses and both outcomes of a comparison, and `repair` for an end to a fault.

mod aims;
mod invert;
mod memory;
mod repair;
mod search;

pub use aims::{Aim, Comparison};
pub use search::{Assignment, Solver, Source};
