//! Random functions.
//!
//! A function is a list of steps, each with a seed of its own. A step writes one construct, and takes each operand
//! from the values in scope or writes another construct to make it. So any list of seeds gives a valid function, and
//! proptest shrinks one by leaving steps out and making them shallower. Results that nothing uses are returned.

mod constants;
mod dice;
mod generic;
mod ir;
mod listing;
mod machine;
mod menu;
mod mutate;
mod step;

use proptest::prelude::Strategy;
use wavecheck_isa::mir::Function;
use wavecheck_isa::{Dialect, Target};

use super::profile::Profile;
pub(super) use dice::Dice;
pub(super) use ir::{IrProgram, mutated as mutated_ir};
use menu::Menu;
pub(super) use mutate::mutated;
pub(super) use step::Step;
use step::recipes;

const MOST_STEPS: usize = 4;
pub(super) const MOST_IR_STEPS: usize = 5;

/// Functions that pass the machine verifier of this version of LLVM, and return what they compute.
///
/// For a stage that has a [`preparation`](super::Stage::preparation), they are the input of those passes.
pub fn programs(profile: Profile, target: Target, dialect: Dialect) -> impl Strategy<Value = Function> {
    let menu = Menu::new(profile, target, dialect);
    recipes(1..=MOST_STEPS).prop_map(move |(setting, steps)| match profile.is_generic() {
        true => generic::function(&menu, setting, &steps),
        false => machine::function(&menu, setting, &steps),
    })
}

/// Modules of LLVM IR that this version of LLVM reads. Each has a function or a kernel named `generated`, which returns
/// or stores what it computes.
pub fn ir_programs(target: Target, dialect: Dialect) -> impl Strategy<Value = String> {
    let write =
        move |(setting, steps): (_, Vec<_>)| IrProgram::new("generated", target, dialect, setting, &steps).to_string();
    recipes(1..=MOST_IR_STEPS).prop_map(write)
}
