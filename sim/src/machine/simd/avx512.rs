//! What AVX-512 does better than AVX2: it has registers for masks.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;

use super::avx2::Avx2;
use crate::machine::lanes::SideWords;

/// Proof that the processor has AVX-512, as servers have had it since Skylake.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(Avx2);

#[inline(always)]
fn vectors(words: &SideWords) -> [__m512i; 2] {
    unsafe { transmute::<SideWords, [__m512i; 2]>(*words) }
}

impl Avx512 {
    pub fn detect() -> Option<Self> {
        let has_all = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512cd");
        Avx2::detect().filter(|_| has_all).map(Self)
    }

    #[inline(always)]
    pub fn avx2(self) -> Avx2 {
        self.0
    }

    #[inline(always)]
    pub fn call<A, B, R>(self, body: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512cd,avx2,f16c,fma,bmi1,bmi2,lzcnt,popcnt")]
        fn with_avx512<A, B, R>(body: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
            body(a, b)
        }
        unsafe { with_avx512(body, a, b) }
    }

    #[inline(always)]
    pub fn select(self, mask: u32, set: &SideWords, clear: &SideWords) -> SideWords {
        let (set, clear) = (vectors(set), vectors(clear));
        unsafe {
            let low = _mm512_mask_blend_epi32(mask as u16, clear[0], set[0]);
            let high = _mm512_mask_blend_epi32((mask >> 16) as u16, clear[1], set[1]);
            transmute::<[__m512i; 2], SideWords>([low, high])
        }
    }

    #[inline(always)]
    pub fn sign_bits(self, words: &SideWords) -> u32 {
        let [low, high] = vectors(words);
        unsafe { u32::from(_mm512_movepi32_mask(low)) | u32::from(_mm512_movepi32_mask(high)) << 16 }
    }
}
