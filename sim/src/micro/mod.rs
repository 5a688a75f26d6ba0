//! The micro-IR: flat code of a few dozen operations on numbered slots. Lowering writes it, and the engine runs it.

mod executable;
pub(crate) mod inputs;
mod op;

pub use executable::EventKind;
pub(crate) use executable::{Coverage, Entry, Executable, InSegment, Observation, ObservedOperand, Purpose, Tables};
pub(crate) use op::{Access, Claims, Code, Denormals, Label, Op, Slot, Uniformity};
