//! The host's vector instructions.
//!
//! Most loops over lanes are plain Rust, which the compiler vectorises for the instruction set of the function that
//! they are inlined into. The few that it does badly are written with x86 intrinsics, in `avx2` and `avx512`.
//!
//! That is the project's only `unsafe` code, and it rests on three facts. An `Avx2` or an `Avx512` exists only on a
//! processor that has every feature that it uses. The transmutations are between arrays of plain numbers of the same
//! size, for which any bits are valid. And the assembly is empty, so it gives back the valid pointer that it was given.
//! [`Host`] has a portable twin of each function, and a property test holds them equal.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod host;

pub(crate) use host::{Baseline, Host};

/// A limit on what the host may use. All give the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    Baseline,
    Avx2,
    #[default]
    Avx512,
}

pub(crate) enum Widest {
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    Baseline(Baseline),
}

impl Widest {
    #[cfg(target_arch = "x86_64")]
    pub fn within(limit: InstructionSet) -> Self {
        match (avx512::Avx512::detect(), avx2::Avx2::detect()) {
            (Some(host), _) if limit >= InstructionSet::Avx512 => Self::Avx512(host),
            (_, Some(host)) if limit >= InstructionSet::Avx2 => Self::Avx2(host),
            _ => Self::Baseline(Baseline),
        }
    }

    #[cfg(not(target_arch = "x86_64"))]
    pub fn within(_: InstructionSet) -> Self {
        Self::Baseline(Baseline)
    }
}

/// Evaluates the body for the widest host within a limit.
macro_rules! with_host {
    ($limit:expr, $host:ident => $body:expr) => {
        match $crate::machine::simd::Widest::within($limit) {
            #[cfg(target_arch = "x86_64")]
            $crate::machine::simd::Widest::Avx512($host) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::machine::simd::Widest::Avx2($host) => $body,
            $crate::machine::simd::Widest::Baseline($host) => $body,
        }
    };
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
