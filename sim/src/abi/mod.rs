//! What a function finds when it starts: its calling convention, its frame, and the addresses of globals.

mod dispatch;
mod environment;
mod frame;
mod presets;
mod prologue;
mod promises;
mod results;
mod symbols;

pub(crate) use environment::sets_hardware_register;
pub use environment::{Context, Environment, Snapshot};
pub(crate) use frame::{FRAME_POINTERS, Frame, STACK_POINTER};
pub(crate) use prologue::driver_load;
pub use results::fall_off_results;
pub(crate) use results::returned_operands;
pub(crate) use symbols::Symbol;
