//! Whether finished code waits long enough: for memory (`waits`), and between instructions that the hardware does not
//! keep apart (`hazards`). Both follow every path of the control flow graph, and run nothing.

mod hazards;
mod lapse;
mod operands;
mod waits;

pub use hazards::hazards;
pub use lapse::{Lapse, LapseKind};
pub use waits::{Entry, missing_waits};
