//! Checks that a compiler pass keeps the behaviour of AMDGPU Machine IR, by running both versions on random lanes.
//!
//! The version after a pass must refine the version before: wherever the first is defined, the second has the same
//! bits. A [`Checker`] draws inputs from a seed, runs both versions on an emulated wave, and gives a [`Verdict`]. That
//! is a test and not a proof, but a mismatch comes with a small input that shows it.
//!
//! # Comparing two versions
//!
//! ```
//! use wavecheck::isa::{Target, ir::IrModule, mir::Module};
//! use wavecheck::{Checker, Verdict};
//!
//! let version = |instruction: &str| {
//!     format!("name: f\nbody: |\n  bb.0:\n    $vgpr0 = {instruction}, implicit $exec\n    SI_RETURN implicit $vgpr0")
//!         .parse::<Module>()
//!         .map(|mut module| module.functions.remove(0))
//! };
//! let sum = version("V_ADD_U32_e32 $vgpr0, $vgpr0")?;
//! let shift = version("V_LSHLREV_B32_e32 1, $vgpr0")?;
//! let narrow_product = version("V_MUL_U32_U24_e32 2, $vgpr0")?;
//!
//! let (checker, ir) = (Checker::new(Target::GFX900), IrModule::default());
//! assert!(matches!(checker.compare(&sum, &shift, &ir, &[]).verdict, Verdict::Preserved));
//!
//! let Verdict::Mismatch(found) = checker.compare(&sum, &narrow_product, &ir, &[]).verdict else { panic!() };
//! assert!(found.summary.starts_with("$vgpr0, lane "));
//! println!("{}\non {}", found.summary, found.input.to_json());
//! # Ok::<(), wavecheck::isa::mir::SyntaxError>(())
//! ```
//!
//! # Checking a pass of your own
//!
//! Implement [`Pass`], and let proptest choose the programs while the checker chooses their inputs.
//! [`Checker::check_pass`] pins the results that nothing uses, so a test function needs no return.
//!
//! ```
//! use proptest::prelude::*;
//! use wavecheck::isa::Target;
//! use wavecheck::isa::mir::{Function, Module, Operand};
//! use wavecheck::{Checker, Pass, PassFailure, Verdict};
//!
//! /// Turns a multiplication by a power of two into a shift.
//! struct MultiplyToShift;
//!
//! impl Pass for MultiplyToShift {
//!     fn name(&self) -> &str {
//!         "multiply-to-shift"
//!     }
//!
//!     fn run(&self, function: &mut Function, _: Target) -> Result<(), PassFailure> {
//!         for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
//!             if let ("V_MUL_LO_U32_e64", [Operand::Immediate(factor @ 1..), _]) =
//!                 (instruction.opcode.as_str(), instruction.operands.as_mut_slice())
//!                 && factor.count_ones() == 1
//!             {
//!                 *factor = factor.trailing_zeros().into();
//!                 instruction.opcode = "V_LSHLREV_B32_e64".into();
//!             }
//!         }
//!         Ok(())
//!     }
//! }
//!
//! proptest!(ProptestConfig::with_cases(16), |(exponent in 0..=6, seed in any::<u64>())| {
//!     let module: Module = format!("
//! name: scale
//! body: |
//!   bb.0:
//!     %0:vgpr_32 = V_MUL_LO_U32_e64 {}, $vgpr0, implicit $exec
//!     S_ENDPGM 0
//! ", 1 << exponent).parse()?;
//!     let mut checker = Checker::new(Target::GFX900);
//!     checker.seed = seed;
//!     for check in checker.check_pass(&MultiplyToShift, &module) {
//!         prop_assert!(matches!(check.comparison.verdict, Verdict::Preserved), "{:?}", check.comparison.verdict);
//!     }
//! });
//! ```
//!
//! [`llc::LlcPass`] is a pass of LLVM behind the same trait, and [`llc::Pipeline`] checks every pass of one compilation.
//!
//! The interpreter is far slower in a debug build. For many cases, add this to your `Cargo.toml`:
//!
//! ```toml
//! [profile.dev.package.wavecheck-sim]
//! opt-level = 2
//! debug-assertions = false
//! ```

mod caveat;
mod changes;
mod compare;
mod difference;
mod element;
mod failure;
pub mod fuzz;
mod hindrance;
mod inputs;
pub mod llc;
mod masks;
pub mod pass;
pub mod run;
mod state;
#[cfg(test)]
mod testing;
mod verdict;

pub use caveat::Caveat;
pub use compare::Checker;
#[doc(hidden)]
pub use compare::Stage;
pub use difference::{
    Difference, DwordPair, Exposure, Quoted, RegisterDifference, RegisterName, Spread, VolatileChange, WaveRace,
};
pub use element::{Element, ElementType, UnknownType, WorkItem};
pub use failure::PassFailure;
pub use hindrance::{Hindrance, Reason};
pub use pass::{Pass, PassCheck};
pub use state::{State, StateError};
pub use verdict::{Change, Comparison, Counterexample, FirstDifference, LaneResult, LaneTrace, Traced, Verdict};
pub use wavecheck_isa as isa;
pub use wavecheck_isa::timing::Shortfall;
pub use wavecheck_sim as sim;
