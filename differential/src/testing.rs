//! Fixtures for unit tests.

use wavecheck_isa::mir::{Function, Module};

/// A function of one block with these instructions.
pub(crate) fn function(instructions: &str) -> Function {
    let body: String = instructions.lines().map(|line| format!("    {}\n", line.trim())).collect();
    let mut module: Module = format!("---\nname: f\nbody: |\n  bb.0:\n{body}...\n").parse().unwrap();
    module.functions.remove(0)
}
