//! LLVM's Machine IR as a tree, with its reader and printer.
//!
//! The tree keeps whatever it does not interpret as text, so llc reads a printed module as it read the original.

mod error;
mod function;
mod header;
pub(crate) mod inline_asm;
mod instruction;
mod keyword;
mod operand;
mod print;
mod read;
mod yaml;

pub use crate::predicate::{FloatPredicate, IntPredicate};
pub use error::SyntaxError;
pub use function::{Block, Constraint, Function, Module, VirtualInfo};
pub use header::FrameObject;
pub use instruction::{Flags, Instruction, MemoryOperand, SourceLine};
pub use operand::{BlockId, FrameIndex, Operand, RegFlags, RegOperand, Register, VReg};
pub use read::{DumpBody, DumpEntry, read_dump};
pub use yaml::Yaml;
