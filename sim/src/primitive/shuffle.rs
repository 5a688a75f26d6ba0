//! Fixed movements of data between lanes.

use crate::machine::lanes::{LANES, LaneMask};
use crate::machine::permutation::{Permutation, Sources, with_lanes};

/// A choice of source for each lane. A lane without one gets any value.
#[derive(Clone, Debug)]
pub(crate) struct Shuffle {
    /// The rotations of the wave that it is made of: each distance, with the lanes that read so far ahead.
    rotations: Vec<(u32, LaneMask)>,
    pub permutation: Permutation,
}

impl Shuffle {
    pub fn new(sources: &Sources) -> Self {
        let mut by_distance = [0u64; LANES];
        for (lane, source) in with_lanes(sources) {
            by_distance[(source + LANES - lane) % LANES] |= 1 << lane;
        }
        let rotations = (0..).zip(by_distance.map(LaneMask)).filter(|(_, lanes)| !lanes.is_empty()).collect();
        Self { rotations, permutation: Permutation::new(sources) }
    }

    /// The lanes whose source is in `mask`.
    #[inline(never)]
    pub fn of_mask(&self, mask: LaneMask) -> LaneMask {
        let moved = |&(distance, lanes): &(u32, LaneMask)| LaneMask(mask.0.rotate_right(distance)) & lanes;
        self.rotations.iter().map(moved).fold(LaneMask::NONE, |all, lanes| all | lanes)
    }
}
