//! Fixed movements of data between lanes.

use crate::lanes::{LANES, LaneMask, Lanes};

/// A choice of source for each lane.
#[derive(Clone, Debug)]
pub(crate) struct Shuffle {
    /// A lane without a source names itself.
    sources: [u8; LANES],
    /// The rotations of the wave that it is made of: each distance, with the lanes that read so far ahead.
    rotations: Vec<(u32, LaneMask)>,
    pub permutation: Option<Permutation>,
}

/// A shuffle in which each chunk of eight lanes reads from two chunks at most, as all of DPP's do.
#[derive(Clone, Debug)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(crate) struct Permutation {
    pub chunks: [[u8; 2]; 8],
    /// Each lane's source within its chunk, with the top bit set if that is the second of the two.
    pub controls: Lanes,
}

impl Shuffle {
    pub fn new(source: impl Fn(u32) -> Option<u32>) -> Self {
        let mut by_distance = [0u64; LANES];
        let sources = std::array::from_fn(|lane| {
            let Some(from) = source(lane as u32) else { return lane as u8 };
            by_distance[(from as usize + LANES - lane) % LANES] |= 1 << lane;
            from as u8
        });
        let rotations = (0..).zip(by_distance.map(LaneMask)).filter(|(_, lanes)| !lanes.is_empty()).collect();
        Self { sources, rotations, permutation: Permutation::new(&sources) }
    }

    /// The lanes whose source is in `mask`.
    #[inline(always)]
    pub fn of_mask(&self, mask: LaneMask) -> LaneMask {
        let moved = |&(distance, lanes): &(u32, LaneMask)| LaneMask(mask.0.rotate_right(distance)) & lanes;
        self.rotations.iter().map(moved).fold(LaneMask::NONE, |all, lanes| all | lanes)
    }

    #[inline(never)]
    pub fn of_values(&self, values: &Lanes) -> Lanes {
        Lanes::from_fn(|lane| values.0[usize::from(self.sources[lane]) % LANES])
    }
}

impl Permutation {
    fn new(sources: &[u8; LANES]) -> Option<Self> {
        let chunks: [[u8; 2]; 8] = std::array::from_fn(|chunk| {
            let read = sources[8 * chunk..][..8].iter().map(|source| source / 8);
            [read.clone().min().unwrap_or(0), read.max().unwrap_or(0)]
        });
        let side = |lane: usize| chunks[lane / 8].iter().position(|&chunk| chunk == sources[lane] / 8);
        let controls = Lanes::from_fn(|lane| u32::from(sources[lane] % 8) | u32::from(side(lane) == Some(1)) << 31);
        (0..LANES).all(|lane| side(lane).is_some()).then_some(Self { chunks, controls })
    }
}
