//! Packed, mixed-precision and dot-product operations.

use super::row::{F16, F32, HighHalf, I16, I32, VectorRow, VectorTraits as T, encoded, short};
use crate::opcode::rows::operations;
use crate::target::Features as F;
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

        V_DOT2_U32_U16 => integer_dot(Encoding::Dot),
        V_DOT2_I32_I16 => integer_dot(Encoding::Dot),
        V_DOT4_U32_U8 => integer_dot(Encoding::NarrowDot),
        V_DOT4_I32_I8 => integer_dot(Encoding::NarrowDot),
        V_DOT8_U32_U4 => integer_dot(Encoding::NarrowDot),
        V_DOT8_I32_I4 => integer_dot(Encoding::NarrowDot),
        V_DOT2_F32_F16 => encoded(Encoding::Dot, F32, &[I32, I32, F32]).needs(F::DOT_PRODUCTS),
        V_DOT2C_I32_I16 => accumulating_dot(I32, &[I32, I32, I32]),
        V_DOT4C_I32_I8 => accumulating_dot(I32, &[I32, I32, I32]),
        V_DOT8C_I32_I4 => accumulating_dot(I32, &[I32, I32, I32]),
        V_DOT2C_F32_F16 => accumulating_dot(F32, &[I32, I32, F32]),
    }
}
