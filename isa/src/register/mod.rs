//! Registers, their parts and their kinds.

mod class;
mod physical;
mod subreg;

pub use class::{Bank, RegClass};
pub use physical::{PhysReg, RegFile, Unit};
pub use subreg::SubReg;
