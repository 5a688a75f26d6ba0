//! The program as its users call it.

mod desk;
#[cfg(unix)]
mod fake_llc;
#[cfg(unix)]
mod gate;
mod input;
mod ir;
mod launch;
#[cfg(unix)]
mod real_llc;
#[cfg(unix)]
mod released;
mod run;
mod verdicts;
mod workgroup;
