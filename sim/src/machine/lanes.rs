//! One dword in every lane, and sets of lanes.

use std::ops::{BitAnd, BitOr, Not};

/// The number of lanes in the largest wave. In wave32 the upper half is never active.
pub const LANES: usize = 64;

/// A set of lanes, such as EXEC. Bit `n` is lane `n`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaneMask(pub u64);

impl LaneMask {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    /// The lanes below `count`.
    pub fn first(count: u32) -> Self {
        Self(1u64.checked_shl(count).map_or(u64::MAX, |bit| bit - 1))
    }

    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The lanes, lowest first.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lane = (rest != 0).then(|| rest.trailing_zeros() as usize & (LANES - 1))?;
            rest &= rest - 1;
            Some(lane)
        })
    }

    /// The lane that `V_READFIRSTLANE_B32` reads.
    pub(crate) fn lowest_or_zero(self) -> usize {
        self.0.trailing_zeros() as usize & (LANES - 1)
    }

    pub(crate) fn from_halves(low: u32, high: u32) -> Self {
        Self(u64::from(high) << 32 | u64::from(low))
    }

    pub(crate) fn halves(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> 32) as u32]
    }

    #[inline(always)]
    pub(crate) fn side(self, side: Side) -> u32 {
        self.halves()[side as usize]
    }

    /// The lanes that pass a test. Steps have a quicker way.
    pub(crate) fn of(test: impl Fn(usize) -> bool) -> Self {
        Self((0..LANES).fold(0, |mask, lane| mask | u64::from(test(lane)) << lane))
    }

    /// All ones in the lanes of the set, and zero in the others.
    #[inline(always)]
    pub(crate) fn expand(self) -> Lanes {
        Lanes::from_sides(
            #[inline(always)]
            |side| side_words(|lane| has_lane(self.side(side), lane)),
        )
    }
}

/// Half of the lanes. A step works on one side at a time, and a wave32 has only the low one.
#[derive(Clone, Copy)]
pub(crate) enum Side {
    Low,
    High,
}

const SIDE_LANES: usize = LANES / 2;

/// One dword in each lane of a side.
pub(crate) type SideWords = [u32; SIDE_LANES];

impl Side {
    pub const BOTH: [Self; 2] = [Self::Low, Self::High];

    /// The number in the wave of one of its own lanes.
    #[inline(always)]
    pub fn lane(self, own: usize) -> usize {
        self as usize * SIDE_LANES + own
    }
}

#[inline(always)]
pub(crate) fn side_words(mut word: impl FnMut(usize) -> u32) -> SideWords {
    let mut words = [0; SIDE_LANES];
    for (lane, place) in words.iter_mut().enumerate() {
        *place = word(lane);
    }
    words
}

/// Each lane's bit in the mask of a side. A table vectorises where a shift may not.
pub(crate) const SIDE_BITS: SideWords = {
    let (mut bits, mut lane) = ([0; SIDE_LANES], 0);
    while lane < SIDE_LANES {
        bits[lane] = 1 << lane;
        lane += 1;
    }
    bits
};

/// All ones if a side's mask has the lane.
#[inline(always)]
pub(crate) fn has_lane(mask: u32, lane: usize) -> u32 {
    all_if(mask & SIDE_BITS[lane] == SIDE_BITS[lane])
}

impl BitAnd for LaneMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for LaneMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

#[inline(always)]
pub(crate) fn all_if(condition: bool) -> u32 {
    u32::from(condition).wrapping_neg()
}

/// The helpers here are plain loops, which the compiler vectorises wherever they are inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(64))]
pub(crate) struct Lanes(pub [u32; LANES]);

impl Default for Lanes {
    fn default() -> Self {
        Self::ZERO
    }
}

impl Lanes {
    pub const ZERO: Self = Self([0; LANES]);

    /// `first`, `first + step` and so on, wrapping.
    pub const fn counting(first: u32, step: u32) -> Self {
        let (mut lanes, mut lane) = (Self::ZERO, 0);
        while lane < LANES {
            lanes.0[lane] = first.wrapping_add(step.wrapping_mul(lane as u32));
            lane += 1;
        }
        lanes
    }

    #[inline(always)]
    pub fn splat(word: u32) -> Self {
        Self([word; LANES])
    }

    #[inline(always)]
    pub fn from_fn(mut word: impl FnMut(usize) -> u32) -> Self {
        let mut lanes = Self::ZERO;
        for lane in 0..LANES {
            lanes.0[lane] = word(lane);
        }
        lanes
    }

    #[inline(always)]
    pub fn from_sides(words: impl Fn(Side) -> SideWords) -> Self {
        let mut lanes = Self::ZERO;
        (*lanes.side_mut(Side::Low), *lanes.side_mut(Side::High)) = (words(Side::Low), words(Side::High));
        lanes
    }

    #[inline(always)]
    pub fn side(&self, side: Side) -> &SideWords {
        &self.0.as_chunks().0[side as usize]
    }

    #[inline(always)]
    pub fn side_mut(&mut self, side: Side) -> &mut SideWords {
        &mut self.0.as_chunks_mut().0[side as usize]
    }

    /// Of the two in a row, the dwords from `first` on.
    #[inline(always)]
    pub fn window([low, high]: [&Self; 2], first: usize) -> Self {
        let mut window = Self::ZERO;
        window.0.copy_from_slice(&[low.0, high.0].as_flattened()[first % LANES..][..LANES]);
        window
    }
}
