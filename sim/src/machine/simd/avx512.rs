//! Loops for AVX-512. A *row* is the sixteen lanes that one of its vectors holds.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::avx2::{Avx2, disguised};
use super::host::Host;
use crate::machine::lanes::{Lanes, SideWords};

/// Proof that the processor has AVX-512, as servers have had it since Skylake.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(());

#[inline(always)]
fn row<const N: usize>(words: &[u32; N], index: usize) -> __m512i {
    unsafe { transmute::<[u32; 16], __m512i>(words.as_chunks().0[index]) }
}

#[inline(always)]
fn from_rows(mut row: impl FnMut(usize) -> __m512i) -> SideWords {
    unsafe { transmute::<[__m512i; 2], SideWords>([row(0), row(1)]) }
}

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512cd");
        (has_all && Avx2::detect().is_some()).then_some(Self(()))
    }

    #[inline(always)]
    fn widen(self, halves: __m512i) -> [f32; 32] {
        unsafe {
            let [low, high] = transmute::<__m512i, [__m256i; 2]>(halves);
            transmute::<[__m512; 2], [f32; 32]>([_mm512_cvtph_ps(low), _mm512_cvtph_ps(high)])
        }
    }

    /// Applies a function to 32 halves as f32, and rounds its results to halves.
    #[inline(always)]
    fn on_halves(self, [a, b, c]: [__m512i; 3], function: &impl Fn(f32, f32, f32) -> f32) -> __m512i {
        let (mut a, b, c) = (self.widen(a), self.widen(b), self.widen(c));
        for lane in 0..32 {
            a[lane] = function(a[lane], b[lane], c[lane]);
        }
        unsafe {
            let [low, high] = transmute::<[f32; 32], [__m512; 2]>(a);
            let low = _mm512_castsi256_si512(_mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(low));
            _mm512_inserti64x4::<1>(low, _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(high))
        }
    }

    /// The low halves of both rows, interleaved.
    #[inline(always)]
    fn low_halves(self, words: &SideWords) -> __m512i {
        unsafe { _mm512_mask_blend_epi16(0xaaaa_aaaa, row(words, 0), _mm512_slli_epi32::<16>(row(words, 1))) }
    }

    /// A row of doubles, in the order that undoing the interleaving restores.
    #[inline(always)]
    fn join(self, low: &SideWords, high: &SideWords, index: usize) -> [u64; 16] {
        let (low, high) = (row(low, index), row(high, index));
        unsafe {
            transmute::<[__m512i; 2], [u64; 16]>([_mm512_unpacklo_epi32(low, high), _mm512_unpackhi_epi32(low, high)])
        }
    }
}

impl Host for Avx512 {
    const FEWEST_LOOKED_UP: u32 = 4;

    #[inline(always)]
    fn call<A, B, R>(self, body: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512cd,avx2,f16c,fma,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx512<A, B, R>(body: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
            body(a, b)
        }
        unsafe { with_avx512(body, a, b) }
    }

    #[inline(always)]
    fn select(self, mask: u32, set: &SideWords, clear: &SideWords) -> SideWords {
        from_rows(
            #[inline(always)]
            |index| unsafe {
                _mm512_mask_blend_epi32((mask >> (16 * index)) as u16, row(clear, index), row(set, index))
            },
        )
    }

    #[inline(always)]
    fn sign_bits(self, words: &SideWords) -> u32 {
        unsafe { u32::from(_mm512_movepi32_mask(row(words, 0))) | u32::from(_mm512_movepi32_mask(row(words, 1))) << 16 }
    }

    #[inline(always)]
    fn merge(self, target: &mut SideWords, new: &SideWords, mask: u32) {
        *target = self.select(mask, new, disguised(target));
    }

    #[inline(always)]
    fn look_up(self, table: &Lanes, indices: &SideWords) -> SideWords {
        from_rows(
            #[inline(always)]
            |index| unsafe {
                let indices = row(indices, index);
                let low = _mm512_permutex2var_epi32(row(&table.0, 0), indices, row(&table.0, 1));
                let high = _mm512_permutex2var_epi32(row(&table.0, 2), indices, row(&table.0, 3));
                _mm512_mask_blend_epi32(_mm512_test_epi32_mask(indices, _mm512_set1_epi32(32)), low, high)
            },
        )
    }

    #[inline(always)]
    fn map_doubles(
        self,
        [a0, a1, b0, b1, c0, c1]: [&SideWords; 6],
        function: impl Fn(u64, u64, u64) -> u64,
    ) -> [SideWords; 2] {
        let [mut low, mut high] = [[row(a0, 0); 2]; 2];
        for index in 0..2 {
            let (mut a, b, c) = (self.join(a0, a1, index), self.join(b0, b1, index), self.join(c0, c1, index));
            for lane in 0..16 {
                a[lane] = function(a[lane], b[lane], c[lane]);
            }
            unsafe {
                let [first, second] = transmute::<[u64; 16], [__m512; 2]>(a);
                low[index] = _mm512_castps_si512(_mm512_shuffle_ps::<0b10_00_10_00>(first, second));
                high[index] = _mm512_castps_si512(_mm512_shuffle_ps::<0b11_01_11_01>(first, second));
            }
        }
        [from_rows(|index| low[index]), from_rows(|index| high[index])]
    }

    #[inline(always)]
    fn map_halves(self, [a, b, c]: [&SideWords; 3], function: impl Fn(f32, f32, f32) -> f32) -> Option<SideWords> {
        let both = self.on_halves([self.low_halves(a), self.low_halves(b), self.low_halves(c)], &function);
        let rows = unsafe { [_mm512_and_si512(both, _mm512_set1_epi32(0xffff)), _mm512_srli_epi32::<16>(both)] };
        Some(from_rows(|index| rows[index]))
    }

    #[inline(always)]
    fn map_packed_halves(
        self,
        [a, b, c]: [&SideWords; 3],
        function: impl Fn(f32, f32, f32) -> f32,
    ) -> Option<SideWords> {
        Some(from_rows(
            #[inline(always)]
            |index| self.on_halves([row(a, index), row(b, index), row(c, index)], &function),
        ))
    }
}
