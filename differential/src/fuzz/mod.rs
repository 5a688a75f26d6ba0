//! Finding miscompiles in random programs, and making them small.
//!
//! [`programs`] is a proptest strategy for functions that pass LLVM's machine verifier. A [`Campaign`] feeds them to
//! passes in batches, and hands each mismatch to a [`Reducer`]. Findings with the same [`Cause`] count as one.
//!
//! ```
//! use proptest::test_runner::{Config, TestRunner};
//! use wavecheck::fuzz::{Profile, programs};
//! use wavecheck::isa::{Dialect, Target, mir::Module};
//! use wavecheck::{Checker, Verdict, pass::builtin};
//!
//! let pass = builtin::by_name("dpp-combine").unwrap();
//! let functions = programs(Profile::for_pass(pass.name()).unwrap(), Target::GFX900, Dialect::LLVM_22);
//! TestRunner::new(Config::with_cases(20)).run(&functions, |function| {
//!     let checks = Checker::new(Target::GFX900).check_pass(pass.as_ref(), &Module::new(None, vec![function]));
//!     proptest::prop_assert!(!matches!(checks[0].comparison.verdict, Verdict::Mismatch(_)));
//!     Ok(())
//! }).unwrap();
//! ```

mod campaign;
mod cause;
mod favourites;
mod generate;
mod hunt;
mod ir_cause;
mod liveness;
mod profile;
mod reduce;
mod schedule;
mod statistics;
mod substitutes;

pub use campaign::{Campaign, Case, Outcome, Subject};
pub use cause::Cause;
pub use generate::{ir_programs, programs};
#[doc(hidden)]
pub use hunt::{Catch, Finding, Haul, Hunt};
#[doc(hidden)]
pub use ir_cause::IrCause;
pub use profile::{Profile, Stage};
#[doc(hidden)]
pub use reduce::ir::{IrReducer, Symptom};
pub use reduce::{Miscompile, Reducer};
pub use schedule::{Limit, Shard, ShardError};
pub use statistics::Statistics;
