//! Generic integer opcodes, at any width.

use std::ops::{Add, Sub};

use wavecheck_isa::mir::Flags;

use super::math::{first_bit_high, first_bit_low};
use super::scalar::with_overflow;
use super::{Arguments, GenericTable};
use crate::Fault;
use crate::emit::Value;

pub(super) fn rows(t: &mut GenericTable) {
    arithmetic(t);
    signed_and_unsigned(t);
    shifts(t);
    bits(t);
    casts(t);
}

fn wraps<'b>(a: Value<'b>, b: Value<'b>, signed: bool, op: fn(Value<'b>, Value<'b>) -> Value<'b>) -> Value<'b> {
    !a.widened(b, signed, op).fits(a.bits(), signed)
}

fn product_wraps<'b>(a: Value<'b>, b: Value<'b>, signed: bool) -> Value<'b> {
    !a.wide_mul(b, signed).fits(a.bits(), signed)
}

/// The signed result of adding or subtracting with a carry, and above it whether that overflowed.
fn with_carry_and_overflow<'b>(
    [a, b, carry, _]: Arguments<'b>,
    op: fn(Value<'b>, Value<'b>) -> Value<'b>,
) -> Value<'b> {
    let exact = op(a.widened(b, true, op), carry.is_nonzero());
    exact.zext(a.bits()).concat(!exact.fits(a.bits(), true))
}

fn arithmetic(t: &mut GenericTable) {
    t.int("G_ADD", 2, |[a, b, ..]| a + b)
        .poison(Flags::NUW, |[a, b, ..]| wraps(a, b, false, Add::add))
        .poison(Flags::NSW, |[a, b, ..]| wraps(a, b, true, Add::add));
    t.int("G_SUB", 2, |[a, b, ..]| a - b)
        .poison(Flags::NUW, |[a, b, ..]| a.ult(b))
        .poison(Flags::NSW, |[a, b, ..]| wraps(a, b, true, Sub::sub));
    t.int("G_MUL", 2, |[a, b, ..]| a * b)
        .poison(Flags::NUW, |[a, b, ..]| product_wraps(a, b, false))
        .poison(Flags::NSW, |[a, b, ..]| product_wraps(a, b, true));
    t.int("G_PTR_ADD", 2, |[a, b, ..]| a + b.sext(a.bits()))
        .poison(Flags::NUW, |[a, b, ..]| wraps(a, b.sext(a.bits()), false, Add::add))
        .poison(Flags::NUSW, |[a, b, ..]| !(a.zext(a.bits() + 2) + b.sext(a.bits() + 2)).fits(a.bits(), false))
        .mixed();
    t.int("G_ABS", 1, |[a, ..]| a.abs());
    t.int("G_UADDO", 2, |[a, b, zero, _]| a.add_carry(b, zero)).mixed();
    t.int("G_USUBO", 2, |[a, b, zero, _]| a.sub_borrow(b, zero)).mixed();
    t.int("G_UADDE", 3, |[a, b, carry, _]| a.add_carry(b, carry.is_nonzero())).mixed();
    t.int("G_USUBE", 3, |[a, b, borrow, _]| a.sub_borrow(b, borrow.is_nonzero())).mixed();
    t.int("G_SADDO", 2, |[a, b, ..]| with_overflow(a, b, Add::add)).mixed();
    t.int("G_SSUBO", 2, |[a, b, ..]| with_overflow(a, b, Sub::sub)).mixed();
    t.int("G_SADDE", 3, |all| with_carry_and_overflow(all, Add::add)).mixed();
    t.int("G_SSUBE", 3, |all| with_carry_and_overflow(all, Sub::sub)).mixed();
    t.int("G_SELECT", 3, |[condition, a, b, _]| condition.is_nonzero().select(a, b)).mixed().float = true;
    t.int("G_AMDGPU_S_MUL_U64_U32", 2, |[a, b, ..]| a.zext(32).wide_mul(b.zext(32), false)).mixed();
    t.int("G_AMDGPU_S_MUL_I64_I32", 2, |[a, b, ..]| a.zext(32).wide_mul(b.zext(32), true)).mixed();
}

fn divide<'b>(a: Value<'b>, b: Value<'b>, signed: bool) -> (Value<'b>, Value<'b>) {
    a.builder().require(b.is_nonzero(), Fault::BadDivision);
    if signed {
        a.builder().require(!(b.is(-1) & a.equals(a.literal(1) << (a.bits() - 1))), Fault::BadDivision);
    }
    a.divide(b, signed)
}

fn signed_and_unsigned(t: &mut GenericTable) {
    for signed in [false, true] {
        let name = |unsigned_name, signed_name| if signed { signed_name } else { unsigned_name };
        t.int(name("G_UDIV", "G_SDIV"), 2, move |[a, b, ..]| divide(a, b, signed).0)
            .poison(Flags::EXACT, move |[a, b, ..]| a.divide(b, signed).1.is_nonzero());
        t.int(name("G_UREM", "G_SREM"), 2, move |[a, b, ..]| divide(a, b, signed).1);
        t.int(name("G_UDIVREM", "G_SDIVREM"), 2, move |[a, b, ..]| {
            let (quotient, remainder) = divide(a, b, signed);
            quotient.concat(remainder)
        })
        .mixed();
        t.int(name("G_UMULH", "G_SMULH"), 2, move |[a, b, ..]| a.mul_high(b, signed));
        t.int(name("G_UMULO", "G_SMULO"), 2, move |[a, b, ..]| (a * b).concat(product_wraps(a, b, signed))).mixed();
        t.int(name("G_UMIN", "G_SMIN"), 2, move |[a, b, ..]| a.min(b, signed));
        t.int(name("G_UMAX", "G_SMAX"), 2, move |[a, b, ..]| a.max(b, signed));
        t.int(name("G_ABDU", "G_ABDS"), 2, move |[a, b, ..]| a.max(b, signed) - a.min(b, signed));
        t.int(name("G_UCMP", "G_SCMP"), 2, move |[a, b, ..]| b.less(a, signed).zext(64) - a.less(b, signed)).mixed();
        t.int(name("G_UADDSAT", "G_SADDSAT"), 2, move |[a, b, ..]| a.add_saturating(b, signed));
        t.int(name("G_USUBSAT", "G_SSUBSAT"), 2, move |[a, b, ..]| a.sub_saturating(b, signed));
        t.int(name("G_USHLSAT", "G_SSHLSAT"), 2, move |[a, b, ..]| {
            shifted(a, b, (a.extend(2 * a.bits() + 1, signed) << b).saturate(a.bits(), signed))
        });
        t.int(name("G_UBFX", "G_SBFX"), 3, move |[a, offset, width, _]| {
            let end = offset.zext(offset.bits().max(width.bits()) + 1) + width;
            a.field(offset, width, signed).poison_if(!end.is_below(a.bits() + 1) | width.is(0))
        })
        .mixed();
        t.int(name("G_AMDGPU_UMED3", "G_AMDGPU_SMED3"), 3, move |[a, b, c, _]| a.median(b, c, signed)).mixed();
    }
}

/// A shift by the width or more is poison.
fn shifted<'b>(a: Value<'b>, amount: Value<'b>, result: Value<'b>) -> Value<'b> {
    result.poison_if(!amount.is_below(a.bits()))
}

/// `high:low` shifted by the amount modulo the width: the high part of a left shift, or the low part of a right one.
fn funnel<'b>(high: Value<'b>, low: Value<'b>, amount: Value<'b>, left: bool) -> Value<'b> {
    let (bits, amount) = (high.bits(), amount.zext(amount.bits().max(32)));
    let amount = if bits.is_power_of_two() {
        amount & i64::from(bits - 1)
    } else {
        amount.divide(amount.literal(bits.into()), false).1
    };
    if left { (low.concat(high) << amount).slice(bits, bits) } else { (low.concat(high) >> amount).zext(bits) }
}

fn shifts(t: &mut GenericTable) {
    t.int("G_SHL", 2, |[a, b, ..]| shifted(a, b, a << b))
        .poison(Flags::NUW, |[a, b, ..]| ((a << b) >> b).differs(a))
        .poison(Flags::NSW, |[a, b, ..]| (a << b).ashr(b).differs(a));
    for (name, signed) in [("G_LSHR", false), ("G_ASHR", true)] {
        t.int(name, 2, move |[a, b, ..]| shifted(a, b, a.shift_right(b, signed)))
            .poison(Flags::EXACT, |[a, b, ..]| (a & a.low_mask(b)).is_nonzero());
    }
    t.int("G_FSHL", 3, |[a, b, c, _]| funnel(a, b, c, true));
    t.int("G_FSHR", 3, |[a, b, c, _]| funnel(a, b, c, false));
    t.int("G_ROTL", 2, |[a, b, ..]| funnel(a, a, b, true));
    t.int("G_ROTR", 2, |[a, b, ..]| funnel(a, a, b, false));
}

fn bits(t: &mut GenericTable) {
    t.int("G_AND", 2, |[a, b, ..]| a & b);
    t.int("G_OR", 2, |[a, b, ..]| a | b).poison(Flags::DISJOINT, |[a, b, ..]| (a & b).is_nonzero());
    t.int("G_XOR", 2, |[a, b, ..]| a ^ b);
    t.int("G_PTRMASK", 2, |[a, b, ..]| a & b).mixed();
    t.int("G_BITREVERSE", 1, |[a, ..]| a.reverse_bits());
    t.int("G_BSWAP", 1, |[a, ..]| a.builder().join(a.zext(a.bits().next_multiple_of(8)).split(8).rev())).mixed();
    t.int("G_CTPOP", 1, |[a, ..]| a.count_ones());
    t.int("G_CTLZ", 1, |[a, ..]| a.leading_zeros());
    t.int("G_CTTZ", 1, |[a, ..]| a.trailing_zeros());
    t.int("G_CTLZ_ZERO_UNDEF", 1, |[a, ..]| a.leading_zeros()).poison(Flags::empty(), |[a, ..]| a.is(0));
    t.int("G_CTTZ_ZERO_UNDEF", 1, |[a, ..]| a.trailing_zeros()).poison(Flags::empty(), |[a, ..]| a.is(0));
    t.int("G_AMDGPU_FFBH_U32", 1, |[a, ..]| first_bit_high(a)).mixed();
    t.int("G_AMDGPU_FFBL_B32", 1, |[a, ..]| first_bit_low(a)).mixed();
}

/// The width that an immediate operand gives.
fn stated_width(a: Value<'_>, immediate: Value<'_>) -> u32 {
    let stated = immediate.as_constant().unwrap_or(0).try_into().unwrap_or(u32::MAX);
    if !(1..=a.bits()).contains(&stated) {
        a.builder().unsupported_width.set(Some(stated));
    }
    stated.clamp(1, a.bits())
}

fn casts(t: &mut GenericTable) {
    t.cast("G_ZEXT", |a, bits| a.zext(bits)).poison(Flags::NNEG, |[a, ..]| a.sign());
    t.cast("G_SEXT", |a, bits| a.sext(bits));
    t.cast("G_ANYEXT", |a, bits| a.anyext(bits));
    t.cast("G_TRUNC", |a, bits| a.zext(bits))
        .poison(Flags::NUW, |[a, _, _, to]| !a.fits(to.bits(), false))
        .poison(Flags::NSW, |[a, _, _, to]| !a.fits(to.bits(), true));
    t.cast("G_PTRTOINT", |a, bits| a.zext(bits));
    t.cast("G_INTTOPTR", |a, bits| a.zext(bits));
    t.int("G_SEXT_INREG", 2, |[a, width, ..]| a.zext(stated_width(a, width)).sext(a.bits())).mixed();
    t.int("G_ASSERT_ZEXT", 2, |[a, width, ..]| a.poison_if(!a.fits(stated_width(a, width), false))).mixed();
    t.int("G_ASSERT_SEXT", 2, |[a, width, ..]| a.poison_if(!a.fits(stated_width(a, width), true))).mixed();
    t.int("G_ASSERT_ALIGN", 2, |[a, align, ..]| a.poison_if((a & (align - 1)).is_nonzero())).mixed();
}
