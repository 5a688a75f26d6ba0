//! The immediates of `INLINEASM`: one with flags for the whole, and one that opens each group of operands.

pub(crate) const HAS_SIDE_EFFECTS: i64 = 1;
pub(crate) const MAY_LOAD_OR_STORE: i64 = 8 | 16;

/// The kinds of group, by LLVM's numbers.
pub(crate) const INPUT: u64 = 1;
pub(crate) const OUTPUT: u64 = 2;
pub(crate) const EARLY_OUTPUT: u64 = 3;
pub(crate) const CLOBBER: u64 = 4;
pub(crate) const CONSTANT: u64 = 5;

const COUNT_SHIFT: u32 = 3;
const OUTPUT_SHIFT: u32 = 16;
const IS_TIED: u64 = 1 << 31;

#[derive(Clone, Copy)]
pub(crate) struct Group {
    pub kind: u64,
    pub operands: usize,
    /// The number of the output that is in the same registers.
    pub tied_output: Option<u16>,
}

impl Group {
    pub fn of_one(kind: u64) -> Self {
        Self { kind, operands: 1, tied_output: None }
    }

    pub fn decode(immediate: i64) -> Self {
        let bits = immediate as u64;
        Self {
            kind: bits & 7,
            operands: (bits >> COUNT_SHIFT & 0x1fff) as usize,
            tied_output: (bits & IS_TIED != 0).then_some((bits >> OUTPUT_SHIFT & 0x7fff) as u16),
        }
    }

    pub fn encode(self) -> u64 {
        let tie = self.tied_output.map_or(0, |output| IS_TIED | u64::from(output) << OUTPUT_SHIFT);
        self.kind | (self.operands as u64) << COUNT_SHIFT | tie
    }
}
