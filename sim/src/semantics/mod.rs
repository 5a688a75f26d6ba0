//! What each arithmetic operation computes in one lane.
//!
//! A row is one arm of a `match`, under the name that AMD's manuals give the opcode. Its operands come with the widths
//! that the opcode's row in `wavecheck_isa::opcode` states, and `lower` deals with modifiers, DPP, SDWA and EXEC.

mod arguments;
pub(crate) mod atomic;
pub(crate) mod compare;
mod dot;
pub(crate) mod format;
pub(crate) mod generic;
mod generic_float;
mod generic_int;
pub(crate) mod math;
pub(crate) mod matrix;
mod narrow;
mod packed;
pub(crate) mod scalar;
pub(crate) mod vector;
mod vector_float;
mod vector_int;

pub(crate) use arguments::{Arguments, arguments};
