//! The disputed facts about the hardware that a result can rest on.

/// A point on which the sources about the hardware disagree, or are silent, and the reading taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Assumption {
    InactiveDppSource,
    ReversedDpp,
    RowBroadcast,
    UnwrittenCarry,
    CosineRange,
    BufferRange,
    ScalarBufferRange,
    DivisionHelpers,
    BarelyTiny,
    OutputScaling,
    UnflushedHalves,
    DotDenormals,
    StochasticRounding,
    MatrixRounding,
    MatrixCopies,
    ErrorWithinBound,
    SramEcc,
    MixedRounding,
    MedianOfZeros,
}

impl Assumption {
    pub fn describe(self) -> &'static str {
        match self {
            Self::InactiveDppSource => "a DPP source lane that is inactive counts as no source, as LLVM assumes",
            Self::ReversedDpp => {
                "DPP permutes src1 of a reversed integer opcode, as measured on hardware; the manual says src0"
            }
            Self::RowBroadcast => "the low lanes of row_bcast are undefined unless the row mask turns them off",
            Self::UnwrittenCarry => "the carry of an active lane that DPP does not write is undefined",
            Self::CosineRange => "a cosine beyond 256 turns is undefined before gfx9",
            Self::BufferRange => {
                "an input counts only if a buffer access is in or out of range by every reading of the manuals"
            }
            Self::ScalarBufferRange => "a scalar buffer load that is out of range is undefined",
            Self::DivisionHelpers => "the division helpers behave so that the IEEE division sequence rounds correctly",
            Self::BarelyTiny => "a result that rounds up to the least normal number is not flushed; on gfx11 it is",
            Self::OutputScaling => {
                "omod gives +0 for every tiny result and needs output denormals off; gfx11 has exceptions to both"
            }
            Self::UnflushedHalves => {
                "V_PACK and V_CVT_*NORM keep denormal inputs in every mode, as the manual has it; gfx12 flushes them"
            }
            Self::DotDenormals => "a dot product keeps denormal halves, as on gfx950; gfx90a flushes them",
            Self::StochasticRounding => {
                "stochastic rounding adds its random bits below the last place and then truncates"
            }
            Self::MatrixRounding => "a matrix instruction adds its products by a rule that others fitted to hardware",
            Self::MatrixCopies => "where the copies of a matrix differ, each row of 16 lanes uses its own",
            Self::ErrorWithinBound => {
                "an approximate result of the second version is off by as much as its bound allows"
            }
            Self::MedianOfZeros => {
                "V_MED3 takes -0 and +0 for equal, as the manual has it; LLVM says that it orders them"
            }
            Self::SramEcc => "error correction may be on, so a load into one half of a register clears the other",
            Self::MixedRounding => {
                "V_FMA_MIXLO and V_FMA_MIXHI round once, as measured; LLVM says that they round twice"
            }
        }
    }
}
