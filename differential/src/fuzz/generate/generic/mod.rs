//! Functions of GlobalISel's generic opcodes.

mod arithmetic;
mod control;
mod memory;
mod shapes;
mod value;
mod writer;

pub(super) use writer::function;
