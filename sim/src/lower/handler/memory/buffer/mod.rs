//! Buffer accesses. `selected` and `generic` find an instruction's place in the buffer, and `access` does the rest.

mod access;
mod format;
pub(in crate::lower) mod generic;
mod place;
pub(in crate::lower) mod selected;
