//! Packed, mixed-precision and dot-product operations. A packed row is written for one element.

use wavecheck_isa::Target;
use wavecheck_isa::valu::{Encoding, Kind};

use super::math::{extreme, mad};
use super::vector_int::saturated_mad;
use super::{Arguments, Compute, F16, F32, GFX9_UP, HighHalf, I16, I32, VectorRow, VectorTable};
use crate::emit::Value;

fn packed<'t>(
    t: &'t mut VectorTable,
    stem: &str,
    element: Kind,
    arity: usize,
    compute: impl Compute,
) -> &'t mut VectorRow {
    t.add(Encoding::Packed, format!("V_PK_{stem}"), element, &vec![element; arity], compute)
}

pub(super) fn rows(t: &mut VectorTable) {
    for (sign, signed) in [('U', false), ('I', true)] {
        packed(t, &format!("ADD_{sign}16"), I16, 2, |[a, b, ..]| a + b)
            .clamps(move |[a, b, ..]| a.add_saturating(b, signed));
        packed(t, &format!("SUB_{sign}16"), I16, 2, |[a, b, ..]| a - b)
            .clamps(move |[a, b, ..]| a.sub_saturating(b, signed));
        packed(t, &format!("MAD_{sign}16"), I16, 3, |[a, b, c, _]| a * b + c)
            .clamps(move |[a, b, c, _]| saturated_mad(a, b, c, signed));
        packed(t, &format!("MIN_{sign}16"), I16, 2, move |[a, b, ..]| a.min(b, signed));
        packed(t, &format!("MAX_{sign}16"), I16, 2, move |[a, b, ..]| a.max(b, signed));
    }
    packed(t, "MUL_LO_U16", I16, 2, |[a, b, ..]| a * b);
    packed(t, "LSHLREV_B16", I16, 2, |[a, b, ..]| b << (a & 15));
    packed(t, "LSHRREV_B16", I16, 2, |[a, b, ..]| b >> (a & 15));
    packed(t, "ASHRREV_I16", I16, 2, |[a, b, ..]| b.ashr(a & 15));
    packed(t, "MIN_F16", F16, 2, |[a, b, ..]| extreme(a, b, false));
    packed(t, "MAX_F16", F16, 2, |[a, b, ..]| extreme(a, b, true));
    for (float, available) in [(F16, GFX9_UP), (F32, Target::is_gfx90a)] {
        packed(t, &format!("ADD_F{}", float.bits()), float, 2, |[a, b, ..]| a.fadd(b)).on(available);
        packed(t, &format!("MUL_F{}", float.bits()), float, 2, |[a, b, ..]| a.fmul(b)).on(available);
        packed(t, &format!("FMA_F{}", float.bits()), float, 3, |[a, b, c, _]| a.fma(b, c)).on(available);
    }
    mixed_precision(t);
    dot_products(t);
}

fn mixed_precision(t: &mut VectorTable) {
    for (suffix, result, half) in
        [("_F32", F32, HighHalf::Zeroed), ("LO_F16", F16, HighHalf::KeptOnGfx9), ("HI_F16", F16, HighHalf::Written)]
    {
        let bits = result.bits();
        t.add(Encoding::Mix, format!("V_MAD_MIX{suffix}"), result, &[F32; 3], move |[a, b, c, _]| {
            mad(a, b, c).convert(bits)
        })
        .high_half(half)
        .on(|target| GFX9_UP(target) && !target.has_fma_mix());
        t.add(Encoding::Mix, format!("V_FMA_MIX{suffix}"), result, &[F32; 3], move |[a, b, c, _]| {
            a.fma(b, c).convert(bits)
        })
        .high_half(half)
        .on(Target::has_fma_mix);
    }
}

/// The dot product plus the third operand, at a width of `bits`.
fn integer_dot([a, b, c, _]: Arguments<'_>, element: u32, signed: bool, bits: u32) -> Value<'_> {
    let products = a.split(element).zip(b.split(element)).map(|(a, b)| a.extend(bits, signed) * b.extend(bits, signed));
    products.fold(c.extend(bits, signed), |sum, product| sum + product)
}

/// The manuals give neither the order of the sums nor where they round, so the result is approximate.
fn float_dot([a, b, c, _]: Arguments<'_>) -> Value<'_> {
    let [low, high] = [0, 16].map(|offset| a.slice(offset, 16).reformat(32).fmul(b.slice(offset, 16).reformat(32)));
    let magnitude = c.fabs().fadd(low.fabs()).fadd(high.fabs());
    c.flush().fadd(low).fadd(high).flush().within(1, magnitude.fmul(c.real(f32::EPSILON.into())))
}

fn dot_products(t: &mut VectorTable) {
    for (count, element, encoding) in [(2, 16, Encoding::Dot), (4, 8, Encoding::NarrowDot), (8, 4, Encoding::NarrowDot)]
    {
        for (sign, signed) in [('U', false), ('I', true)] {
            t.add(encoding, format!("V_DOT{count}_{sign}32_{sign}{element}"), I32, &[I32; 3], move |all| {
                integer_dot(all, element, signed, 32)
            })
            .clamps(move |all| integer_dot(all, element, signed, 64).saturate(32, signed))
            .on(Target::has_dot_products);
        }
        t.short(format!("V_DOT{count}C_I32_I{element}"), I32, &[I32; 3], move |all| {
            integer_dot(all, element, true, 32)
        })
        .accumulates()
        .unclamped()
        .with(|s| s.modified_sources = 3)
        .on(Target::has_agprs);
    }
    t.add(Encoding::Dot, "V_DOT2_F32_F16", F32, &[I32, I32, F32], float_dot).on(Target::has_dot_products);
    t.short("V_DOT2C_F32_F16", F32, &[I32, I32, F32], float_dot)
        .accumulates()
        .with(|s| s.modified_sources = 3)
        .on(Target::has_agprs);
}
