//! Turns a function of Machine IR into micro-operations.
//!
//! `driver` walks the blocks in layout order, decodes each instruction once, and gives it to the handler of its
//! chapter. A handler reads the operands, calls a row of `semantics` or builds the result itself, and writes it. It
//! gets only the owners that it needs:
//!
//! - `Scope` is what is known of the function beforehand, and never changes.
//! - `Registers` says where each register lives. Poison is part of that storage, so whatever moves a register
//!   moves its poison.
//! - `Flow` has the labels, the inputs of PHIs, and the masks that structured control flow keeps between instructions.
//! - `Recorder` has the places where values are observed, and the runs of code whose execution is counted.
//!
//! Two things about a register show only when it is written, which in a loop is after it has been read: that a scalar
//! one differs between lanes, and that one may be poison. So the walk is repeated until it discovers neither.

mod calls;
mod driver;
mod facts;
mod fields;
mod flow;
mod handler;
mod recorder;
mod refusal;
mod registers;
mod relocations;
mod scope;
mod sources;
mod storage;
mod widen;

pub(crate) use driver::lower;
pub use refusal::{LowerError, Obstacle, Refusal};
pub use scope::Instrumentation;
