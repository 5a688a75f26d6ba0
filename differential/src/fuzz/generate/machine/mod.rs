//! Functions of machine opcodes, in SSA form or on physical registers.

mod control;
mod detours;
mod memory;
mod moves;
mod scalar;
mod value;
mod vector;
mod writer;

pub(super) use writer::function;
