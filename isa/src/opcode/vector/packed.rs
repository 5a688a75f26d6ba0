//! Packed, mixed-precision and dot-product operations.

use super::row::{F16, F32, HighHalf, I16, I32, VectorRow, VectorTraits as T, encoded, op_sel, short};
use crate::opcode::rows::operations;
use crate::target::Features as F;
use crate::valu::Field::Unused;
use crate::valu::{Encoding, Kind};

/// The kinds are those of one element.
const fn packed(result: Kind, sources: &'static [Kind]) -> VectorRow {
    encoded(Encoding::Packed, result, sources)
}

const fn mix(result: Kind) -> VectorRow {
    encoded(Encoding::Mix, result, &[F32, F32, F32])
}

const fn integer_dot(encoding: Encoding) -> VectorRow {
    encoded(encoding, I32, &[I32, I32, I32]).saturates().needs(F::DOT_PRODUCTS)
}

/// A dot product in VOP2, which adds to its result.
const fn accumulating_dot(result: Kind, sources: &'static [Kind]) -> VectorRow {
    short(result, sources).accumulates().with(T::CLAMP).modifies(3).needs(F::AGPRS)
}

const ACCUMULATING_BYTE_DOT: F = F::of(&[F::ACCUMULATING_F16_DOT, F::SIGNED_DOT_PRODUCTS]);

/// A dot product whose sum has 16 bits.
const fn narrow_sum() -> VectorRow {
    op_sel(F16, &[I32, I32, F16]).with(T::NO_CLAMP).no_omod().needs(F::GFX11_OPCODES)
}

/// A dot product of 8-bit floats. Only the addend has modifiers.
const fn byte_dot() -> VectorRow {
    encoded(Encoding::NarrowDot, F32, &[I32, I32, F32]).modifies_from(2).then(&[Unused, Unused]).needs(F::GFX12_OPCODES)
}

operations! {
    VectorPacked: VectorRow {
        V_PK_ADD_U16 => packed(I16, &[I16, I16]).saturates(),
        V_PK_ADD_I16 => packed(I16, &[I16, I16]).saturates(),
        V_PK_SUB_U16 => packed(I16, &[I16, I16]).saturates(),
        V_PK_SUB_I16 => packed(I16, &[I16, I16]).saturates(),
        V_PK_MAD_U16 => packed(I16, &[I16, I16, I16]).saturates(),
        V_PK_MAD_I16 => packed(I16, &[I16, I16, I16]).saturates(),
        V_PK_MIN_U16 => packed(I16, &[I16, I16]),
        V_PK_MIN_I16 => packed(I16, &[I16, I16]),
        V_PK_MAX_U16 => packed(I16, &[I16, I16]),
        V_PK_MAX_I16 => packed(I16, &[I16, I16]),
        V_PK_MUL_LO_U16 => packed(I16, &[I16, I16]),
        V_PK_LSHLREV_B16 => packed(I16, &[I16, I16]),
        V_PK_LSHRREV_B16 => packed(I16, &[I16, I16]),
        V_PK_ASHRREV_I16 => packed(I16, &[I16, I16]),
        V_PK_MIN_F16 => packed(F16, &[F16, F16]),
        V_PK_MAX_F16 => packed(F16, &[F16, F16]),
        V_PK_MINIMUM_F16 => packed(F16, &[F16, F16]).with(T::IGNORES_MODE).needs(F::GFX12_OPCODES),
        V_PK_MAXIMUM_F16 => packed(F16, &[F16, F16]).with(T::IGNORES_MODE).needs(F::GFX12_OPCODES),
        V_PK_MINIMUM3_F16 => packed(F16, &[F16, F16, F16]).needs(F::GFX950_OPCODES),
        V_PK_MAXIMUM3_F16 => packed(F16, &[F16, F16, F16]).needs(F::GFX950_OPCODES),
        V_PK_ADD_F16 => packed(F16, &[F16, F16]),
        V_PK_MUL_F16 => packed(F16, &[F16, F16]),
        V_PK_FMA_F16 => packed(F16, &[F16, F16, F16]),
        V_PK_ADD_F32 => packed(F32, &[F32, F32]).needs(F::PACKED_F32),
        V_PK_MUL_F32 => packed(F32, &[F32, F32]).needs(F::PACKED_F32),
        V_PK_FMA_F32 => packed(F32, &[F32, F32, F32]).needs(F::PACKED_F32),

        V_MAD_MIX_F32 => mix(F32).needs(F::MAD_MIX),
        V_MAD_MIXLO_F16 => mix(F16).needs(F::MAD_MIX),
        V_MAD_MIXHI_F16 => mix(F16).high_half(HighHalf::Written).needs(F::MAD_MIX),
        V_FMA_MIX_F32 => mix(F32).needs(F::FMA_MIX),
        V_FMA_MIXLO_F16 => mix(F16).needs(F::FMA_MIX),
        V_FMA_MIXHI_F16 => mix(F16).high_half(HighHalf::Written).needs(F::FMA_MIX),
        V_FMA_MIX_F16 => mix(F16).with(T::ONLY_HALVES).needs(F::FMA_MIX),

        V_DOT2_U32_U16 => integer_dot(Encoding::Dot).needs(F::SIGNED_DOT_PRODUCTS),
        V_DOT2_I32_I16 => integer_dot(Encoding::Dot).needs(F::SIGNED_DOT_PRODUCTS),
        V_DOT4_U32_U8 => integer_dot(Encoding::NarrowDot),
        V_DOT4_I32_I8 => integer_dot(Encoding::NarrowDot).needs(F::SIGNED_DOT_PRODUCTS),
        V_DOT8_U32_U4 => integer_dot(Encoding::NarrowDot),
        V_DOT8_I32_I4 => integer_dot(Encoding::NarrowDot).needs(F::SIGNED_DOT_PRODUCTS),
        V_DOT4_I32_IU8 => integer_dot(Encoding::NarrowDot).with(T::SIGNED_BY_NEG).needs(F::GFX11_OPCODES),
        V_DOT8_I32_IU4 => integer_dot(Encoding::NarrowDot).with(T::SIGNED_BY_NEG).needs(F::GFX11_OPCODES),
        V_DOT2_F32_F16 => encoded(Encoding::Dot, F32, &[I32, I32, F32]).needs(F::DOT_PRODUCTS),
        V_DOT2C_I32_I16 => accumulating_dot(I32, &[I32, I32, I32]),
        V_DOT4C_I32_I8 => accumulating_dot(I32, &[I32, I32, I32]).needs(ACCUMULATING_BYTE_DOT),
        V_DOT8C_I32_I4 => accumulating_dot(I32, &[I32, I32, I32]),
        V_DOT2C_F32_F16 => accumulating_dot(F32, &[I32, I32, F32]).needs(F::ACCUMULATING_F16_DOT),
        V_DOT2_F32_BF16 => encoded(Encoding::Dot, F32, &[I32, I32, F32]).needs(F::BF16_DOT),
        V_DOT2C_F32_BF16 => accumulating_dot(F32, &[I32, I32, F32]).needs(F::GFX950_OPCODES),
        V_DOT2_F16_F16 => narrow_sum(),
        V_DOT2_BF16_BF16 => narrow_sum(),
        V_DOT4_F32_FP8_FP8 => byte_dot(),
        V_DOT4_F32_FP8_BF8 => byte_dot(),
        V_DOT4_F32_BF8_FP8 => byte_dot(),
        V_DOT4_F32_BF8_BF8 => byte_dot(),
    }
}
