//! Vector integer operations.

use wavecheck_isa::Target;
use wavecheck_isa::valu::{Encoding, Kind};

use super::math::{first_bit_high, first_bit_low, first_unlike_sign};
use super::{BIT, F32, GFX6_7, GFX7_UP, GFX8_UP, GFX9_UP, I16, I32, I64, LATER, VectorTable};
use crate::LaneMask;
use crate::emit::Value;

const TWO: &[Kind] = &[I32, I32];
const THREE: &[Kind] = &[I32, I32, I32];

pub(super) fn rows(t: &mut VectorTable) {
    moves_and_bits(t);
    shifts(t);
    sums(t);
    products(t);
    extremes(t);
    bytes(t);
}

fn moves_and_bits(t: &mut VectorTable) {
    t.short("V_MOV_B32", I32, &[I32], |[a, ..]| a);
    t.short("V_MOV_B64", I64, &[I64], |[a, ..]| a).on(LATER);
    t.vop3("V_ACCVGPR_READ_B32", I32, &[I32], |[a, ..]| a).on(Target::has_agprs);
    t.vop3("V_ACCVGPR_WRITE_B32", I32, &[I32], |[a, ..]| a).on(Target::has_agprs);
    t.add(Encoding::Plain, "V_ACCVGPR_MOV_B32", I32, &[I32], |[a, ..]| a).on(Target::is_gfx90a);
    t.add(Encoding::Plain, "V_MOV_B64_PSEUDO", I64, &[I64], |[a, ..]| a);
    t.add(Encoding::Plain, "V_CNDMASK_B64_PSEUDO", I64, &[I64, I64, BIT], |[a, b, pick, _]| pick.select(b, a));
    t.short("V_CNDMASK_B32", I32, &[F32, F32, BIT], |[a, b, pick, _]| pick.select(b, a))
        .no_omod()
        .with(|s| s.clamp = false);
    t.short("V_NOT_B32", I32, &[I32], |[a, ..]| !a);
    t.short("V_AND_B32", I32, TWO, |[a, b, ..]| a & b);
    t.short("V_OR_B32", I32, TWO, |[a, b, ..]| a | b);
    t.short("V_XOR_B32", I32, TWO, |[a, b, ..]| a ^ b);
    t.short("V_XNOR_B32", I32, TWO, |[a, b, ..]| !(a ^ b)).on(Target::has_dot_products);
    t.vop3("V_OR3_B32", I32, THREE, |[a, b, c, _]| a | b | c).on(GFX9_UP);
    t.vop3("V_XOR3_B32", I32, THREE, |[a, b, c, _]| a ^ b ^ c).on(LATER);
    t.vop3("V_AND_OR_B32", I32, THREE, |[a, b, c, _]| a & b | c).on(GFX9_UP);
    t.vop3("V_BFI_B32", I32, THREE, |[a, b, c, _]| a.select_bits(b, c));
    t.vop3("V_BFE_U32", I32, THREE, |[a, b, c, _]| (a >> b) & a.low_mask(c));
    t.vop3("V_BFE_I32", I32, THREE, |[a, b, c, _]| a.field(b, c & 31, true));
    t.short("V_BFM_B32", I32, TWO, |[a, b, ..]| a.low_mask(a) << b).long_from_gfx8();
    t.short("V_BFREV_B32", I32, &[I32], |[a, ..]| a.reverse_bits());
    t.short("V_FFBH_U32", I32, &[I32], |[a, ..]| first_bit_high(a));
    t.short("V_FFBL_B32", I32, &[I32], |[a, ..]| first_bit_low(a));
    t.short("V_FFBH_I32", I32, &[I32], |[a, ..]| first_unlike_sign(a));
    t.short("V_BCNT_U32_B32", I32, TWO, |[a, b, ..]| a.count_ones() + b).long_from_gfx8();
    t.short("V_MBCNT_LO_U32_B32", I32, TWO, |[a, b, ..]| count_below_lane(a, 0) + b).long_from_gfx8();
    t.short("V_MBCNT_HI_U32_B32", I32, TWO, |[a, b, ..]| count_below_lane(a, 32) + b).long_from_gfx8();
}

fn count_below_lane(half: Value<'_>, first_lane: u32) -> Value<'_> {
    let below = half.builder().per_lane(|lane| (LaneMask::first(lane).0 >> first_lane) as u32);
    (half & below).count_ones()
}

fn shifts(t: &mut VectorTable) {
    t.short("V_LSHL_B32", I32, TWO, |[a, b, ..]| a << b).on(GFX6_7);
    t.short("V_LSHR_B32", I32, TWO, |[a, b, ..]| a >> b).on(GFX6_7);
    t.short("V_ASHR_I32", I32, TWO, |[a, b, ..]| a.ashr(b)).on(GFX6_7);
    t.short("V_LSHLREV_B32", I32, TWO, |[a, b, ..]| b << a).reversed();
    t.short("V_LSHRREV_B32", I32, TWO, |[a, b, ..]| b >> a).reversed();
    t.short("V_ASHRREV_I32", I32, TWO, |[a, b, ..]| b.ashr(a)).reversed();
    t.short("V_LSHLREV_B16", I16, &[I16, I16], |[a, b, ..]| b << (a & 15)).reversed();
    t.short("V_LSHRREV_B16", I16, &[I16, I16], |[a, b, ..]| b >> (a & 15)).reversed();
    t.short("V_ASHRREV_I16", I16, &[I16, I16], |[a, b, ..]| b.ashr(a & 15)).reversed();
    t.vop3("V_LSHL_B64", I64, &[I64, I32], |[a, b, ..]| a << b).on(GFX6_7);
    t.vop3("V_LSHR_B64", I64, &[I64, I32], |[a, b, ..]| a >> b).on(GFX6_7);
    t.vop3("V_ASHR_I64", I64, &[I64, I32], |[a, b, ..]| a.ashr(b)).on(GFX6_7);
    t.vop3("V_LSHLREV_B64", I64, &[I32, I64], |[a, b, ..]| b << a).on(GFX8_UP);
    t.vop3("V_LSHRREV_B64", I64, &[I32, I64], |[a, b, ..]| b >> a).on(GFX8_UP);
    t.vop3("V_ASHRREV_I64", I64, &[I32, I64], |[a, b, ..]| b.ashr(a)).on(GFX8_UP);
    t.vop3("V_ALIGNBIT_B32", I32, THREE, |[a, b, c, _]| a.funnel_right(b, c));
    t.vop3("V_ALIGNBYTE_B32", I32, THREE, |[a, b, c, _]| a.funnel_right(b, c << 3));
    t.op_sel("V_ALIGNBIT_B32_opsel", I32, THREE, |[a, b, c, _]| a.funnel_right(b, c)).on(LATER);
    t.op_sel("V_ALIGNBYTE_B32_opsel", I32, THREE, |[a, b, c, _]| a.funnel_right(b, c << 3)).on(LATER);
    t.vop3("V_LSHL_OR_B32", I32, THREE, |[a, b, c, _]| a << b | c).on(GFX9_UP);
    t.vop3("V_LSHL_ADD_U32", I32, THREE, |[a, b, c, _]| (a << b) + c).on(GFX9_UP);
    t.vop3("V_ADD_LSHL_U32", I32, THREE, |[a, b, c, _]| (a + b) << c).on(GFX9_UP);
}

fn sums(t: &mut VectorTable) {
    for (kind, available) in [(I32, GFX9_UP), (I16, GFX8_UP)] {
        let (name, two) = (|stem| format!("V_{stem}_U{}", kind.bits()), &[kind, kind]);
        t.short(name("ADD"), kind, two, |[a, b, ..]| a + b)
            .clamps(|[a, b, ..]| a.add_saturating(b, false))
            .on(available);
        t.short(name("SUB"), kind, two, |[a, b, ..]| a - b)
            .clamps(|[a, b, ..]| a.sub_saturating(b, false))
            .on(available);
        t.short(name("SUBREV"), kind, two, |[a, b, ..]| b - a)
            .clamps(|[a, b, ..]| b.sub_saturating(a, false))
            .on(available)
            .reversed();
    }
    for (kind, encoding) in [(I32, Encoding::Vop3), (I16, Encoding::OpSel)] {
        let (name, two) = (|stem| format!("V_{stem}_I{}", kind.bits()), &[kind, kind]);
        t.add(encoding, name("ADD"), kind, two, |[a, b, ..]| a + b)
            .clamps(|[a, b, ..]| a.add_saturating(b, true))
            .on(GFX9_UP);
        t.add(encoding, name("SUB"), kind, two, |[a, b, ..]| a - b)
            .clamps(|[a, b, ..]| a.sub_saturating(b, true))
            .on(GFX9_UP);
    }
    t.short("V_ADD_CO_U32", I32, TWO, |[a, b, zero, _]| a.add_carry(b, zero))
        .carries()
        .clamps(|[a, b, zero, _]| a.add_carry(b, zero).insert(0, a.add_saturating(b, false)));
    t.short("V_SUB_CO_U32", I32, TWO, |[a, b, zero, _]| a.sub_borrow(b, zero))
        .carries()
        .clamps(|[a, b, zero, _]| a.sub_borrow(b, zero).insert(0, a.sub_saturating(b, false)));
    t.short("V_SUBREV_CO_U32", I32, TWO, |[a, b, zero, _]| b.sub_borrow(a, zero))
        .carries()
        .clamps(|[a, b, zero, _]| b.sub_borrow(a, zero).insert(0, b.sub_saturating(a, false)))
        .reversed();
    t.short("V_ADDC_U32", I32, &[I32, I32, BIT], |[a, b, carry, _]| a.add_carry(b, carry)).carries().unclamped();
    t.short("V_SUBB_U32", I32, &[I32, I32, BIT], |[a, b, borrow, _]| a.sub_borrow(b, borrow)).carries().unclamped();
    t.short("V_SUBBREV_U32", I32, &[I32, I32, BIT], |[a, b, borrow, _]| b.sub_borrow(a, borrow))
        .carries()
        .unclamped()
        .reversed();
    t.vop3("V_ADD3_U32", I32, THREE, |[a, b, c, _]| a + b + c).on(GFX9_UP);
    t.vop3("V_XAD_U32", I32, THREE, |[a, b, c, _]| (a ^ b) + c).on(GFX9_UP);
    t.add(Encoding::Plain, "V_ADD_U64_PSEUDO", I64, &[I64, I64], |[a, b, ..]| a + b);
    t.add(Encoding::Plain, "V_SUB_U64_PSEUDO", I64, &[I64, I64], |[a, b, ..]| a - b);
}

/// `a * b + c` with nothing lost, saturated to the width of `c`.
pub(super) fn saturated_mad<'b>(a: Value<'b>, b: Value<'b>, c: Value<'b>, signed: bool) -> Value<'b> {
    (a.extend(64, signed) * b.extend(64, signed) + c.extend(64, signed)).saturate(c.bits(), signed)
}

fn products(t: &mut VectorTable) {
    t.vop3("V_MUL_LO_U32", I32, TWO, |[a, b, ..]| a * b);
    t.vop3("V_MUL_LO_I32", I32, TWO, |[a, b, ..]| a * b).on(GFX6_7);
    t.short("V_MUL_LO_U16", I16, &[I16, I16], |[a, b, ..]| a * b);
    for (sign, signed) in [('U', false), ('I', true)] {
        fn low24(a: Value<'_>, signed: bool) -> Value<'_> {
            a.zext(24).extend(32, signed)
        }
        t.vop3(format!("V_MUL_HI_{sign}32"), I32, TWO, move |[a, b, ..]| a.mul_high(b, signed));
        t.short(format!("V_MUL_{sign}32_{sign}24"), I32, TWO, move |[a, b, ..]| low24(a, signed) * low24(b, signed))
            .unclamped();
        t.short(format!("V_MUL_HI_{sign}32_{sign}24"), I32, TWO, move |[a, b, ..]| {
            low24(a, signed).mul_high(low24(b, signed), signed)
        });
        t.vop3(format!("V_MAD_{sign}32_{sign}24"), I32, THREE, move |[a, b, c, _]| {
            low24(a, signed) * low24(b, signed) + c
        })
        .unclamped();
        t.vop3(format!("V_MAD_{sign}16"), I16, &[I16; 3], |[a, b, c, _]| a * b + c)
            .clamps(move |[a, b, c, _]| saturated_mad(a, b, c, signed));
        t.op_sel(format!("V_MAD_{sign}16_gfx9"), I16, &[I16; 3], |[a, b, c, _]| a * b + c)
            .clamps(move |[a, b, c, _]| saturated_mad(a, b, c, signed));
        t.op_sel(format!("V_MAD_{sign}32_{sign}16"), I32, &[I16, I16, I32], move |[a, b, c, _]| {
            a.extend(32, signed) * b.extend(32, signed) + c
        });
        t.vop3(format!("V_MAD_{sign}64_{sign}32"), I64, &[I32, I32, I64], move |[a, b, c, _]| {
            a.wide_mul(b, signed).extend(65, signed) + c.extend(65, signed)
        })
        .carries()
        .unclamped()
        .on(GFX7_UP);
    }
}

fn extremes(t: &mut VectorTable) {
    for (sign, signed) in [('U', false), ('I', true)] {
        for (kind, three_way) in [(I32, Encoding::Vop3), (I16, Encoding::OpSel)] {
            let name = |stem| format!("V_{stem}_{sign}{}", kind.bits());
            t.short(name("MIN"), kind, &[kind; 2], move |[a, b, ..]| a.min(b, signed));
            t.short(name("MAX"), kind, &[kind; 2], move |[a, b, ..]| a.max(b, signed));
            t.add(three_way, name("MIN3"), kind, &[kind; 3], move |[a, b, c, _]| a.min(b, signed).min(c, signed));
            t.add(three_way, name("MAX3"), kind, &[kind; 3], move |[a, b, c, _]| a.max(b, signed).max(c, signed));
            t.add(three_way, name("MED3"), kind, &[kind; 3], move |[a, b, c, _]| a.median(b, c, signed));
        }
        t.short(format!("V_CVT_PK_{sign}16_{sign}32"), I32, TWO, move |[a, b, ..]| {
            a.extend(33, signed).saturate(16, signed).concat(b.extend(33, signed).saturate(16, signed))
        })
        .long_from_gfx8();
    }
}

/// The sum of the differences between pieces, leaving out those where `b` is zero if `masked`.
fn sum_of_differences<'b>(a: Value<'b>, b: Value<'b>, piece: u32, masked: bool) -> Value<'b> {
    a.split(piece).zip(b.split(piece)).fold(a.literal(0), |sum, (a, b)| {
        let difference = a.max(b, false) - a.min(b, false);
        sum + if masked { b.is(0).select(b, difference) } else { difference }
    })
}

/// Four sums of differences, of `b` against the window of `a` at each byte, added to the quarters of `sums`.
fn sliding_differences<'b>([a, b, sums, _]: [Value<'b>; 4], masked: bool) -> Value<'b> {
    let quarters = sums.split(sums.bits() / 4).zip(0..);
    a.builder().join(quarters.map(|(sum, byte)| sum + sum_of_differences(a.slice(8 * byte, 32), b, 8, masked)))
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

fn bytes(t: &mut VectorTable) {
    t.vop3("V_PERM_B32", I32, THREE, |[a, b, c, _]| {
        a.builder().join(c.split(16).map(|selectors| permuted_half(b.concat(a), selectors)))
    })
    .on(GFX8_UP);
    t.vop3("V_LERP_U8", I32, THREE, |[a, b, c, _]| {
        a.builder()
            .join(a.split(8).zip(b.split(8)).zip(c.split(8)).map(|((a, b), c)| a.add_carry(b, c.bit(0)).slice(1, 8)))
    });
    t.vop3("V_SAD_U8", I32, THREE, |[a, b, c, _]| sum_of_differences(a, b, 8, false) + c).unclamped();
    t.vop3("V_SAD_HI_U8", I32, THREE, |[a, b, c, _]| (sum_of_differences(a, b, 8, false) << 16) + c).unclamped();
    t.vop3("V_SAD_U16", I32, THREE, |[a, b, c, _]| sum_of_differences(a, b, 16, false) + c).unclamped();
    t.vop3("V_SAD_U32", I32, THREE, |[a, b, c, _]| sum_of_differences(a, b, 32, false) + c).unclamped();
    t.vop3("V_MSAD_U8", I32, THREE, |[a, b, c, _]| sum_of_differences(a, b, 8, true) + c).unclamped();
    t.vop3("V_QSAD_PK_U16_U8", I64, &[I64, I32, I64], |all| sliding_differences(all, false)).unclamped().on(GFX7_UP);
    t.vop3("V_MQSAD_PK_U16_U8", I64, &[I64, I32, I64], |all| sliding_differences(all, true)).unclamped();
    t.vop3("V_MQSAD_U32_U8", Kind::Int(128), &[I64, I32, Kind::Int(128)], |all| sliding_differences(all, true))
        .unclamped()
        .on(GFX7_UP);
    t.short("V_SAT_PK_U8_I16", I16, &[I32], |[a, ..]| {
        a.builder().join(a.split(16).map(|half| half.saturate(8, false)))
    })
    .on(GFX9_UP);
}
