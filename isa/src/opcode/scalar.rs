//! The scalar ALU: SOP1, SOP2, SOPC and SOPK.

use ExecEffect::{Saves, Writes};
use SccResult::{Computed, NonZero, Unchanged};

use super::rows::Sign::{self, Signed, Unsigned};
use super::rows::operations;
use crate::target::Features as F;

/// What an operation leaves in SCC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SccResult {
    Unchanged,
    /// Whether the result is not zero.
    NonZero,
    /// A carry, an overflow or the outcome of a comparison.
    Computed,
}

/// The operation combines its source with EXEC, and writes EXEC.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExecEffect {
    /// The result is the old EXEC.
    Saves,
    /// The result is the new one.
    Writes,
}

/// Widths are in bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScalarRow {
    /// `None` for a comparison.
    pub result: Option<u32>,
    pub sources: &'static [u32],
    /// The last source is always an immediate, which is extended like this.
    pub immediate: Option<Sign>,
    /// The source that is tied to the result.
    pub tied: Option<usize>,
    pub scc: SccResult,
    pub reads_scc: bool,
    /// LLVM says that it writes SCC, though it does not.
    pub declares_scc: bool,
    /// Where SCC is clear, the result keeps its old value.
    pub conditional: bool,
    pub exec: Option<ExecEffect>,
    /// It also comes as a terminator, which keeps spills on the right side of a change to EXEC.
    pub(super) has_terminator: bool,
    pub(super) requires: F,
}

const fn row(result: u32, sources: &'static [u32], scc: SccResult) -> ScalarRow {
    ScalarRow {
        result: Some(result),
        sources,
        immediate: None,
        tied: None,
        scc,
        reads_scc: false,
        declares_scc: false,
        conditional: false,
        exec: None,
        has_terminator: false,
        requires: F::empty(),
    }
}

const fn compare(sources: &'static [u32]) -> ScalarRow {
    ScalarRow { result: None, ..row(1, sources, Computed) }
}

const fn on_exec(result: u32, sources: &'static [u32], effect: ExecEffect) -> ScalarRow {
    ScalarRow { exec: Some(effect), ..row(result, sources, NonZero) }
}

impl ScalarRow {
    const fn needs(self, requires: F) -> Self {
        Self { requires, ..self }
    }

    const fn immediate(self, sign: Sign) -> Self {
        Self { immediate: Some(sign), ..self }
    }

    const fn tied(self, source: usize) -> Self {
        Self { tied: Some(source), ..self }
    }

    const fn reads_scc(self) -> Self {
        Self { reads_scc: true, ..self }
    }

    const fn declares_scc(self) -> Self {
        Self { declares_scc: true, ..self }
    }

    const fn conditional(self) -> Self {
        Self { conditional: true, ..self.reads_scc() }
    }

    const fn terminator(self) -> Self {
        Self { has_terminator: true, ..self }
    }
}

operations! {
    ScalarOp: ScalarRow {
        // Moves and logic.
        S_MOV_B32 => row(32, &[32], Unchanged).terminator(),
        S_MOV_B64 => row(64, &[64], Unchanged).terminator(),
        S_MOV_B64_IMM_PSEUDO => row(64, &[64], Unchanged).immediate(Signed),
        S_MOVK_I32 => row(32, &[16], Unchanged).immediate(Signed),
        S_CMOV_B32 => row(32, &[32], Unchanged).conditional(),
        S_CMOV_B64 => row(64, &[64], Unchanged).conditional(),
        S_CMOVK_I32 => row(32, &[16], Unchanged).immediate(Signed).conditional(),
        S_CSELECT_B32 => row(32, &[32, 32], Unchanged).reads_scc(),
        S_CSELECT_B64 => row(64, &[64, 64], Unchanged).reads_scc(),
        S_NOT_B32 => row(32, &[32], NonZero),
        S_NOT_B64 => row(64, &[64], NonZero),
        S_AND_B32 => row(32, &[32, 32], NonZero).terminator(),
        S_AND_B64 => row(64, &[64, 64], NonZero).terminator(),
        S_OR_B32 => row(32, &[32, 32], NonZero).terminator(),
        S_OR_B64 => row(64, &[64, 64], NonZero).terminator(),
        S_XOR_B32 => row(32, &[32, 32], NonZero).terminator(),
        S_XOR_B64 => row(64, &[64, 64], NonZero).terminator(),
        S_NAND_B32 => row(32, &[32, 32], NonZero),
        S_NAND_B64 => row(64, &[64, 64], NonZero),
        S_NOR_B32 => row(32, &[32, 32], NonZero),
        S_NOR_B64 => row(64, &[64, 64], NonZero),
        S_XNOR_B32 => row(32, &[32, 32], NonZero),
        S_XNOR_B64 => row(64, &[64, 64], NonZero),
        S_ANDN2_B32 => row(32, &[32, 32], NonZero).terminator(),
        S_ANDN2_B64 => row(64, &[64, 64], NonZero).terminator(),
        S_ORN2_B32 => row(32, &[32, 32], NonZero),
        S_ORN2_B64 => row(64, &[64, 64], NonZero),
        S_WQM_B32 => row(32, &[32], NonZero),
        S_WQM_B64 => row(64, &[64], NonZero),
        S_QUADMASK_B32 => row(32, &[32], NonZero),
        S_QUADMASK_B64 => row(64, &[64], NonZero),

        // Logic on EXEC.
        S_AND_SAVEEXEC_B64 => on_exec(64, &[64], Saves).terminator(),
        S_OR_SAVEEXEC_B64 => on_exec(64, &[64], Saves),
        S_XOR_SAVEEXEC_B64 => on_exec(64, &[64], Saves),
        S_NAND_SAVEEXEC_B64 => on_exec(64, &[64], Saves),
        S_NOR_SAVEEXEC_B64 => on_exec(64, &[64], Saves),
        S_XNOR_SAVEEXEC_B64 => on_exec(64, &[64], Saves),
        S_ANDN2_SAVEEXEC_B64 => on_exec(64, &[64], Saves),
        S_ORN2_SAVEEXEC_B64 => on_exec(64, &[64], Saves),
        S_ANDN1_SAVEEXEC_B64 => on_exec(64, &[64], Saves).needs(F::GFX9_OPCODES),
        S_ORN1_SAVEEXEC_B64 => on_exec(64, &[64], Saves).needs(F::GFX9_OPCODES),
        S_ANDN1_WREXEC_B64 => on_exec(64, &[64], Writes).needs(F::GFX9_OPCODES),
        S_ANDN2_WREXEC_B64 => on_exec(64, &[64], Writes).needs(F::GFX9_OPCODES),

        // Shifts and fields.
        S_LSHL_B32 => row(32, &[32, 32], NonZero),
        S_LSHL_B64 => row(64, &[64, 32], NonZero),
        S_LSHR_B32 => row(32, &[32, 32], NonZero),
        S_LSHR_B64 => row(64, &[64, 32], NonZero),
        S_ASHR_I32 => row(32, &[32, 32], NonZero),
        S_ASHR_I64 => row(64, &[64, 32], NonZero),
        S_BFE_U32 => row(32, &[32, 32], NonZero),
        S_BFE_U64 => row(64, &[64, 32], NonZero),
        S_BFE_I32 => row(32, &[32, 32], NonZero),
        S_BFE_I64 => row(64, &[64, 32], NonZero),
        S_BFM_B32 => row(32, &[32, 32], Unchanged),
        S_BFM_B64 => row(64, &[32, 32], Unchanged),
        S_BREV_B32 => row(32, &[32], Unchanged),
        S_BREV_B64 => row(64, &[64], Unchanged),
        S_BCNT0_I32_B32 => row(32, &[32], NonZero),
        S_BCNT0_I32_B64 => row(32, &[64], NonZero),
        S_BCNT1_I32_B32 => row(32, &[32], NonZero),
        S_BCNT1_I32_B64 => row(32, &[64], NonZero),
        S_FF0_I32_B32 => row(32, &[32], Unchanged),
        S_FF0_I32_B64 => row(32, &[64], Unchanged),
        S_FF1_I32_B32 => row(32, &[32], Unchanged),
        S_FF1_I32_B64 => row(32, &[64], Unchanged),
        S_FLBIT_I32_B32 => row(32, &[32], Unchanged),
        S_FLBIT_I32_B64 => row(32, &[64], Unchanged),
        S_FLBIT_I32 => row(32, &[32], Unchanged),
        S_FLBIT_I32_I64 => row(32, &[64], Unchanged),
        S_BITSET0_B32 => row(32, &[32, 32], Unchanged).tied(1),
        S_BITSET0_B64 => row(64, &[32, 64], Unchanged).tied(1),
        S_BITSET1_B32 => row(32, &[32, 32], Unchanged).tied(1),
        S_BITSET1_B64 => row(64, &[32, 64], Unchanged).tied(1),
        S_PACK_LL_B32_B16 => row(32, &[32, 32], Unchanged).needs(F::GFX9_OPCODES),
        S_PACK_LH_B32_B16 => row(32, &[32, 32], Unchanged).needs(F::GFX9_OPCODES),
        S_PACK_HH_B32_B16 => row(32, &[32, 32], Unchanged).needs(F::GFX9_OPCODES),
        S_SEXT_I32_I8 => row(32, &[32], Unchanged),
        S_SEXT_I32_I16 => row(32, &[32], Unchanged),
        S_BITREPLICATE_B64_B32 => row(64, &[32], Unchanged).needs(F::GFX9_OPCODES),

        // Arithmetic.
        S_ADD_U32 => row(32, &[32, 32], Computed),
        S_SUB_U32 => row(32, &[32, 32], Computed),
        S_ADD_I32 => row(32, &[32, 32], Computed),
        S_SUB_I32 => row(32, &[32, 32], Computed),
        S_MIN_U32 => row(32, &[32, 32], Computed),
        S_MIN_I32 => row(32, &[32, 32], Computed),
        S_MAX_U32 => row(32, &[32, 32], Computed),
        S_MAX_I32 => row(32, &[32, 32], Computed),
        S_ADDC_U32 => row(32, &[32, 32], Computed).reads_scc(),
        S_SUBB_U32 => row(32, &[32, 32], Computed).reads_scc(),
        S_MUL_I32 => row(32, &[32, 32], Unchanged),
        S_MUL_HI_U32 => row(32, &[32, 32], Unchanged).needs(F::GFX9_OPCODES),
        S_MUL_HI_I32 => row(32, &[32, 32], Unchanged).needs(F::GFX9_OPCODES),
        S_ABS_I32 => row(32, &[32], NonZero),
        S_ABSDIFF_I32 => row(32, &[32, 32], NonZero),
        S_LSHL1_ADD_U32 => row(32, &[32, 32], Computed).needs(F::GFX9_OPCODES),
        S_LSHL2_ADD_U32 => row(32, &[32, 32], Computed).needs(F::GFX9_OPCODES),
        S_LSHL3_ADD_U32 => row(32, &[32, 32], Computed).needs(F::GFX9_OPCODES),
        S_LSHL4_ADD_U32 => row(32, &[32, 32], Computed).needs(F::GFX9_OPCODES),
        S_ADDK_I32 => row(32, &[32, 16], Computed).immediate(Signed).tied(0),
        S_MULK_I32 => row(32, &[32, 16], Unchanged).immediate(Signed).tied(0).declares_scc(),
        S_ADD_U64_PSEUDO => row(64, &[64, 64], Computed),
        S_SUB_U64_PSEUDO => row(64, &[64, 64], Computed),

        // Comparisons.
        S_BITCMP0_B32 => compare(&[32, 32]),
        S_BITCMP0_B64 => compare(&[64, 32]),
        S_BITCMP1_B32 => compare(&[32, 32]),
        S_BITCMP1_B64 => compare(&[64, 32]),
        S_CMP_EQ_U32 => compare(&[32, 32]),
        S_CMP_LG_U32 => compare(&[32, 32]),
        S_CMP_LT_U32 => compare(&[32, 32]),
        S_CMP_LE_U32 => compare(&[32, 32]),
        S_CMP_GT_U32 => compare(&[32, 32]),
        S_CMP_GE_U32 => compare(&[32, 32]),
        S_CMP_EQ_I32 => compare(&[32, 32]),
        S_CMP_LG_I32 => compare(&[32, 32]),
        S_CMP_LT_I32 => compare(&[32, 32]),
        S_CMP_LE_I32 => compare(&[32, 32]),
        S_CMP_GT_I32 => compare(&[32, 32]),
        S_CMP_GE_I32 => compare(&[32, 32]),
        S_CMP_EQ_U64 => compare(&[64, 64]).needs(F::GFX8_OPCODES),
        S_CMP_LG_U64 => compare(&[64, 64]).needs(F::GFX8_OPCODES),
        S_CMPK_EQ_U32 => compare(&[32, 16]).immediate(Unsigned),
        S_CMPK_LG_U32 => compare(&[32, 16]).immediate(Unsigned),
        S_CMPK_LT_U32 => compare(&[32, 16]).immediate(Unsigned),
        S_CMPK_LE_U32 => compare(&[32, 16]).immediate(Unsigned),
        S_CMPK_GT_U32 => compare(&[32, 16]).immediate(Unsigned),
        S_CMPK_GE_U32 => compare(&[32, 16]).immediate(Unsigned),
        S_CMPK_EQ_I32 => compare(&[32, 16]).immediate(Signed),
        S_CMPK_LG_I32 => compare(&[32, 16]).immediate(Signed),
        S_CMPK_LT_I32 => compare(&[32, 16]).immediate(Signed),
        S_CMPK_LE_I32 => compare(&[32, 16]).immediate(Signed),
        S_CMPK_GT_I32 => compare(&[32, 16]).immediate(Signed),
        S_CMPK_GE_I32 => compare(&[32, 16]).immediate(Signed),
    }
}
