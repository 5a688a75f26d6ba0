//! Conversions to and from bf16 and the 8-bit floats, fp8 (E4M3) and bf8 (E5M2).

use super::row::{F16, F32, I8, I16, I32, I64, VectorRow, VectorTraits as T, op_sel, short, vop3};
use crate::opcode::rows::operations;
use crate::target::Features as F;
use crate::valu::Field::{ByteSel, Clamp, Old, Omod, Unused};

const GFX940_FP8: F = F::FP8.union(F::GFX940_OPCODES);

/// SDWA picks the byte.
const fn widen() -> VectorRow {
    short(F32, &[I8]).needs(GFX940_FP8)
}

const fn widen_chosen_byte() -> VectorRow {
    short(F32, &[I8]).then(&[ByteSel]).needs(F::GFX12_OPCODES)
}

const fn widen_pair() -> VectorRow {
    short(I64, &[I16]).then(&[Clamp, Omod]).with(T::WIDE_SDWA).with(T::NO_HALVES).with(T::READS_MODE).needs(GFX940_FP8)
}

const fn widen_chosen_pair() -> VectorRow {
    let row = short(I64, &[I16]).modifies(1).then(&[Unused]).with(T::NO_DPP).with(T::READS_MODE);
    row.with(T::ONLY_HALVES).needs(F::GFX12_OPCODES)
}

const fn narrow_pair() -> VectorRow {
    op_sel(I16, &[F32, F32]).then(&[Old, Unused]).needs(F::FP8)
}

/// The second source is random bits. `op_sel` picks the byte.
const fn stochastic() -> VectorRow {
    op_sel(I8, &[F32, I32, I32]).accumulates().then(&[Unused]).with(T::NO_DPP).needs(GFX940_FP8)
}

const fn stochastic_to_chosen_byte() -> VectorRow {
    vop3(I8, &[F32, I32]).then(&[Old, ByteSel]).needs(F::GFX12_OPCODES)
}

operations! {
    VectorNarrow: VectorRow {
        V_CVT_F32_BF16 => short(F32, &[F16]).with(T::NO_HALVES).needs(F::GFX950_OPCODES),
        V_CVT_PK_BF16_F32 => vop3(I32, &[F32, F32]).with(T::IGNORES_MODE).needs(F::GFX950_OPCODES),

        V_CVT_F32_FP8 => widen(),
        V_CVT_F32_BF8 => widen(),
        V_CVT_F32_FP8_OP_SEL => widen_chosen_byte(),
        V_CVT_F32_BF8_OP_SEL => widen_chosen_byte(),
        V_CVT_PK_F32_FP8 => widen_pair(),
        V_CVT_PK_F32_BF8 => widen_pair(),
        V_CVT_PK_F32_FP8_opsel => widen_chosen_pair(),
        V_CVT_PK_F32_BF8_opsel => widen_chosen_pair(),
        V_CVT_PK_FP8_F32 => narrow_pair(),
        V_CVT_PK_BF8_F32 => narrow_pair(),
        V_CVT_SR_FP8_F32 => stochastic(),
        V_CVT_SR_BF8_F32 => stochastic(),
        V_CVT_SR_FP8_F32_gfx12 => stochastic_to_chosen_byte(),
        V_CVT_SR_BF8_F32_gfx12 => stochastic_to_chosen_byte(),
    }
}
