//! An input, or part of one, as users write and store it.

mod error;
mod format;
mod json;
mod launch;
mod numbers;

pub use error::StateError;
pub(crate) use json::LARGEST_WORKGROUP;
pub use launch::State;
