//! Memory instructions. Each family works out a flat address, and `access` moves the bytes for all of them.

pub(super) mod access;
pub(super) mod buffer;
mod descriptor;
pub(super) mod flat;
pub(super) mod generic;
pub(super) mod local;
pub(super) mod scalar;
