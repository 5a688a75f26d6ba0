//! Generic integer opcodes.

use super::row::{GenericRow, GenericTraits as T, cast, int};
use crate::dialect::Dialect;
use crate::opcode::rows::operations;

operations! {
    GenericInt: GenericRow {
        // Arithmetic.
        G_ADD => int(2),
        G_SUB => int(2),
        G_MUL => int(2),
        G_UMULH => int(2),
        G_SMULH => int(2),
        G_UDIV => int(2),
        G_SDIV => int(2),
        G_UREM => int(2),
        G_SREM => int(2),
        G_UDIVREM => int(2).two_results(),
        G_SDIVREM => int(2).two_results(),
        G_ABS => int(1),
        G_PTR_ADD => int(2).mixed(),
        G_AMDGPU_S_MUL_U64_U32 => int(2).mixed(),
        G_AMDGPU_S_MUL_I64_I32 => int(2).mixed(),

        // Overflow and saturation.
        G_UADDO => int(2).two_results(),
        G_SADDO => int(2).two_results(),
        G_USUBO => int(2).two_results(),
        G_SSUBO => int(2).two_results(),
        G_UMULO => int(2).two_results(),
        G_SMULO => int(2).two_results(),
        G_UADDE => int(3).two_results(),
        G_SADDE => int(3).two_results(),
        G_USUBE => int(3).two_results(),
        G_SSUBE => int(3).two_results(),
        G_UADDSAT => int(2),
        G_SADDSAT => int(2),
        G_USUBSAT => int(2),
        G_SSUBSAT => int(2),
        G_USHLSAT => int(2).with(T::SHIFTS),
        G_SSHLSAT => int(2).with(T::SHIFTS),

        // Choices.
        G_SELECT => int(3).mixed().with(T::FLOAT).with(T::MOVES_BITS).float_operands(0),
        G_UMIN => int(2),
        G_SMIN => int(2),
        G_UMAX => int(2),
        G_SMAX => int(2),
        G_AMDGPU_UMED3 => int(3).mixed(),
        G_AMDGPU_SMED3 => int(3).mixed(),
        G_ABDU => int(2).since(Dialect::LLVM_22),
        G_ABDS => int(2).since(Dialect::LLVM_22),
        G_UCMP => int(2).mixed(),
        G_SCMP => int(2).mixed(),

        // Shifts and fields.
        G_SHL => int(2).with(T::SHIFTS),
        G_LSHR => int(2).with(T::SHIFTS),
        G_ASHR => int(2).with(T::SHIFTS),
        G_ROTL => int(2).with(T::SHIFTS),
        G_ROTR => int(2).with(T::SHIFTS),
        G_FSHL => int(3).with(T::SHIFTS),
        G_FSHR => int(3).with(T::SHIFTS),
        G_UBFX => int(3).mixed(),
        G_SBFX => int(3).mixed(),

        // Bits.
        G_AND => int(2),
        G_OR => int(2),
        G_XOR => int(2),
        G_PTRMASK => int(2).mixed(),
        G_BITREVERSE => int(1),
        G_CTPOP => int(1),
        G_CTLZ => int(1),
        G_CTTZ => int(1),
        G_CTLZ_ZERO_UNDEF => int(1),
        G_CTTZ_ZERO_UNDEF => int(1),
        G_BSWAP => int(1).mixed(),
        G_AMDGPU_FFBH_U32 => int(1).mixed(),
        G_AMDGPU_FFBL_B32 => int(1).mixed(),

        // Casts.
        G_ZEXT => cast(),
        G_SEXT => cast(),
        G_ANYEXT => cast(),
        G_TRUNC => cast(),
        G_PTRTOINT => cast(),
        G_INTTOPTR => cast(),
        G_SEXT_INREG => int(2).mixed(),
        G_ASSERT_ZEXT => int(2).mixed(),
        G_ASSERT_SEXT => int(2).mixed(),
        G_ASSERT_ALIGN => int(2).mixed(),
    }
}
