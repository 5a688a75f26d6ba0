//! The host's vector instructions.
//!
//! Most loops over lanes are plain Rust, which the compiler vectorises for the instruction set of the function that
//! they are inlined into. The few that it does badly are written with x86 intrinsics, in `avx2` and `avx512`.
//!
//! That is the project's only `unsafe` code, and it rests on three facts. An [`Avx2`] or an [`Avx512`] exists only on a
//! processor that has every feature that it uses. The transmutations are between arrays of plain numbers of the same
//! size, for which any bits are valid. And the assembly is empty, so it gives back the valid pointer that it was given.
//! Each function has a portable twin, and a property test holds them equal.

#[cfg(not(target_arch = "x86_64"))]
mod absent;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use absent::{Absent as Avx2, Absent as Avx512};
#[cfg(target_arch = "x86_64")]
pub(crate) use {avx2::Avx2, avx512::Avx512};

use super::lanes::{SIDE_BITS, SideWords, has_lane, side_words};

/// A limit on what the host may use. All give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    Baseline,
    Avx2,
    #[default]
    Avx512,
}

/// Vector instructions. A value is proof that the processor has them.
pub(crate) trait Host: Copy + Send + Sync + 'static {
    /// Whether it is common enough to be worth a loop of its own for each primitive.
    const IS_TUNED: bool = true;

    fn avx2(self) -> Option<Avx2>;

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
        *target = self.select(mask, new, self.avx2().map_or(target, |avx2| avx2.disguised(target)));
    }
}

macro_rules! host_by_its_own_methods {
    ($host:ty) => {
        impl Host for $host {
            #[inline(always)]
            fn avx2(self) -> Option<Avx2> {
                Some(self.avx2())
            }

            #[inline(always)]
            fn call<A, B, R>(self, body: impl FnOnce(A, B) -> R, a: A, b: B) -> R {
                self.call(body, a, b)
            }

            #[inline(always)]
            fn select(self, mask: u32, set: &SideWords, clear: &SideWords) -> SideWords {
                self.select(mask, set, clear)
            }

            #[inline(always)]
            fn sign_bits(self, words: &SideWords) -> u32 {
                self.sign_bits(words)
            }
        }
    };
}

host_by_its_own_methods!(Avx2);
#[cfg(target_arch = "x86_64")]
host_by_its_own_methods!(Avx512);

/// The instructions that every host has.
#[derive(Clone, Copy)]
pub(crate) struct Baseline;

impl Host for Baseline {
    const IS_TUNED: bool = cfg!(not(target_arch = "x86_64"));

    #[inline(always)]
    fn avx2(self) -> Option<Avx2> {
        None
    }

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

/// Evaluates the body for the widest host within a limit.
macro_rules! with_host {
    ($limit:expr, $host:ident => $body:expr) => {{
        use $crate::machine::simd::{Avx2, Avx512, Baseline, InstructionSet};
        if let Some($host) = Avx512::detect().filter(|_| $limit >= InstructionSet::Avx512) {
            $body
        } else if let Some($host) = Avx2::detect().filter(|_| $limit >= InstructionSet::Avx2) {
            $body
        } else {
            let $host = Baseline;
            $body
        }
    }};
}
pub(crate) use with_host;

/// Calls `body`, which is compiled for the same vector instructions as the interpreter if it is inlined.
pub fn with_host_vectors<S>(state: S, body: impl Fn(S)) {
    with_host!(InstructionSet::default(), host => host.call(
        #[inline(always)]
        |state, ()| body(state),
        state,
        (),
    ));
}
