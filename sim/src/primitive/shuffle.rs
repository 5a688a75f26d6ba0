//! Fixed movements of data between lanes.

use crate::lanes::{LANES, LaneMask, Lanes};

/// A choice of source for each lane, kept as the few rotations of the wave that it is made of.
#[derive(Clone, Debug)]
pub(crate) struct Shuffle {
    sources: [u8; LANES],
    rotations: Vec<Rotation>,
}

#[derive(Clone, Debug)]
struct Rotation {
    distance: usize,
    lanes: LaneMask,
    expanded: Lanes,
}

impl Shuffle {
    /// Beyond this many rotations it is quicker to fetch lane by lane.
    const MOST_ROTATIONS: usize = 4;

    pub fn new(source: impl Fn(u32) -> Option<u32>) -> Self {
        let mut by_distance = [0u64; LANES];
        let sources = std::array::from_fn(|lane| {
            let Some(from) = source(lane as u32) else { return 0 };
            by_distance[(from as usize + LANES - lane) % LANES] |= 1 << lane;
            from as u8
        });
        let rotation =
            |(distance, lanes)| Rotation { distance, lanes: LaneMask(lanes), expanded: LaneMask(lanes).expand() };
        let rotations = by_distance.into_iter().enumerate().filter(|&(_, lanes)| lanes != 0).map(rotation).collect();
        Self { sources, rotations }
    }

    /// The lanes whose source is in `mask`.
    #[inline(always)]
    pub fn of_mask(&self, mask: LaneMask) -> LaneMask {
        let moved = |rotation: &Rotation| LaneMask(mask.0.rotate_right(rotation.distance as u32)) & rotation.lanes;
        self.rotations.iter().map(moved).fold(LaneMask::NONE, |all, lanes| all | lanes)
    }

    /// A lane without a source gets an arbitrary value.
    #[inline(always)]
    pub fn of_values(&self, values: &Lanes) -> Lanes {
        if self.rotations.len() > Self::MOST_ROTATIONS {
            return Lanes::from_fn(|lane| values.0[usize::from(self.sources[lane]) % LANES]);
        }
        let twice = [values.0; 2];
        let mut result = Lanes::ZERO;
        for rotation in &self.rotations {
            let window = &twice.as_flattened()[rotation.distance % LANES..][..LANES];
            result = Lanes::from_fn(|lane| result.0[lane] | (window[lane] & rotation.expanded.0[lane]));
        }
        result
    }
}
