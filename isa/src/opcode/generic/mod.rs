//! GlobalISel's arithmetic, which works on each element of its operands alike, at any width.

mod float;
mod int;
mod op;
mod row;

pub use float::GenericFloat;
pub use int::GenericInt;
pub use op::GenericOp;
pub use row::{GenericRow, GenericTraits};
