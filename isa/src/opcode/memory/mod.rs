//! Memory opcodes. `access` says what they do and how their operands lie, and the other files spell their names.

pub(super) mod access;
pub(super) mod buffer;
pub(super) mod flat;
pub(super) mod generic;
pub(super) mod local;
mod names;
pub(super) mod scalar;
