//! Runs the micro-IR. It knows no opcode, and never sees MIR.
//!
//! Before a run, each operation becomes a *step*: a small function for its primitive (`step`). A step is one
//! pass over the lanes of the register file (`registers`), where each value has a mask of its undefined bits. Most
//! values have none, so a step first tests for that, and works the masks out only when it must.

mod access;
mod address;
mod audit;
mod bank;
mod breach;
mod compiler;
mod cross_lane;
mod float;
mod float_step;
mod int;
mod journal;
mod matrix;
mod memory;
mod nudge;
mod opaque;
mod options;
mod outcome;
mod packed;
mod page;
mod paged;
mod registers;
mod rivals;
mod run;
mod step;
mod tracer;
mod volatile;
mod wave;
mod workgroup;

pub use journal::{Deed, Entry};
pub use memory::Dwords;
pub use options::{Mode, Nudge, RunOptions};
pub use outcome::{Event, Observed, Outcome, VolatileAccess};
pub(crate) use registers::RegisterFile;
pub use rivals::Race;
pub(crate) use wave::Runnable;
