//! Loops for AVX2. A *chunk* is the eight lanes that one of its vectors holds.
#![allow(unsafe_code)]

use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute;

use super::host::Host;
use crate::machine::lanes::{Lanes, Side, SideWords};
use crate::machine::permutation::{Chunk, Permutation};

/// Proof that the processor has AVX2 and the features that came with it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

#[inline(always)]
fn chunk<const N: usize>(words: &[u32; N], index: usize) -> __m256i {
    unsafe { transmute::<[u32; 8], __m256i>(words.as_chunks().0[index]) }
}

#[inline(always)]
fn from_chunks(mut chunk: impl FnMut(usize) -> __m256i) -> SideWords {
    unsafe { transmute::<[__m256i; 4], SideWords>([chunk(0), chunk(1), chunk(2), chunk(3)]) }
}

/// The same place. If the optimiser sees one loaded, blended and stored, it uses a masked store, which is far slower.
#[inline(always)]
pub(super) fn disguised(words: &SideWords) -> &SideWords {
    let mut pointer = &raw const *words;
    unsafe {
        asm!("/* {} */", inout(reg) pointer, options(pure, readonly, nostack, preserves_flags));
        &*pointer
    }
}

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        has_all.then_some(Self(()))
    }

    /// `set` where a lane's top bit in `signs` is set, and `clear` elsewhere.
    #[inline(always)]
    fn blend(self, signs: __m256i, set: __m256i, clear: __m256i) -> __m256i {
        unsafe {
            let [clear, set, signs] = transmute::<[__m256i; 3], [__m256; 3]>([clear, set, signs]);
            transmute::<__m256, __m256i>(_mm256_blendv_ps(clear, set, signs))
        }
    }

    #[inline(always)]
    fn widen(self, halves: __m256i) -> [f32; 16] {
        unsafe {
            let [low, high] = transmute::<__m256i, [__m128i; 2]>(halves);
            transmute::<[__m256; 2], [f32; 16]>([_mm256_cvtph_ps(low), _mm256_cvtph_ps(high)])
        }
    }

    /// Applies a function to sixteen halves as f32, and rounds its results to halves.
    #[inline(always)]
    fn on_halves(self, [a, b, c]: [__m256i; 3], function: &impl Fn(f32, f32, f32) -> f32) -> __m256i {
        let (mut a, b, c) = (self.widen(a), self.widen(b), self.widen(c));
        for lane in 0..16 {
            a[lane] = function(a[lane], b[lane], c[lane]);
        }
        unsafe {
            let [low, high] = transmute::<[f32; 16], [__m256; 2]>(a);
            _mm256_set_m128i(
                _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(high),
                _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(low),
            )
        }
    }

    /// The low halves of two chunks, interleaved.
    #[inline(always)]
    fn low_halves(self, words: &SideWords, pair: usize) -> __m256i {
        let (even, odd) = (chunk(words, 2 * pair), chunk(words, 2 * pair + 1));
        unsafe { _mm256_blend_epi16::<0xaa>(even, _mm256_slli_epi32::<16>(odd)) }
    }

    /// A chunk of doubles, in the order that undoing the interleaving restores.
    #[inline(always)]
    fn join(self, low: &SideWords, high: &SideWords, index: usize) -> [u64; 8] {
        let (low, high) = (chunk(low, index), chunk(high, index));
        unsafe {
            transmute::<[__m256i; 2], [u64; 8]>([_mm256_unpacklo_epi32(low, high), _mm256_unpackhi_epi32(low, high)])
        }
    }
}

impl Host for Avx2 {
    #[inline(always)]
    fn call<A, B, R>(self, body: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2,f16c,fma,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx2<A, B, R>(body: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
            body(a, b)
        }
        unsafe { with_avx2(body, a, b) }
    }

    #[inline(always)]
    fn select(self, mask: u32, set: &SideWords, clear: &SideWords) -> SideWords {
        const TO_THE_TOP: Lanes = Lanes::counting(31, u32::MAX);
        from_chunks(
            #[inline(always)]
            |index| {
                let signs = unsafe { _mm256_sllv_epi32(_mm256_set1_epi32(mask as i32), chunk(&TO_THE_TOP.0, index)) };
                self.blend(signs, chunk(set, index), chunk(clear, index))
            },
        )
    }

    #[inline(always)]
    fn sign_bits(self, words: &SideWords) -> u32 {
        unsafe {
            let low = _mm256_packs_epi32(chunk(words, 0), chunk(words, 1));
            let high = _mm256_packs_epi32(chunk(words, 2), chunk(words, 3));
            // Packing keeps to each half of a vector, and so leaves the groups of four out of order.
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(_mm256_packs_epi16(low, high), order)) as u32
        }
    }

    #[inline(always)]
    fn merge(self, target: &mut SideWords, new: &SideWords, mask: u32) {
        *target = self.select(mask, new, disguised(target));
    }

    #[inline(always)]
    fn permute(self, values: &Lanes, permutation: &Permutation, side: Side) -> SideWords {
        let Some(blends) = &permutation.blends else { return self.look_up(values, permutation.sources.side(side)) };
        from_chunks(
            #[inline(always)]
            |index| {
                let control = chunk(blends.controls.side(side), index);
                let [first, second] = blends.chunks[4 * side as usize + index];
                let at = |source: Chunk| chunk(&values.0, source as usize);
                unsafe { _mm256_permutevar8x32_epi32(self.blend(control, at(second), at(first)), control) }
            },
        )
    }

    #[inline(always)]
    fn map_doubles(
        self,
        [a0, a1, b0, b1, c0, c1]: [&SideWords; 6],
        function: impl Fn(u64, u64, u64) -> u64,
    ) -> [SideWords; 2] {
        let [mut low, mut high] = [[chunk(a0, 0); 4]; 2];
        for index in 0..4 {
            let (mut a, b, c) = (self.join(a0, a1, index), self.join(b0, b1, index), self.join(c0, c1, index));
            for lane in 0..8 {
                a[lane] = function(a[lane], b[lane], c[lane]);
            }
            unsafe {
                let [first, second] = transmute::<[u64; 8], [__m256; 2]>(a);
                low[index] = _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(first, second));
                high[index] = _mm256_castps_si256(_mm256_shuffle_ps::<0b11_01_11_01>(first, second));
            }
        }
        [from_chunks(|index| low[index]), from_chunks(|index| high[index])]
    }

    #[inline(always)]
    fn map_halves(self, [a, b, c]: [&SideWords; 3], function: impl Fn(f32, f32, f32) -> f32) -> Option<SideWords> {
        let mut results = [chunk(a, 0); 4];
        for pair in 0..2 {
            let operands = [self.low_halves(a, pair), self.low_halves(b, pair), self.low_halves(c, pair)];
            let both = self.on_halves(operands, &function);
            unsafe {
                results[2 * pair] = _mm256_and_si256(both, _mm256_set1_epi32(0xffff));
                results[2 * pair + 1] = _mm256_srli_epi32::<16>(both);
            }
        }
        Some(from_chunks(|index| results[index]))
    }

    #[inline(always)]
    fn map_packed_halves(
        self,
        [a, b, c]: [&SideWords; 3],
        function: impl Fn(f32, f32, f32) -> f32,
    ) -> Option<SideWords> {
        Some(from_chunks(
            #[inline(always)]
            |index| self.on_halves([chunk(a, index), chunk(b, index), chunk(c, index)], &function),
        ))
    }
}
