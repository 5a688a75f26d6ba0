//! The recipe of a function, which is what proptest draws and shrinks.

use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::prelude::{Strategy, any};

/// More than any generator uses.
const DEEPEST: u32 = 4;

/// One construct.
#[derive(Clone, Copy, Debug)]
pub(in crate::fuzz) struct Step {
    pub seed: u64,
    /// How deep a tree of other constructs may make its operands.
    pub depth: u32,
}

impl Step {
    pub fn whole(seed: u64) -> Self {
        Self { seed, depth: DEEPEST }
    }
}

/// A seed for what the whole function shares, and its steps. Those shrink by going away, and by getting shallower.
pub(super) fn recipes(steps: RangeInclusive<usize>) -> impl Strategy<Value = (u64, Vec<Step>)> {
    let seed = || any::<u64>().no_shrink();
    // Nearly every step starts out whole.
    let step = (seed(), any::<u8>()).prop_map(|(seed, depth)| Step { seed, depth: DEEPEST.min(depth.into()) });
    (seed(), vec(step, steps))
}
