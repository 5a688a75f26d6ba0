//! Vector integer operations.

use wavecheck_isa::opcode::Sign::{self, Signed, Unsigned};
use wavecheck_isa::opcode::VectorInt::{self, *};

use super::arguments::Arguments;
use super::math::{first_bit_high, first_bit_low, first_unlike_sign, saturated_mad, wide_mad};
use crate::emit::Value;
use crate::machine::lanes::LaneMask;

pub(super) fn compute(op: VectorInt, all @ [a, b, c, zero]: Arguments<'_>) -> Value<'_> {
    match op {
        // Moves and bits.
        V_MOV_B16 | V_MOV_B32 | V_MOV_B64 | V_MOV_B64_PSEUDO => a,
        V_ACCVGPR_READ_B32 | V_ACCVGPR_WRITE_B32 | V_ACCVGPR_MOV_B32 => a,
        V_CNDMASK_B16 | V_CNDMASK_B32 | V_CNDMASK_B64_PSEUDO => c.select(b, a),
        V_NOT_B16 | V_NOT_B32 => !a,
        V_AND_B16 | V_AND_B32 => a & b,
        V_OR_B16 | V_OR_B32 => a | b,
        V_XOR_B16 | V_XOR_B32 => a ^ b,
        V_XNOR_B32 => !(a ^ b),
        V_BITOP3_B16 | V_BITOP3_B32 => by_truth_table(all),
        V_CVT_U32_U16 => a.zext(32),
        V_CVT_I32_I16 => a.sext(32),
        V_OR3_B32 => a | b | c,
        V_XOR3_B32 => a ^ b ^ c,
        V_AND_OR_B32 => a & b | c,
        V_BFI_B32 => a.select_bits(b, c),
        V_BFE_U32 => (a >> b) & a.low_mask(c),
        V_BFE_I32 => a.field(b, c & 31, Signed),
        V_BFM_B32 => a.low_mask(a) << b,
        V_BFREV_B32 => a.reverse_bits(),
        V_FFBH_U32 => first_bit_high(a),
        V_FFBL_B32 => first_bit_low(a),
        V_FFBH_I32 => first_unlike_sign(a),
        V_BCNT_U32_B32 => a.count_ones() + b,
        V_MBCNT_LO_U32_B32 => count_below_lane(a, 0) + b,
        V_MBCNT_HI_U32_B32 => count_below_lane(a, 32) + b,

        // Shifts.
        V_LSHL_B32 | V_LSHL_B64 => a << b,
        V_LSHR_B32 | V_LSHR_B64 => a >> b,
        V_ASHR_I32 | V_ASHR_I64 => a.ashr(b),
        V_LSHLREV_B32 | V_LSHLREV_B64 | V_LSHLREV_B64_pseudo => b << a,
        V_LSHRREV_B32 | V_LSHRREV_B64 => b >> a,
        V_ASHRREV_I32 | V_ASHRREV_I64 => b.ashr(a),
        V_LSHLREV_B16 | V_LSHLREV_B16_opsel => b << (a & 15),
        V_LSHRREV_B16 | V_LSHRREV_B16_opsel => b >> (a & 15),
        V_ASHRREV_I16 | V_ASHRREV_I16_opsel => b.ashr(a & 15),
        V_ALIGNBIT_B32 | V_ALIGNBIT_B32_opsel => a.funnel_right(b, c),
        V_ALIGNBYTE_B32 | V_ALIGNBYTE_B32_opsel => a.funnel_right(b, c << 3),
        V_LSHL_OR_B32 => a << b | c,
        V_LSHL_ADD_U32 => (a << b) + c,
        // The manual supports shifts of up to four.
        V_LSHL_ADD_U64 => ((a << b.zext(3)) + c).spoiled_if(!b.zext(3).is_below(5)),
        V_ASHR_PK_I8_I32 => a.ashr(c).saturate(8, Signed).concat(b.ashr(c).saturate(8, Signed)),
        V_ASHR_PK_U8_I32 => a.ashr(c).saturate(8, Unsigned).concat(b.ashr(c).saturate(8, Unsigned)),
        V_ADD_LSHL_U32 => (a + b) << c,

        // Sums.
        V_ADD_U16 | V_ADD_NC_U16 | V_ADD_I16 | V_ADD_U32 | V_ADD_I32 | V_ADD_U64_PSEUDO => a + b,
        V_SUB_U16 | V_SUB_NC_U16 | V_SUB_I16 | V_SUB_U32 | V_SUB_I32 | V_SUB_U64_PSEUDO => a - b,
        V_SUBREV_U16 | V_SUBREV_U32 => b - a,
        V_ADD_CO_U32 => a.add_carry(b, zero),
        V_SUB_CO_U32 => a.sub_borrow(b, zero),
        V_SUBREV_CO_U32 => b.sub_borrow(a, zero),
        V_ADDC_U32 => a.add_carry(b, c),
        V_SUBB_U32 => a.sub_borrow(b, c),
        V_SUBBREV_U32 => b.sub_borrow(a, c),
        V_ADD3_U32 => a + b + c,
        V_XAD_U32 => (a ^ b) + c,

        // Products.
        V_MUL_LO_U16 | V_MUL_LO_U16_opsel | V_MUL_LO_U32 | V_MUL_LO_I32 => a * b,
        V_MUL_HI_U32 => a.mul_high(b, Unsigned),
        V_MUL_HI_I32 => a.mul_high(b, Signed),
        V_MUL_U32_U24 => low24(a, Unsigned) * low24(b, Unsigned),
        V_MUL_I32_I24 => low24(a, Signed) * low24(b, Signed),
        V_MUL_HI_U32_U24 => low24(a, Unsigned).mul_high(low24(b, Unsigned), Unsigned),
        V_MUL_HI_I32_I24 => low24(a, Signed).mul_high(low24(b, Signed), Signed),
        V_MAD_U32_U24 => low24(a, Unsigned) * low24(b, Unsigned) + c,
        V_MAD_I32_I24 => low24(a, Signed) * low24(b, Signed) + c,
        V_MAD_U16 | V_MAD_I16 | V_MAD_U16_gfx9 | V_MAD_I16_gfx9 => a * b + c,
        V_MAD_U32_U16 => a.zext(32) * b.zext(32) + c,
        V_MAD_I32_I16 => a.sext(32) * b.sext(32) + c,
        V_MAD_U64_U32 | V_MAD_U64_U32_gfx11 => wide_mad(a, b, c, Unsigned),
        V_MAD_I64_I32 | V_MAD_I64_I32_gfx11 => wide_mad(a, b, c, Signed),

        // Extremes.
        V_MIN_U16 | V_MIN_U16_opsel | V_MIN_U32 => a.min(b, Unsigned),
        V_MIN_I16 | V_MIN_I16_opsel | V_MIN_I32 => a.min(b, Signed),
        V_MAX_U16 | V_MAX_U16_opsel | V_MAX_U32 => a.max(b, Unsigned),
        V_MAX_I16 | V_MAX_I16_opsel | V_MAX_I32 => a.max(b, Signed),
        V_MIN3_U16 | V_MIN3_U32 => a.min(b, Unsigned).min(c, Unsigned),
        V_MIN3_I16 | V_MIN3_I32 => a.min(b, Signed).min(c, Signed),
        V_MAX3_U16 | V_MAX3_U32 => a.max(b, Unsigned).max(c, Unsigned),
        V_MAX3_I16 | V_MAX3_I32 => a.max(b, Signed).max(c, Signed),
        V_MED3_U16 | V_MED3_U32 => a.median(b, c, Unsigned),
        V_MED3_I16 | V_MED3_I32 => a.median(b, c, Signed),
        V_MINMAX_U32 => a.min(b, Unsigned).max(c, Unsigned),
        V_MINMAX_I32 => a.min(b, Signed).max(c, Signed),
        V_MAXMIN_U32 => a.max(b, Unsigned).min(c, Unsigned),
        V_MAXMIN_I32 => a.max(b, Signed).min(c, Signed),
        V_CVT_PK_U16_U32 => narrowed(a, Unsigned).concat(narrowed(b, Unsigned)),
        V_CVT_PK_I16_I32 => narrowed(a, Signed).concat(narrowed(b, Signed)),

        // Bytes.
        V_PERM_B32 => a.builder().join(c.split(16).map(|selectors| permuted_half(b.concat(a), selectors))),
        V_LERP_U8 => averages(all),
        V_SAD_U8 => sum_of_differences(a, b, 8, distance) + c,
        V_SAD_HI_U8 => (sum_of_differences(a, b, 8, distance) << 16) + c,
        V_SAD_U16 => sum_of_differences(a, b, 16, distance) + c,
        V_SAD_U32 => distance(a, b) + c,
        V_MSAD_U8 => sum_of_differences(a, b, 8, masked_distance) + c,
        V_QSAD_PK_U16_U8 => sliding_differences(all, distance),
        V_MQSAD_PK_U16_U8 | V_MQSAD_U32_U8 => sliding_differences(all, masked_distance),
        V_SAT_PK_U8_I16 => a.builder().join(a.split(16).map(|half| half.saturate(8, Unsigned))),
    }
}

pub(super) fn saturated(op: VectorInt, [a, b, c, zero]: Arguments<'_>) -> Option<Value<'_>> {
    Some(match op {
        V_ADD_U16 | V_ADD_NC_U16 | V_ADD_U32 => a.add_saturating(b, Unsigned),
        V_ADD_I16 | V_ADD_I32 => a.add_saturating(b, Signed),
        V_SUB_U16 | V_SUB_NC_U16 | V_SUB_U32 => a.sub_saturating(b, Unsigned),
        V_SUB_I16 | V_SUB_I32 => a.sub_saturating(b, Signed),
        V_SUBREV_U16 | V_SUBREV_U32 => b.sub_saturating(a, Unsigned),
        V_ADD_CO_U32 => a.add_carry(b, zero).insert(0, a.add_saturating(b, Unsigned)),
        V_SUB_CO_U32 => a.sub_borrow(b, zero).insert(0, a.sub_saturating(b, Unsigned)),
        V_SUBREV_CO_U32 => b.sub_borrow(a, zero).insert(0, b.sub_saturating(a, Unsigned)),
        V_MAD_U16 | V_MAD_U16_gfx9 | V_MAD_U32_U16 => saturated_mad(a, b, c, Unsigned),
        V_MAD_I16 | V_MAD_I16_gfx9 | V_MAD_I32_I16 => saturated_mad(a, b, c, Signed),
        V_MUL_U32_U24 | V_MAD_U32_U24 => saturated_mad(a.zext(24), b.zext(24), c, Unsigned),
        V_MUL_I32_I24 | V_MAD_I32_I24 => saturated_mad(a.zext(24), b.zext(24), c, Signed),
        V_SAD_U8 | V_SAD_HI_U8 | V_SAD_U16 | V_SAD_U32 | V_MSAD_U8 => {
            compute(op, [a, b, zero, zero]).add_saturating(c, Unsigned)
        }
        _ => return None,
    })
}

/// Each bit of the result is bit 4a + 2b + c of the table.
fn by_truth_table([a, b, c, table]: Arguments<'_>) -> Value<'_> {
    let mut outcomes: Vec<_> = table.split(1).map(|bit| bit.sext(a.bits())).collect();
    for operand in [c, b, a] {
        outcomes = outcomes.chunks(2).map(|pair| operand.select_bits(pair[1], pair[0])).collect();
    }
    outcomes[0]
}

fn count_below_lane(half: Value<'_>, first_lane: u32) -> Value<'_> {
    let below = half.builder().per_lane(|lane| (LaneMask::first(lane).0 >> first_lane) as u32);
    (half & below).count_ones()
}

fn low24(a: Value<'_>, sign: Sign) -> Value<'_> {
    a.zext(24).extend(32, sign)
}

/// The nearest integer of 16 bits.
fn narrowed(a: Value<'_>, sign: Sign) -> Value<'_> {
    a.extend(33, sign).saturate(16, sign)
}

/// The mean of each pair of bytes, rounded up where the third operand's byte is odd.
fn averages([a, b, c, _]: Arguments<'_>) -> Value<'_> {
    let bytes = a.split(8).zip(b.split(8)).zip(c.split(8));
    a.builder().join(bytes.map(|((a, b), c)| a.add_carry(b, c.bit(0)).slice(1, 8)))
}

type Distance = for<'b> fn(Value<'b>, Value<'b>) -> Value<'b>;

fn distance<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    a.max(b, Unsigned) - a.min(b, Unsigned)
}

fn masked_distance<'b>(a: Value<'b>, b: Value<'b>) -> Value<'b> {
    b.is(0).select(b, distance(a, b))
}

fn sum_of_differences<'b>(a: Value<'b>, b: Value<'b>, piece: u32, distance: Distance) -> Value<'b> {
    a.split(piece).zip(b.split(piece)).fold(a.literal(0), |sum, (a, b)| sum + distance(a, b))
}

/// Four sums of differences, of `b` against the window of `a` at each byte, added to the quarters of `sums`.
fn sliding_differences([a, b, sums, _]: Arguments<'_>, distance: Distance) -> Value<'_> {
    let quarters = sums.split(sums.bits() / 4).zip(0..);
    a.builder().join(quarters.map(|(sum, byte)| sum + sum_of_differences(a.slice(8 * byte, 32), b, 8, distance)))
}

fn permuted_byte<'b>(bytes: Value<'b>, selector: Value<'b>) -> Value<'b> {
    let picked = (bytes >> ((selector & 7) << 3)).zext(8);
    let sign = (bytes >> (((selector & 3) << 4) + 15)).bit(0).sext(8);
    let constant = selector.is(12).select(selector.literal(0), selector.literal(-1));
    selector.is_below(8).select(picked, selector.is_below(12).select(sign, constant))
}

fn permuted_half<'b>(bytes: Value<'b>, selectors: Value<'b>) -> Value<'b> {
    match selectors.as_constant().map(|both| (both as u32 & 0xff, both as u32 >> 8)) {
        // Compilers mostly move whole halves.
        Some((low @ 0..7, high)) if high == low + 1 => bytes.slice(8 * low, 16),
        _ => bytes.builder().join(selectors.split(8).map(|selector| permuted_byte(bytes, selector))),
    }
}
