//! What a step may ask of the host, with the portable way to do each.

use crate::machine::lanes::{LANES, Lanes, SIDE_BITS, Side, SideWords, has_lane, side_words};
use crate::machine::permutation::Permutation;

/// Vector instructions. A value is proof that the processor has them.
pub(crate) trait Host: Copy + Send + Sync + 'static {
    /// Whether it is common enough to be worth a loop of its own for each primitive.
    const IS_TUNED: bool = true;

    /// For fewer lanes than this, [`Self::look_up`] is slower than reading one at a time.
    const FEWEST_LOOKED_UP: u32 = LANES as u32;

    /// Calls the body, and compiles all that is inlined into it for these instructions. There is one copy for each
    /// closure, however many call it.
    fn call<A, B, R>(self, body: impl FnOnce(A, B) -> R, a: A, b: B) -> R;

    /// `set` in the lanes of the mask, and `clear` elsewhere.
    fn select(self, mask: u32, set: &SideWords, clear: &SideWords) -> SideWords;

    /// The lanes whose top bit is set.
    fn sign_bits(self, words: &SideWords) -> u32;

    /// Takes the new values in the lanes of the mask.
    #[inline(always)]
    fn merge(self, target: &mut SideWords, new: &SideWords, mask: u32) {
        *target = self.select(mask, new, target);
    }

    /// The table's entry at each index, modulo its length.
    #[inline(always)]
    fn look_up(self, table: &Lanes, indices: &SideWords) -> SideWords {
        side_words(|lane| table.0[indices[lane] as usize % LANES])
    }

    /// [`Self::look_up`] for indices that were known ahead.
    #[inline(always)]
    fn permute(self, values: &Lanes, permutation: &Permutation, side: Side) -> SideWords {
        self.look_up(values, permutation.sources.side(side))
    }

    /// Applies a function to doubles that are held as their low and high dwords.
    #[inline(always)]
    fn map_doubles(self, operands: [&SideWords; 6], function: impl Fn(u64, u64, u64) -> u64) -> [SideWords; 2] {
        let [mut low, mut high] = [SideWords::default(); 2];
        for lane in 0..low.len() {
            let operand = |first: usize| u64::from(operands[first + 1][lane]) << 32 | u64::from(operands[first][lane]);
            let result = function(operand(0), operand(2), operand(4));
            (low[lane], high[lane]) = (result as u32, (result >> 32) as u32);
        }
        [low, high]
    }

    /// Applies a function to the low half of each lane as an f32, and rounds its results to halves. `None` if the host
    /// has no instructions that convert halves.
    #[inline(always)]
    fn map_halves(self, _: [&SideWords; 3], _: impl Fn(f32, f32, f32) -> f32) -> Option<SideWords> {
        None
    }

    /// Likewise for both halves of each lane.
    #[inline(always)]
    fn map_packed_halves(self, _: [&SideWords; 3], _: impl Fn(f32, f32, f32) -> f32) -> Option<SideWords> {
        None
    }
}

/// The instructions that every host has.
#[derive(Clone, Copy)]
pub(crate) struct Baseline;

impl Host for Baseline {
    const IS_TUNED: bool = cfg!(not(target_arch = "x86_64"));

    #[inline]
    fn call<A, B, R>(self, body: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
        body(a, b)
    }

    #[inline(always)]
    fn select(self, mask: u32, set: &SideWords, clear: &SideWords) -> SideWords {
        side_words(|lane| clear[lane] ^ (clear[lane] ^ set[lane]) & has_lane(mask, lane))
    }

    #[inline]
    fn sign_bits(self, words: &SideWords) -> u32 {
        (0..words.len()).fold(0, |mask, lane| mask | SIDE_BITS[lane] & (words[lane] as i32 >> 31) as u32)
    }
}
