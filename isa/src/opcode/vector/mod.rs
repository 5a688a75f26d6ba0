//! The vector ALU: VOP1, VOP2, VOPC, VOP3 and VOP3P.

mod compare;
mod float;
mod int;
mod op;
mod packed;
mod row;

pub use compare::{Test, VectorCompare};
pub use float::VectorFloat;
pub use int::VectorInt;
pub use op::VectorOp;
pub use packed::VectorPacked;
pub use row::{HighHalf, VectorRow, VectorTraits};
