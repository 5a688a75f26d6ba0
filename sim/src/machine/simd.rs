//! The few loops that the compiler cannot vectorise well by itself, written with x86 intrinsics.
//!
//! This is the project's only `unsafe` code, and it rests on three facts. An [`Avx2`] exists only on a processor that has
//! every feature used here. The transmutations are between arrays of plain numbers of the same size, for which any bits
//! are valid. And the assembly is empty, so it gives back the valid pointer that it was given. Each function has
//! a portable twin where it is called, and a property test holds them equal.
#![allow(unsafe_code)]

use super::lanes::{LaneMask, Lanes, Spread, all_if};
use super::permutation::Permutation;

/// Proof that the processor has AVX2 and the features that came with it.
#[cfg(target_arch = "x86_64")]
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

#[cfg(target_arch = "x86_64")]
pub(crate) use x86::sign_bits;

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::asm;
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::*;
    use crate::machine::lanes::LANES;
    use crate::machine::permutation::Chunk;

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

    /// The lanes whose top bit is set. It needs only SSE2, which every such processor has.
    #[inline(always)]
    pub(crate) fn sign_bits(words: &Lanes) -> LaneMask {
        let mut mask = 0;
        for (row, words) in words.0.as_chunks::<16>().0.iter().enumerate() {
            let signs = unsafe {
                let [a, b, c, d] = transmute::<[u32; 16], [__m128i; 4]>(*words);
                _mm_movemask_epi8(_mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d)))
            };
            mask |= u64::from(signs as u16) << (16 * row);
        }
        LaneMask(mask)
    }

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            let vectors =
                is_x86_feature_detected!("avx2") && is_x86_feature_detected!("f16c") && is_x86_feature_detected!("fma");
            let bits = is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("lzcnt");
            (vectors && bits).then_some(Self(()))
        }

        /// Calls the body, which is compiled with these features if it is inlined.
        #[inline(always)]
        pub fn call<A, B, R>(self, body: &impl Fn(A, B) -> R, a: A, b: B) -> R {
            #[target_feature(enable = "avx2,f16c,fma,bmi1,bmi2,lzcnt")]
            fn with_features<A, B, R>(body: &impl Fn(A, B) -> R, a: A, b: B) -> R {
                body(a, b)
            }
            unsafe { with_features(body, a, b) }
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
        fn low_halves(self, lanes: &Lanes, pair: usize) -> __m256i {
            let (even, odd) = (chunk(lanes, 2 * pair), chunk(lanes, 2 * pair + 1));
            unsafe { _mm256_blend_epi16::<0xaa>(even, _mm256_slli_epi32::<16>(odd)) }
        }

        /// [`Self::on_halves`] for the low half of each lane.
        #[inline(always)]
        pub fn map_halves(self, [a, b, c]: [&Lanes; 3], function: impl Fn(f32, f32, f32) -> f32) -> Lanes {
            let mut results = [chunk(&Lanes::ZERO, 0); 8];
            for pair in 0..4 {
                let operands = [self.low_halves(a, pair), self.low_halves(b, pair), self.low_halves(c, pair)];
                let both = self.on_halves(operands, &function);
                unsafe {
                    results[2 * pair] = _mm256_and_si256(both, _mm256_set1_epi32(0xffff));
                    results[2 * pair + 1] = _mm256_srli_epi32::<16>(both);
                }
            }
            lanes(|index| results[index])
        }

        /// [`Self::on_halves`] for both halves of each lane.
        #[inline(always)]
        pub fn map_packed_halves(self, [a, b, c]: [&Lanes; 3], function: impl Fn(f32, f32, f32) -> f32) -> Lanes {
            lanes(
                #[inline(always)]
                |index| self.on_halves([chunk(a, index), chunk(b, index), chunk(c, index)], &function),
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

        /// `set` where a lane's top bit in `signs` is set, and `clear` elsewhere.
        #[inline(always)]
        fn blend(self, signs: __m256i, set: __m256i, clear: __m256i) -> __m256i {
            unsafe {
                let [clear, set, signs] = transmute::<[__m256i; 3], [__m256; 3]>([clear, set, signs]);
                transmute::<__m256, __m256i>(_mm256_blendv_ps(clear, set, signs))
            }
        }

        /// One chunk of [`Spread::signs`].
        #[inline(always)]
        fn signs(self, mask: &Spread, index: usize) -> __m256i {
            unsafe {
                let half = transmute::<Spread, [__m256i; 2]>(*mask)[index / 4];
                _mm256_sll_epi32(half, _mm_cvtsi32_si128(24 - index as i32 % 4 * 8))
            }
        }

        /// Takes the new values, except in the lanes that are kept.
        #[inline(always)]
        pub fn merge(self, target: &mut Lanes, new: &Lanes, kept: &Spread) {
            // If the optimiser sees one place loaded, blended and stored, it uses `vmaskmov`, which is five times slower.
            let mut old = &raw const *target;
            let old = unsafe {
                asm!("/* {} */", inout(reg) old, options(pure, readonly, nostack, preserves_flags));
                &*old
            };
            *target = lanes(
                #[inline(always)]
                |index| self.blend(self.signs(kept, index), chunk(old, index), chunk(new, index)),
            );
        }

        #[inline(always)]
        pub fn select(self, mask: LaneMask, set: &Lanes, clear: &Lanes) -> Lanes {
            lanes(
                #[inline(always)]
                |index| {
                    let (half, shifts) =
                        (mask.halves()[index / 4] as i32, chunk(&const { Lanes::counting(31, u32::MAX) }, index % 4));
                    let signs = unsafe { _mm256_sllv_epi32(_mm256_set1_epi32(half), shifts) };
                    self.blend(signs, chunk(set, index), chunk(clear, index))
                },
            )
        }

        #[inline(always)]
        pub fn permute(self, values: &Lanes, permutation: &Permutation) -> Lanes {
            lanes(
                #[inline(always)]
                |index| {
                    let (control, [first, second]) = (chunk(&permutation.controls, index), permutation.chunks[index]);
                    let at = |source: Chunk| chunk(values, source as usize);
                    unsafe { _mm256_permutevar8x32_epi32(self.blend(control, at(second), at(first)), control) }
                },
            )
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn sign_bits(words: &Lanes) -> LaneMask {
    LaneMask(words.0.iter().rev().fold(0, |mask, word| mask << 1 | u64::from(word >> 31)))
}

/// No value has this type.
#[cfg(not(target_arch = "x86_64"))]
#[derive(Clone, Copy, Debug)]
pub(crate) enum Avx2 {}

#[cfg(not(target_arch = "x86_64"))]
impl Avx2 {
    pub fn detect() -> Option<Self> {
        None
    }

    pub fn call<A, B, R>(self, _: &impl Fn(A, B) -> R, _: A, _: B) -> R {
        match self {}
    }

    pub fn map_halves(self, _: [&Lanes; 3], _: impl Fn(f32, f32, f32) -> f32) -> Lanes {
        match self {}
    }

    pub fn map_packed_halves(self, _: [&Lanes; 3], _: impl Fn(f32, f32, f32) -> f32) -> Lanes {
        match self {}
    }

    pub fn map_doubles(self, _: [&Lanes; 6], _: impl Fn(u64, u64, u64) -> u64) -> [Lanes; 2] {
        match self {}
    }

    pub fn merge(self, _: &mut Lanes, _: &Lanes, _: &Spread) {
        match self {}
    }

    pub fn select(self, _: LaneMask, _: &Lanes, _: &Lanes) -> Lanes {
        match self {}
    }

    pub fn permute(self, _: &Lanes, _: &Permutation) -> Lanes {
        match self {}
    }
}

/// The lanes that pass a test.
#[inline(always)]
pub(crate) fn lanes_where(test: impl Fn(usize) -> bool) -> LaneMask {
    sign_bits(&Lanes::from_fn(
        #[inline(always)]
        |lane| all_if(test(lane)),
    ))
}

/// Calls `body`, which is compiled for the same vector instructions as the interpreter if it is inlined.
pub fn with_host_vectors<S>(state: S, body: impl Fn(S)) {
    match Avx2::detect() {
        Some(avx2) => avx2.call(
            &std::convert::identity(
                #[inline(always)]
                |state, ()| body(state),
            ),
            state,
            (),
        ),
        None => body(state),
    }
}
