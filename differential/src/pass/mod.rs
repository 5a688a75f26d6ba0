//! Transformations to check.

pub mod builtin;
mod check;
mod interface;
mod pins;
mod reach;

pub use check::PassCheck;
pub(crate) use check::failed_selection;
pub use interface::Pass;
pub(crate) use pins::{Pins, pin};

pub use crate::failure::PassFailure;
