//! A place where code does not wait long enough.

use std::fmt;

use crate::register::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lapse {
    pub shortfall: Shortfall,
    /// The position of the instruction that comes too early.
    pub at: usize,
    /// That of the one which it should wait for, if that is in this function.
    pub after: Option<usize>,
}

/// Its text completes "the second version ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Shortfall {
    #[error("uses {register} without a wait for {counter}({count})")]
    Use { register: Unit, counter: CounterName, count: u32 },
    #[error("does not wait for what its caller may have left pending")]
    Entry,
    #[error("returns without a wait for {counter}(0)")]
    Return { counter: CounterName },
    #[error("stores to memory that a scalar load may still be reading, without a wait for {counter}(0)")]
    Overtake { counter: CounterName },
    #[error("synchronises while {traffic} may be pending, without a wait for {counter}(0)")]
    Unordered { traffic: Traffic, counter: CounterName },
    #[error("does not write back the caches that a release must")]
    NoWriteBack,
    #[error("does not invalidate the caches that an acquire must")]
    NoInvalidation,
    #[error("lets an atomic access stop in a cache that its scope does not share")]
    CachedAtomic,
    /// Along the shortest path.
    #[error("leaves {found} wait states where {needed} are needed")]
    Hazard { needed: u32, found: u32 },
    #[error("{0}, with nothing between that makes it safe")]
    Erratum(Erratum),
}

/// Accesses that other waves can notice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Traffic {
    #[error("a load")]
    Load,
    #[error("a store")]
    Store,
    #[error("a load from LDS")]
    LdsLoad,
    #[error("a store to LDS")]
    LdsStore,
    #[error("a write-back")]
    WriteBack,
}

/// A fault of the hardware, from gfx10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Erratum {
    #[error("overwrites a scalar register that a vector memory instruction reads")]
    VectorMemorySource,
    #[error("has a VALU overwrite a register that a scalar load reads")]
    ScalarMemorySource,
    #[error("has a VALU overwrite EXEC after the scalar unit reads it")]
    ExecSource,
    #[error("runs a permlane after V_CMPX")]
    PermlaneAfterCompare,
    #[error("uses the result of a transcendental within five VALU instructions")]
    TranscendentalResult,
    #[error("multiplies by the result of the matrix instruction before")]
    MatrixResult,
}

/// A counter, by its name in the processor's manual.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CounterName {
    Vmcnt,
    Vscnt,
    Lgkmcnt,
    Expcnt,
    Loadcnt,
    Storecnt,
    Samplecnt,
    Bvhcnt,
    Dscnt,
    Kmcnt,
}

impl fmt::Display for CounterName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
