//! Scalar ALU operations.

use std::ops::{Add, Sub};

use wavecheck_isa::mir::{FloatPredicate, IntPredicate};
use wavecheck_isa::opcode::ScalarOp::{self, *};
use wavecheck_isa::opcode::Sign::{self, Signed, Unsigned};

use super::arguments::Arguments;
use super::compare::{floats, ints};
use super::math::{
    first_bit_high, first_bit_low, first_unlike_sign, half_toward_zero, max, maximum, min, minimum, with_overflow,
};
use crate::emit::Value;

/// SCC or EXEC, if read, follows the sources. A computed SCC is one more bit at the top of the result.
pub(crate) fn compute(op: ScalarOp, [a, b, c, zero]: Arguments<'_>) -> Value<'_> {
    let scc = c;
    match op {
        // Moves, and logic. An operation on EXEC has it as its second operand.
        S_MOV_B32 | S_MOV_B64 | S_MOV_B64_IMM_PSEUDO | S_CMOV_B32 | S_CMOV_B64 => a,
        S_MOVK_I32 | S_CMOVK_I32 => a.sext(32),
        S_CSELECT_B32 | S_CSELECT_B64 => scc.select(a, b),
        S_NOT_B32 | S_NOT_B64 => !a,
        S_AND_B32 | S_AND_B64 | S_AND_SAVEEXEC_B32 | S_AND_SAVEEXEC_B64 => a & b,
        S_OR_B32 | S_OR_B64 | S_OR_SAVEEXEC_B32 | S_OR_SAVEEXEC_B64 => a | b,
        S_XOR_B32 | S_XOR_B64 | S_XOR_SAVEEXEC_B32 | S_XOR_SAVEEXEC_B64 => a ^ b,
        S_NAND_B32 | S_NAND_B64 | S_NAND_SAVEEXEC_B32 | S_NAND_SAVEEXEC_B64 => !(a & b),
        S_NOR_B32 | S_NOR_B64 | S_NOR_SAVEEXEC_B32 | S_NOR_SAVEEXEC_B64 => !(a | b),
        S_XNOR_B32 | S_XNOR_B64 | S_XNOR_SAVEEXEC_B32 | S_XNOR_SAVEEXEC_B64 => !(a ^ b),
        S_ANDN2_B32 | S_ANDN2_B64 | S_ANDN2_SAVEEXEC_B32 | S_ANDN2_SAVEEXEC_B64 | S_ANDN2_WREXEC_B32
        | S_ANDN2_WREXEC_B64 => a & !b,
        S_ORN2_B32 | S_ORN2_B64 | S_ORN2_SAVEEXEC_B32 | S_ORN2_SAVEEXEC_B64 => a | !b,
        S_ANDN1_SAVEEXEC_B32 | S_ANDN1_SAVEEXEC_B64 | S_ANDN1_WREXEC_B32 | S_ANDN1_WREXEC_B64 => !a & b,
        S_ORN1_SAVEEXEC_B32 | S_ORN1_SAVEEXEC_B64 => !a | b,
        S_WQM_B32 | S_WQM_B64 => a.whole_quads(),
        S_QUADMASK_B32 | S_QUADMASK_B64 => a.builder().join(a.split(4).map(Value::is_nonzero)).zext(a.bits()),

        // Shifts and fields.
        S_LSHL_B32 | S_LSHL_B64 => a << b,
        S_LSHR_B32 | S_LSHR_B64 => a >> b,
        S_ASHR_I32 | S_ASHR_I64 => a.ashr(b),
        S_BFE_U32 | S_BFE_U64 => a.field(b, b.slice(16, 7), Unsigned),
        S_BFE_I32 | S_BFE_I64 => a.field(b, b.slice(16, 7), Signed),
        S_BFM_B32 => a.low_mask(a) << b,
        S_BFM_B64 => a.zext(64).low_mask(a) << b,
        S_BREV_B32 | S_BREV_B64 => a.reverse_bits(),
        S_BCNT0_I32_B32 | S_BCNT0_I32_B64 => (!a).count_ones(),
        S_BCNT1_I32_B32 | S_BCNT1_I32_B64 => a.count_ones(),
        S_FF0_I32_B32 | S_FF0_I32_B64 => first_bit_low(!a),
        S_FF1_I32_B32 | S_FF1_I32_B64 => first_bit_low(a),
        S_FLBIT_I32_B32 | S_FLBIT_I32_B64 => first_bit_high(a),
        S_FLBIT_I32 | S_FLBIT_I32_I64 => first_unlike_sign(a),
        S_BITSET0_B32 | S_BITSET0_B64 => b & !(b.literal(1) << a),
        S_BITSET1_B32 | S_BITSET1_B64 => b | b.literal(1) << a,
        S_PACK_LL_B32_B16 => a.slice(0, 16).concat(b.slice(0, 16)),
        S_PACK_LH_B32_B16 => a.slice(0, 16).concat(b.slice(16, 16)),
        S_PACK_HL_B32_B16 => a.slice(16, 16).concat(b.slice(0, 16)),
        S_PACK_HH_B32_B16 => a.slice(16, 16).concat(b.slice(16, 16)),
        S_SEXT_I32_I8 => a.zext(8).sext(32),
        S_SEXT_I32_I16 => a.zext(16).sext(32),
        S_BITREPLICATE_B64_B32 => a.builder().join(a.split(1).map(|bit| bit.sext(2))),

        // Arithmetic.
        S_ADD_U32 => a.add_carry(b, zero),
        S_SUB_U32 => a.sub_borrow(b, zero),
        S_ADDC_U32 => a.add_carry(b, scc),
        S_SUBB_U32 => a.sub_borrow(b, scc),
        S_ADD_I32 | S_ADDK_I32 => with_overflow(a, b.sext(32), Add::add),
        S_SUB_I32 => with_overflow(a, b, Sub::sub),
        S_ADD_U64_PSEUDO => (a + b).anyext(65),
        S_SUB_U64_PSEUDO => (a - b).anyext(65),
        S_ADD_U64 => a + b,
        S_SUB_U64 => a - b,
        S_MUL_U64 => a * b,
        S_MUL_U64_U32_PSEUDO => a.zext(32).wide_mul(b.zext(32), Unsigned),
        S_MUL_I64_I32_PSEUDO => a.zext(32).wide_mul(b.zext(32), Signed),
        S_MIN_U32 => a.min(b, Unsigned).concat(a.less(b, Unsigned)),
        S_MIN_I32 => a.min(b, Signed).concat(a.less(b, Signed)),
        S_MAX_U32 => greater(a, b, Unsigned),
        S_MAX_I32 => greater(a, b, Signed),
        S_MUL_I32 | S_MULK_I32 => a * b.sext(32),
        S_MUL_HI_U32 => a.mul_high(b, Unsigned),
        S_MUL_HI_I32 => a.mul_high(b, Signed),
        S_ABS_I32 => a.abs(),
        S_ABSDIFF_I32 => (a - b).abs(),
        S_LSHL1_ADD_U32 => scaled_sum(a, 1, b),
        S_LSHL2_ADD_U32 => scaled_sum(a, 2, b),
        S_LSHL3_ADD_U32 => scaled_sum(a, 3, b),
        S_LSHL4_ADD_U32 => scaled_sum(a, 4, b),

        // Comparisons.
        S_BITCMP0_B32 | S_BITCMP0_B64 => !(a >> b).bit(0),
        S_BITCMP1_B32 | S_BITCMP1_B64 => (a >> b).bit(0),
        S_CMP_EQ_U32 | S_CMP_EQ_U64 | S_CMPK_EQ_U32 => a.equals(b),
        S_CMP_LG_U32 | S_CMP_LG_U64 | S_CMPK_LG_U32 => a.differs(b),
        S_CMP_LT_U32 | S_CMPK_LT_U32 => ints(IntPredicate::Ult, a, b.zext(32)),
        S_CMP_LE_U32 | S_CMPK_LE_U32 => ints(IntPredicate::Ule, a, b.zext(32)),
        S_CMP_GT_U32 | S_CMPK_GT_U32 => ints(IntPredicate::Ugt, a, b.zext(32)),
        S_CMP_GE_U32 | S_CMPK_GE_U32 => ints(IntPredicate::Uge, a, b.zext(32)),
        S_CMP_EQ_I32 | S_CMPK_EQ_I32 => a.equals(b.sext(32)),
        S_CMP_LG_I32 | S_CMPK_LG_I32 => a.differs(b.sext(32)),
        S_CMP_LT_I32 | S_CMPK_LT_I32 => ints(IntPredicate::Slt, a, b.sext(32)),
        S_CMP_LE_I32 | S_CMPK_LE_I32 => ints(IntPredicate::Sle, a, b.sext(32)),
        S_CMP_GT_I32 | S_CMPK_GT_I32 => ints(IntPredicate::Sgt, a, b.sext(32)),
        S_CMP_GE_I32 | S_CMPK_GE_I32 => ints(IntPredicate::Sge, a, b.sext(32)),

        // Floats.
        S_ADD_F16 | S_ADD_F32 => a.fadd(b),
        S_SUB_F16 | S_SUB_F32 => a.fsub(b),
        S_MUL_F16 | S_MUL_F32 => a.fmul(b),
        S_MIN_F16 | S_MIN_F32 => min(a, b),
        S_MAX_F16 | S_MAX_F32 => max(a, b),
        S_MINIMUM_F16 | S_MINIMUM_F32 => minimum(a, b),
        S_MAXIMUM_F16 | S_MAXIMUM_F32 => maximum(a, b),
        S_FMAC_F16 | S_FMAC_F32 | S_FMAAK_F32 | S_FMAMK_F32 => a.fma(b, c),
        S_CEIL_F16 | S_CEIL_F32 => a.ceil(),
        S_FLOOR_F16 | S_FLOOR_F32 => a.floor(),
        S_TRUNC_F16 | S_TRUNC_F32 => a.ftrunc(),
        S_RNDNE_F16 | S_RNDNE_F32 => a.round_even(),
        S_CVT_F32_I32 => a.to_float(32, Signed),
        S_CVT_F32_U32 => a.to_float(32, Unsigned),
        S_CVT_I32_F32 => a.to_int(32, Signed),
        S_CVT_U32_F32 => a.to_int(32, Unsigned),
        S_CVT_F16_F32 => a.convert(16),
        S_CVT_F32_F16 => a.convert(32),
        S_CVT_HI_F32_F16 => a.slice(16, 16).convert(32),
        S_CVT_PK_RTZ_F16_F32 => half_toward_zero(a).concat(half_toward_zero(b)),
        S_CMP_LT_F16 | S_CMP_LT_F32 => floats(FloatPredicate::Olt, a, b),
        S_CMP_EQ_F16 | S_CMP_EQ_F32 => floats(FloatPredicate::Oeq, a, b),
        S_CMP_LE_F16 | S_CMP_LE_F32 => floats(FloatPredicate::Ole, a, b),
        S_CMP_GT_F16 | S_CMP_GT_F32 => floats(FloatPredicate::Ogt, a, b),
        S_CMP_LG_F16 | S_CMP_LG_F32 => floats(FloatPredicate::One, a, b),
        S_CMP_GE_F16 | S_CMP_GE_F32 => floats(FloatPredicate::Oge, a, b),
        S_CMP_O_F16 | S_CMP_O_F32 => floats(FloatPredicate::Ord, a, b),
        S_CMP_U_F16 | S_CMP_U_F32 => floats(FloatPredicate::Uno, a, b),
        S_CMP_NGE_F16 | S_CMP_NGE_F32 => floats(FloatPredicate::Ult, a, b),
        S_CMP_NLG_F16 | S_CMP_NLG_F32 => floats(FloatPredicate::Ueq, a, b),
        S_CMP_NGT_F16 | S_CMP_NGT_F32 => floats(FloatPredicate::Ule, a, b),
        S_CMP_NLE_F16 | S_CMP_NLE_F32 => floats(FloatPredicate::Ugt, a, b),
        S_CMP_NEQ_F16 | S_CMP_NEQ_F32 => floats(FloatPredicate::Une, a, b),
        S_CMP_NLT_F16 | S_CMP_NLT_F32 => floats(FloatPredicate::Uge, a, b),
    }
}

/// The manuals differ on SCC when the operands are equal.
fn greater<'b>(a: Value<'b>, b: Value<'b>, sign: Sign) -> Value<'b> {
    a.max(b, sign).concat(b.less(a, sign).unspecified_if(a.equals(b)))
}

fn scaled_sum<'b>(a: Value<'b>, shift: u32, b: Value<'b>) -> Value<'b> {
    let sum = (a.zext(64) << shift) + b;
    sum.zext(32).concat(!sum.fits(32, Unsigned))
}
