//! The scalar ALU: SOP1, SOP2, SOPC and SOPK.

mod row;
mod table;

pub use row::{ExecEffect, ScalarRow, SccResult};
pub use table::ScalarOp;
