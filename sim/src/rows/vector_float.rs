//! Vector float operations and conversions.

use wavecheck_isa::valu::{Encoding, Kind};
use wavecheck_isa::{Generation, Target};

use super::math::*;
use super::{
    ANY, Arguments, BIT, F16, F32, F64, GFX6_7, GFX7_UP, GFX8_UP, GFX9_UP, HighHalf, I16, I32, LATER, VectorTable,
};
use crate::emit::Value;
use crate::primitive::{FloatOp, Relation};

pub(super) fn rows(t: &mut VectorTable) {
    for float in [F16, F32, F64] {
        arithmetic(t, float);
        functions(t, float);
    }
    t.vop3("V_TRIG_PREOP_F64", F64, &[F64, I32], |[a, b, ..]| segment_of_two_over_pi(a, b));
    multiply_adds(t);
    legacy(t);
    conversions(t);
    cube_maps(t);
}

fn arithmetic(t: &mut VectorTable, float: Kind) {
    let name = |stem| format!("V_{stem}_F{}", float.bits());
    let (two, three) = (&[float; 2], &[float; 3]);
    let binary = if float == F64 { Encoding::Vop3 } else { Encoding::Short };
    t.add(binary, name("ADD"), float, two, |[a, b, ..]| a.fadd(b));
    t.add(binary, name("MUL"), float, two, |[a, b, ..]| a.fmul(b));
    t.add(binary, name("MIN"), float, two, |[a, b, ..]| extreme(a, b, false));
    t.add(binary, name("MAX"), float, two, |[a, b, ..]| extreme(a, b, true));
    t.vop3(name("FMA"), float, three, |[a, b, c, _]| a.fma(b, c));
    t.vop3(name("DIV_FIXUP"), float, three, div_fixup);
    if float != F64 {
        let three_way = if float == F16 { Encoding::OpSel } else { Encoding::Vop3 };
        t.short(name("SUB"), float, two, |[a, b, ..]| a.fsub(b));
        t.short(name("SUBREV"), float, two, |[a, b, ..]| b.fsub(a));
        t.add(three_way, name("MIN3"), float, three, |[a, b, c, _]| extreme(extreme(a, b, false), c, false));
        t.add(three_way, name("MAX3"), float, three, |[a, b, c, _]| extreme(extreme(a, b, true), c, true));
        t.add(three_way, name("MED3"), float, three, |[a, b, c, _]| median(a, b, c));
    }
    if float != F16 {
        t.vop3(name("DIV_SCALE"), float, three, div_scale).carries();
        t.vop3(name("DIV_FMAS"), float, &[float, float, float, BIT], div_fmas).with(|s| s.reads_vcc = true);
    }
}

/// With its flag in the top bit.
fn div_scale([own, denominator, numerator, _]: Arguments<'_>) -> Value<'_> {
    let [own, rest @ ..] = [own, denominator, numerator].map(Value::operand);
    own.primitive(FloatOp::DivScale, &rest).concat(own.primitive(FloatOp::DivScaleFlag, &rest))
}

/// It never flushes its operands.
fn div_fmas([a, b, c, scaled]: Arguments<'_>) -> Value<'_> {
    scaled.select(a.primitive(FloatOp::DivFmas, &[b, c]), a.primitive(FloatOp::Fma, &[b, c])).result()
}

fn div_fixup([quotient, denominator, numerator, _]: Arguments<'_>) -> Value<'_> {
    quotient.arithmetic(FloatOp::DivFixup, [denominator, numerator])
}

fn functions(t: &mut VectorTable, float: Kind) {
    let name = |stem| format!("V_{stem}_F{}", float.bits());
    let rounding = match float {
        F16 => GFX8_UP,
        F32 => ANY,
        _ => GFX7_UP,
    };
    t.short(name("TRUNC"), float, &[float], |[a, ..]| a.ftrunc()).on(rounding);
    t.short(name("FLOOR"), float, &[float], |[a, ..]| a.floor()).on(rounding);
    t.short(name("CEIL"), float, &[float], |[a, ..]| a.ceil()).on(rounding);
    t.short(name("RNDNE"), float, &[float], |[a, ..]| a.round_even()).on(rounding);
    t.short(name("FRACT"), float, &[float], |[a, ..]| fract(a));
    t.short(name("RCP"), float, &[float], |[a, ..]| reciprocal(a));
    t.short(name("RSQ"), float, &[float], |[a, ..]| reciprocal_root(a));
    t.short(name("SQRT"), float, &[float], |[a, ..]| root(a));
    t.short(name("FREXP_MANT"), float, &[float], |[a, ..]| on_gfx6(a.is_infinite(), a.real(f64::NAN), significand(a)));
    if float != F64 {
        t.short(name("EXP"), float, &[float], |[a, ..]| exp2(a));
        t.short(name("LOG"), float, &[float], |[a, ..]| log2(a));
        t.short(name("SIN"), float, &[float], |[a, ..]| sine_of_turns(a, false));
        t.short(name("COS"), float, &[float], |[a, ..]| sine_of_turns(a, true));
    }
    if float == F16 {
        t.short("V_LDEXP_F16", F16, &[F16, I16], |[a, b, ..]| a.ldexp(b));
        t.short("V_FREXP_EXP_I16_F16", I16, &[F16], |[a, ..]| binary_exponent(a).zext(16));
    } else {
        let encoding = if float == F64 { Encoding::Vop3 } else { Encoding::Short };
        t.add(encoding, name("LDEXP"), float, &[float, I32], |[a, b, ..]| a.ldexp(b)).long_from_gfx8();
        t.short(name("FREXP_EXP_I32"), I32, &[float], |[a, ..]| {
            on_gfx6(!a.is_finite(), a.builder().signed(32, -1), binary_exponent(a))
        })
        .with(|s| s.omod = float == F64);
        t.short(name("RCP_CLAMP"), float, &[float], |[a, ..]| finite(reciprocal(a))).on(GFX6_7);
        t.short(name("RSQ_CLAMP"), float, &[float], |[a, ..]| finite(reciprocal_root(a))).on(GFX6_7);
    }
}

/// gfx6 gives `odd` where `condition` holds.
fn on_gfx6<'b>(condition: Value<'b>, odd: Value<'b>, usual: Value<'b>) -> Value<'b> {
    if usual.builder().generation == Generation::Gfx6 { condition.select(odd, usual) } else { usual }
}

fn multiply_adds(t: &mut VectorTable) {
    for float in [F16, F32] {
        let (name, three) = (|stem| format!("V_{stem}_F{}", float.bits()), &[float; 3]);
        let fused = if float == F32 { Target::has_dot_products } else { LATER };
        t.vop3(name("MAD"), float, three, |[a, b, c, _]| mad(a, b, c));
        t.short(name("MAC"), float, three, |[a, b, c, _]| mad(a, b, c))
            .accumulates()
            .high_half(HighHalf::UnspecifiedOnGfx9);
        t.short(name("FMAC"), float, three, |[a, b, c, _]| a.fma(b, c))
            .accumulates()
            .high_half(HighHalf::UnspecifiedOnGfx9)
            .on(fused);
        for (mad_name, fma_name) in [("MADAK", "FMAAK"), ("MADMK", "FMAMK")] {
            t.add(Encoding::Plain, name(mad_name), float, three, |[a, b, c, _]| mad(a, b, c))
                .high_half(HighHalf::UnspecifiedOnGfx9);
            t.add(Encoding::Plain, name(fma_name), float, three, |[a, b, c, _]| a.fma(b, c))
                .high_half(HighHalf::UnspecifiedOnGfx9)
                .on(LATER);
        }
    }
    t.short("V_FMAC_F64", F64, &[F64; 3], |[a, b, c, _]| a.fma(b, c)).accumulates().on(Target::is_gfx90a);
    t.op_sel("V_MAD_F16_gfx9", F16, &[F16; 3], |[a, b, c, _]| mad(a, b, c));
    t.op_sel("V_FMA_F16_gfx9", F16, &[F16; 3], |[a, b, c, _]| a.fma(b, c));
    t.op_sel("V_DIV_FIXUP_F16_gfx9", F16, &[F16; 3], div_fixup);
}

fn legacy(t: &mut VectorTable) {
    let gfx7_to_9 = |target: Target| GFX7_UP(target) && !target.is_gfx90a();
    t.short("V_MUL_LEGACY_F32", F32, &[F32; 2], |[a, b, ..]| legacy_product(a, b));
    t.vop3("V_MAD_LEGACY_F32", F32, &[F32; 3], |[a, b, c, _]| legacy_mad(a, b, c));
    t.short("V_MAC_LEGACY_F32", F32, &[F32; 3], |[a, b, c, _]| legacy_mad(a, b, c)).accumulates().on(GFX6_7);
    t.short("V_MIN_LEGACY_F32", F32, &[F32; 2], |[a, b, ..]| legacy_extreme(a, b, false)).on(GFX6_7);
    t.short("V_MAX_LEGACY_F32", F32, &[F32; 2], |[a, b, ..]| legacy_extreme(a, b, true)).on(GFX6_7);
    t.short("V_RCP_IFLAG_F32", F32, &[F32], |[a, ..]| reciprocal(a));
    t.short("V_RCP_LEGACY_F32", F32, &[F32], |[a, ..]| infinity_to_zero(reciprocal(a))).on(GFX6_7);
    t.short("V_RSQ_LEGACY_F32", F32, &[F32], |[a, ..]| infinity_to_zero(reciprocal_root(a))).on(GFX6_7);
    t.short("V_LOG_CLAMP_F32", F32, &[F32], |[a, ..]| finite(log2(a))).on(GFX6_7);
    t.short("V_LOG_LEGACY_F32", F32, &[F32], |[a, ..]| log2(a)).on(gfx7_to_9);
    t.short("V_EXP_LEGACY_F32", F32, &[F32], |[a, ..]| exp2(a)).on(gfx7_to_9);
    t.vop3("V_MULLIT_F32", F32, &[F32; 3], |[a, b, c, _]| {
        c.real(0.0).flt(c).select(legacy_product(a, b), a.real(f32::MIN.into()))
    })
    .on(GFX6_7);
}

/// The manuals differ on what these conversions make of a NaN.
fn rounded_to_int<'b>(a: Value<'b>, rounded: Value<'b>) -> Value<'b> {
    rounded.to_int(32, true).unspecified_if(a.is_nan())
}

fn conversions(t: &mut VectorTable) {
    for (to, from) in [(16, 32), (32, 16), (32, 64), (64, 32)] {
        t.short(format!("V_CVT_F{to}_F{from}"), Kind::Float(to), &[Kind::Float(from)], move |[a, ..]| a.convert(to))
            .on(ANY);
    }
    for (sign, signed) in [('U', false), ('I', true)] {
        for (float, int) in [(16, 16), (32, 32), (64, 32)] {
            let (float_kind, int_kind) = (Kind::Float(float), Kind::Int(int));
            t.short(format!("V_CVT_F{float}_{sign}{int}"), float_kind, &[int_kind], move |[a, ..]| {
                a.to_float(float, signed)
            });
            t.short(format!("V_CVT_{sign}{int}_F{float}"), int_kind, &[float_kind], move |[a, ..]| {
                a.to_int(int, signed)
            });
        }
        t.short(format!("V_CVT_NORM_{sign}16_F16"), I16, &[F16], move |[a, ..]| normalized(a, signed)).on(GFX9_UP);
        t.short(format!("V_CVT_PKNORM_{sign}16_F32"), I32, &[F32; 2], move |[a, b, ..]| {
            normalized(a, signed).concat(normalized(b, signed))
        })
        .no_omod()
        .long_from_gfx8();
        t.op_sel(format!("V_CVT_PKNORM_{sign}16_F16"), I32, &[F16; 2], move |[a, b, ..]| {
            normalized(a, signed).concat(normalized(b, signed))
        });
    }
    for byte in 0..4 {
        t.short(format!("V_CVT_F32_UBYTE{byte}"), F32, &[I32], move |[a, ..]| a.slice(8 * byte, 8).to_float(32, false));
    }
    t.short("V_CVT_FLR_I32_F32", I32, &[F32], |[a, ..]| rounded_to_int(a, a.floor())).no_omod();
    t.short("V_CVT_RPI_I32_F32", I32, &[F32], |[a, ..]| rounded_to_int(a, a.fadd(a.real(0.5)).floor())).no_omod();
    t.short("V_CVT_OFF_F32_I4", F32, &[I32], |[a, ..]| a.zext(4).to_float(32, true).fmul(a.real(0.0625)));
    t.short("V_CVT_PKRTZ_F16_F32", I32, &[F32; 2], |[a, b, ..]| half_toward_zero(a).concat(half_toward_zero(b)))
        .long_from_gfx8();
    t.op_sel("V_PACK_B32_F16", I32, &[F16; 2], |[a, b, ..]| a.concat(b));
    t.vop3("V_CVT_PK_U8_F32", I32, &[F32, I32, I32], |[a, byte, c, _]| {
        let shift = (byte & 3) << 3;
        c & !(c.literal(0xff) << shift) | a.round_even().to_int(8, false).zext(32) << shift
    })
    .no_omod();
}

/// Picks by the axis along which (x, y, z) is longest.
fn by_major_axis<'b>([x, y, z, _]: [Value<'b>; 4], [along_x, along_y, along_z]: [Value<'b>; 3]) -> Value<'b> {
    let at_least = |a: Value<'b>, b: Value<'b>| a.fabs().fcmp(Relation::GREATER | Relation::EQUAL, b.fabs());
    (at_least(z, x) & at_least(z, y)).select(along_z, at_least(y, x).select(along_y, along_x))
}

fn by_sign<'b>(a: Value<'b>, negative: Value<'b>, otherwise: Value<'b>) -> Value<'b> {
    a.flt(a.real(0.0)).select(negative, otherwise)
}

fn cube_maps(t: &mut VectorTable) {
    t.vop3("V_CUBEID_F32", F32, &[F32; 3], |all @ [x, y, z, _]| {
        by_major_axis(all, [(x, 0.0), (y, 2.0), (z, 4.0)].map(|(a, face)| by_sign(a, a.real(face + 1.0), a.real(face))))
    });
    t.vop3("V_CUBESC_F32", F32, &[F32; 3], |all @ [x, _, z, _]| {
        by_major_axis(all, [by_sign(x, z, z.fneg()), x, by_sign(z, x.fneg(), x)]).canonical()
    });
    t.vop3("V_CUBETC_F32", F32, &[F32; 3], |all @ [_, y, z, _]| {
        by_major_axis(all, [y.fneg(), by_sign(y, z.fneg(), z), y.fneg()]).canonical()
    });
    t.vop3("V_CUBEMA_F32", F32, &[F32; 3], |all @ [x, y, z, _]| by_major_axis(all, [x, y, z]).fmul(x.real(2.0)));
}
