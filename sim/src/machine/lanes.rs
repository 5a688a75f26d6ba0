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
    pub(crate) fn spread(self) -> Spread {
        // Hidden from the optimiser, which would otherwise make many different shifts of one vector shift.
        let shifts = std::hint::black_box(&[7, 6, 5, 4, 3, 2, 1, 0]);
        let mut spread = Spread::default();
        for (words, half) in spread.0.iter_mut().zip(self.halves()) {
            for (word, &shift) in words.iter_mut().zip(shifts) {
                *word = half.wrapping_shl(shift);
            }
        }
        spread
    }

    /// All ones in the lanes of the set, and zero in the others.
    #[inline(always)]
    pub(crate) fn expand(self) -> Lanes {
        self.spread().expand()
    }
}

/// A mask in two vectors, from which one shift makes the selector of any eight lanes. That spares a merge six loads.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Spread([[u32; 8]; 2]);

impl Spread {
    /// The top bit is set in the lanes of the mask. The other bits mean nothing.
    #[inline(always)]
    pub fn signs(&self) -> Lanes {
        let mut signs = Lanes::ZERO;
        for (chunk, words) in signs.0.as_chunks_mut::<8>().0.iter_mut().enumerate() {
            for (word, spread) in words.iter_mut().zip(self.0[chunk / 4]) {
                *word = spread << (24 - chunk % 4 * 8);
            }
        }
        signs
    }

    #[inline(always)]
    pub fn expand(&self) -> Lanes {
        let signs = self.signs();
        Lanes::from_fn(|lane| (signs.0[lane] as i32 >> 31) as u32)
    }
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

    /// Each lane has the value from `distance` lanes further on.
    #[inline(always)]
    pub fn rotated(&self, distance: usize) -> Self {
        let mut rotated = Self::ZERO;
        rotated.0.copy_from_slice(&[self.0; 2].as_flattened()[distance % LANES..][..LANES]);
        rotated
    }

    /// Takes `new` where `mask` is all ones. Bitwise, since a conditional store compiles to the slow `vmaskmov`.
    #[inline(always)]
    pub fn merge(&mut self, new: &Self, mask: &Self) {
        for lane in 0..LANES {
            self.0[lane] ^= (self.0[lane] ^ new.0[lane]) & mask.0[lane];
        }
    }
}
