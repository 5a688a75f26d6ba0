//! The micro-IR: flat code of a few dozen operations on numbered slots. Lowering writes it, and the engine runs it.

mod executable;
pub(crate) mod inputs;
mod op;
pub(crate) mod trace;

pub(crate) use executable::{
    Coverage, Entry, Executable, InSegment, Kept, Observation, ObservedOperand, Purpose, Tables,
};
pub use executable::{EventKind, UnknownUse};
pub use op::Leeway;
pub(crate) use op::{Access, Bound, Claims, Code, Denormals, Label, Meeting, Op, Slot, Uniformity, Volatility};
