//! Translates a function of LLVM IR into generic MIR, so that an operation has one meaning in one place.
//!
//! A scalar or a vector becomes one generic register, and an aggregate a list of them. Arguments and results pass in
//! the registers of the calling convention (`convention`), so that IR and machine code run on one input. `flow` says
//! how lanes part and meet. Each instruction remembers its line of IR, which reports show in its place.

mod arguments;
mod arithmetic;
mod assembly;
mod buffer;
mod call;
mod classes;
mod code;
mod constant;
mod convention;
mod entry;
mod flow;
mod instruction;
mod intrinsic;
mod memory;
mod order;
mod promise;
mod translator;

pub use convention::{ArgumentRegister, argument_registers, stack_argument_widths};
pub use entry::Translation;
pub use translator::Setting;
