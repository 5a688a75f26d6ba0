//! The program as its users call it.

mod desk;
#[cfg(unix)]
mod fake_llc;
mod input;
#[cfg(unix)]
mod real_llc;
mod run;
mod verdicts;
