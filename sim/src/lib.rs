//! What AMD GPU code does: an interpreter for LLVM Machine IR on one wave of 32 or 64 lanes.
//!
//! A function is lowered once into a flat [`Program`] over a few dozen primitives, and then run on many inputs. Each
//! opcode is a row of a table that builds its result from those primitives, so the rules for undefined bits are
//! written once for each primitive and not for each opcode.
//!
//! ```
//! use wavecheck_isa::{PhysReg, Target, ir::IrModule, mir::Module};
//! use wavecheck_sim::{Context, Environment, Launch, Program, RegisterValue, RunOptions, Wave};
//!
//! let module: Module = "
//! name: double
//! body: |
//!   bb.0:
//!     $vgpr0 = V_ADD_U32_e32 $vgpr0, $vgpr0, implicit $exec
//!     SI_RETURN implicit $vgpr0
//! ".parse()?;
//! let (function, ir) = (&module.functions[0], IrModule::default());
//! let environment = Environment::new(Context::new(Target::GFX900, &ir), &[function]);
//! let program = Program::lower(function, &environment)?;
//!
//! let mut launch = Launch::default();
//! launch.registers.insert(PhysReg::vgpr(0).first(), RegisterValue::Uniform(21));
//! let outcome = Wave::default().run(&program, &environment.start(&launch), &RunOptions::default());
//!
//! let returned = outcome.events().next().and_then(|event| event.operands().next()).ok_or("no result")?;
//! assert_eq!(returned.dwords()[0].values, [42; 64]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod abi;
mod catalog;
mod emit;
mod engine;
mod lower;
mod machine;
mod micro;
mod primitive;
mod program;
mod semantics;
mod solver;

pub use abi::{Context, Environment, fall_off_results};
pub use catalog::{Family, Opcode, Operands, ScalarSignature, SccEffect, opcodes};
pub use engine::{Dwords, Event, Mode, Nudge, Observed, Outcome, RunOptions};
pub use lower::{Instrumentation, LowerError, Obstacle, Refusal};
pub use machine::assumption::Assumption;
pub use machine::fault::Fault;
pub use machine::filler::Filler;
pub use machine::lanes::{LANES, LaneMask};
pub use machine::launch::{Grid, Launch, RegisterValue};
pub use machine::layout::{PAGE_BYTES, Place};
pub use machine::promise::Promise;
pub use machine::start::Start;
pub use machine::unknown::UnknownFunction;
pub use micro::EventKind;
pub use micro::inputs::{Input, Role};
pub use program::{Program, Wave};
#[doc(hidden)]
pub use {
    abi::Snapshot,
    engine::{Deed, Entry as JournalEntry, Race, VolatileAccess},
    machine::simd::{InstructionSet, with_host_vectors},
    machine::{promise::Breach, start::Storer},
    micro::{Leeway, UnknownUse, trace::Trace},
    solver::{Aim, Assignment, Comparison, Solver, Source},
};
