//! Passes that run in process, without LLVM.

use super::Pass;

/// The names that [`by_name`] knows.
pub const NAMES: &[&str] = &[];

/// Finds a pass by its name, without `builtin:`.
pub fn by_name(_name: &str) -> Option<Box<dyn Pass>> {
    None
}
