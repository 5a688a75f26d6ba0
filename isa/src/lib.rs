//! What AMD GCN code is: targets, registers, operand layouts, and LLVM's Machine IR as text.
//!
//! Nothing here knows what an instruction does; that is the job of `wavecheck-sim`.

pub mod dpp;
pub mod ir;
pub mod mir;
mod register;
mod target;
mod ty;
pub mod valu;

pub use register::{Bank, PhysReg, RegClass, RegFile, SubReg, Unit};
pub use target::{Dialect, Generation, Target, UnsupportedTarget};
pub use ty::{AddressSpace, Type};
