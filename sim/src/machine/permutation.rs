//! Movements between lanes, in the form that the host's vector instructions take.

use super::lanes::{LANES, Lanes};

/// The lane that each lane reads, if any.
pub(crate) type Sources = [Option<u8>; LANES];

#[derive(Clone, Debug)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(crate) struct Permutation {
    /// A lane without a source reads lane 0.
    pub sources: Lanes,
    pub blends: Option<Blends>,
}

impl Permutation {
    pub fn new(sources: &Sources) -> Self {
        Self { sources: Lanes::from_fn(|lane| sources[lane].unwrap_or(0).into()), blends: Blends::new(sources) }
    }
}

/// For AVX2: each chunk of eight lanes is made by blending two chunks and permuting the blend, as all of DPP's can be.
#[derive(Clone, Debug)]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(crate) struct Blends {
    pub chunks: [[Chunk; 2]; 8],
    /// In its top bit, whether the blend takes this position from the second chunk. In its low bits, the position in
    /// the blend that this lane reads.
    pub controls: Lanes,
}

/// Eight lanes, by the first of them. Unlike a number, it needs no check of its range.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Chunk {
    L0,
    L8,
    L16,
    L24,
    L32,
    L40,
    L48,
    L56,
}

impl Chunk {
    const ALL: [Self; 8] = [Self::L0, Self::L8, Self::L16, Self::L24, Self::L32, Self::L40, Self::L48, Self::L56];
}

impl Blends {
    fn new(sources: &Sources) -> Option<Self> {
        let chunks: [[u8; 2]; 8] = std::array::from_fn(|chunk| {
            let read = sources[8 * chunk..][..8].iter().flatten().map(|source| source / 8);
            [read.clone().min().unwrap_or(0), read.max().unwrap_or(0)]
        });
        let (mut controls, mut sides) = (Lanes::ZERO, [None; LANES]);
        for (lane, source) in with_lanes(sources) {
            let side = chunks[lane / 8].iter().position(|&chunk| usize::from(chunk) == source / 8)?;
            let position = lane / 8 * 8 + source % 8;
            if *sides[position].get_or_insert(side) != side {
                return None;
            }
            controls.0[position] |= (side as u32) << 31;
            controls.0[lane] |= source as u32 % 8;
        }
        Some(Self { chunks: chunks.map(|pair| pair.map(|chunk| Chunk::ALL[usize::from(chunk)])), controls })
    }
}

/// Each lane that has a source, and that source.
pub(crate) fn with_lanes(sources: &Sources) -> impl Iterator<Item = (usize, usize)> {
    sources.iter().enumerate().filter_map(|(lane, source)| Some((lane, usize::from((*source)?))))
}
