//! Why a run stops early.

/// Why a run stopped early. Most are promises that the program broke on this input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    #[error("runs out of steps")]
    StepLimit,
    #[error("touches more than the limit of emulated memory")]
    MemoryLimit,
    #[error("observes more values than the limit")]
    ObservationLimit,
    #[error("branches on an undefined value")]
    UndefinedBranch,
    #[error("makes EXEC undefined")]
    UndefinedExec,
    #[error("accesses memory through an undefined address")]
    UndefinedAddress,
    #[error("accesses memory with less than the promised alignment")]
    Misaligned,
    #[error("divides by zero, or overflows a signed division")]
    BadDivision,
    #[error("puts values that differ between lanes in a scalar register")]
    NotUniform,
    #[error("takes a uniform branch on a condition that differs between lanes")]
    DivergentBranch,
    #[error("accesses a private address beyond any scratch")]
    OutsideScratch,
    #[error("makes a scalar buffer access through a descriptor that is not raw")]
    NotRawBuffer,
    #[error("makes a buffer access whose range check the manuals disagree on")]
    DisputedRange,
    #[error("sets the bits of MODE that index or skip instructions, which is not modelled")]
    UnsupportedMode,
    #[error("reads memory that another lane writes, with no fence between")]
    Race,
    #[error("writes memory that it promises is invariant, or accesses it as two types")]
    BrokenAliasing,
    #[error("accesses its frame outside any frame object")]
    OutsideFrame,
    #[error("accesses an address beyond 48 bits")]
    WildAddress,
    #[error("makes an access that wraps around its address space")]
    WrappingAccess,
    #[error("calls an address that is not that of the function it names")]
    WrongCallee,
    #[error("runs a matrix instruction with inactive lanes")]
    PartialWave,
    #[error("runs past its end, or into code that is marked unreachable")]
    PastEnd,
    #[error("adds an offset to a flat address that lies in another kind of memory than the sum")]
    CrossesAperture,
    #[error("makes a scratch access whose base is negative")]
    NegativeScratchBase,
    #[error("accesses memory that another wave writes, with no barrier between")]
    WaveRace,
    #[error("waits at a barrier that is never signalled")]
    Deadlock,
    #[error("has a barrier that some wave never reaches")]
    UnmetBarrier,
    #[error("copies between ranges that overlap")]
    OverlappingCopy,
    #[error("updates memory atomically with poison")]
    PoisonedAtomic,
}

impl Fault {
    /// Whether the run shows nothing about the program, because the model has no answer.
    pub fn is_beyond_model(self) -> bool {
        matches!(self, Self::DisputedRange | Self::UnsupportedMode | Self::MemoryLimit | Self::ObservationLimit)
    }
}
