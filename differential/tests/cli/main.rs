//! The program as its users call it.

mod desk;
#[cfg(unix)]
mod fake_llc;
mod input;
mod ir;
#[cfg(unix)]
mod real_llc;
#[cfg(unix)]
mod released;
mod run;
mod verdicts;
