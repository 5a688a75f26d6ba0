//! The few loops that the compiler cannot vectorise well by itself, written with AVX2 intrinsics.
//!
//! This is the project's only `unsafe` code, and it rests on two facts. An [`Avx2`] exists only on a processor that has
//! every feature used here. And the transmutations are between arrays of plain numbers of the same size, for which
//! any bits are valid. Each function has a portable twin where it is called, and a property test holds them equal.

#![allow(unsafe_code)]

use crate::lanes::Lanes;
use crate::primitive::Permutation;

/// Proof that the processor has AVX2 and F16C.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug)]
pub(super) struct Avx2(());

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::*;
    use crate::lanes::LANES;

    /// Eight lanes.
    #[inline(always)]
    fn chunk(lanes: &Lanes, index: usize) -> __m256i {
        unsafe { transmute::<[u32; 8], __m256i>(lanes.0.as_chunks().0[index % 8]) }
    }

    #[inline(always)]
    fn lanes(mut chunk: impl FnMut(usize) -> __m256i) -> Lanes {
        let all = [chunk(0), chunk(1), chunk(2), chunk(3), chunk(4), chunk(5), chunk(6), chunk(7)];
        Lanes(unsafe { transmute::<[__m256i; 8], [u32; LANES]>(all) })
    }

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c")).then_some(Self(()))
        }

        /// The bits of the f32 that each half is. The high halves are zero.
        #[inline(always)]
        pub fn widen_halves(self, halves: &Lanes) -> Lanes {
            lanes(
                #[inline(always)]
                |index| unsafe {
                    let packed = _mm_packus_epi32(
                        _mm256_castsi256_si128(chunk(halves, index)),
                        _mm256_extracti128_si256::<1>(chunk(halves, index)),
                    );
                    _mm256_castps_si256(_mm256_cvtph_ps(packed))
                },
            )
        }

        #[inline(always)]
        pub fn narrow_singles(self, singles: &Lanes) -> Lanes {
            lanes(
                #[inline(always)]
                |index| unsafe {
                    _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_castsi256_ps(chunk(
                        singles, index,
                    ))))
                },
            )
        }

        /// A chunk of doubles, in the order that undoing the interleaving restores.
        #[inline(always)]
        fn join(self, low: &Lanes, high: &Lanes, index: usize) -> [u64; 8] {
            let (low, high) = (chunk(low, index), chunk(high, index));
            unsafe {
                transmute::<[__m256i; 2], [u64; 8]>([
                    _mm256_unpacklo_epi32(low, high),
                    _mm256_unpackhi_epi32(low, high),
                ])
            }
        }

        /// Applies a function to doubles that are held as their low and high dwords.
        #[inline(always)]
        pub fn map_doubles(
            self,
            [a0, a1, b0, b1, c0, c1]: [&Lanes; 6],
            function: impl Fn(u64, u64, u64) -> u64,
        ) -> [Lanes; 2] {
            let [mut low, mut high] = [[chunk(&Lanes::ZERO, 0); 8]; 2];
            for index in 0..8 {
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
            [lanes(|index| low[index]), lanes(|index| high[index])]
        }

        #[inline(always)]
        pub fn permute(self, values: &Lanes, permutation: &Permutation) -> Lanes {
            lanes(
                #[inline(always)]
                |index| unsafe {
                    let (control, [first, second]) = (chunk(&permutation.controls, index), permutation.chunks[index]);
                    let first = _mm256_permutevar8x32_ps(_mm256_castsi256_ps(chunk(values, first.into())), control);
                    let second = _mm256_permutevar8x32_ps(_mm256_castsi256_ps(chunk(values, second.into())), control);
                    _mm256_castps_si256(_mm256_blendv_ps(first, second, _mm256_castsi256_ps(control)))
                },
            )
        }
    }
}

/// No value has this type.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy, Debug)]
pub(super) enum Avx2 {}

#[cfg(not(target_arch = "x86_64"))]
impl Avx2 {
    pub fn detect() -> Option<Self> {
        None
    }

    pub fn widen_halves(self, _: &Lanes) -> Lanes {
        match self {}
    }

    pub fn narrow_singles(self, _: &Lanes) -> Lanes {
        match self {}
    }

    pub fn map_doubles(self, _: [&Lanes; 6], _: impl Fn(u64, u64, u64) -> u64) -> [Lanes; 2] {
        match self {}
    }

    pub fn permute(self, _: &Lanes, _: &Permutation) -> Lanes {
        match self {}
    }
}
