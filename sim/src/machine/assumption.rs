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
        }
    }
}
