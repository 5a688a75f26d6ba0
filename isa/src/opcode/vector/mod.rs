//! The vector ALU: VOP1, VOP2, VOPC, VOP3 and VOP3P.

mod compare;
mod float;
mod int;
mod narrow;
mod op;
pub(super) mod opcodes;
mod packed;
mod row;

pub use compare::{Test, VectorCompare};
pub use float::VectorFloat;
pub use int::VectorInt;
pub use narrow::VectorNarrow;
pub use op::VectorOp;
pub use packed::VectorPacked;
pub use row::{HighHalf, VectorRow, VectorTraits};
