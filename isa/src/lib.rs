//! What AMD GPU code is: processors, registers, opcodes and their operands, and LLVM's Machine IR as text.
//!
//! Nothing here knows what an instruction does; that is the job of `wavecheck-sim`.
//!
//! ```
//! use wavecheck_isa::mir::Module;
//!
//! let mut module: Module = "
//! name: double
//! body: |
//!   bb.0:
//!     %0:vgpr_32 = COPY $vgpr0
//! ".parse()?;
//!
//! let function = &mut module.functions[0];
//! let add = function.parse_instruction("%1:vgpr_32 = V_ADD_U32_e32 %0, %0, implicit $exec")?;
//! assert_eq!((add.operands.len(), add.implicit.len()), (2, 1));
//! function.blocks[0].instructions.push(add);
//! assert!(module.to_string().contains("    %1:vgpr_32 = V_ADD_U32_e32 %0, %0, implicit $exec\n"));
//! # Ok::<(), wavecheck_isa::mir::SyntaxError>(())
//! ```

#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod decode;
mod dialect;
pub mod dpp;
mod field;
pub mod ir;
mod literal;
pub mod mir;
#[doc(hidden)]
pub mod opcode;
#[doc(hidden)]
pub mod ordering;
mod predicate;
mod register;
mod target;
#[doc(hidden)]
pub mod timing;
mod ty;
pub mod valu;

pub use dialect::Dialect;
pub use register::{Bank, PhysReg, RegClass, RegFile, SubReg, Unit};
#[doc(hidden)]
pub use target::{
    BufferRules, Features, SumRules, Switches, WaveSize, processor_of_triple, split_target_id, stated_in,
};
pub use target::{Generation, Target, UnsupportedTarget};
pub use ty::{AddressSpace, Type};
