//! Generic integer opcodes, at any width.

use std::ops::{Add, Sub};

use wavecheck_isa::mir::Flags;
use wavecheck_isa::opcode::GenericInt::{self, *};
use wavecheck_isa::opcode::Sign::{self, Signed, Unsigned};

use super::arguments::Arguments;
use super::math::{Operator, first_bit_high, first_bit_low, with_overflow, wraps};
use crate::emit::Value;
use crate::machine::fault::Fault;

pub(super) fn compute(op: GenericInt, all @ [a, b, c, zero]: Arguments<'_>, bits: u32) -> Value<'_> {
    match op {
        // Arithmetic.
        G_ADD => a + b,
        G_SUB => a - b,
        G_MUL => a * b,
        G_UMULH => a.mul_high(b, Unsigned),
        G_SMULH => a.mul_high(b, Signed),
        G_UDIV => divide(a, b, Unsigned).0,
        G_SDIV => divide(a, b, Signed).0,
        G_UREM => divide(a, b, Unsigned).1,
        G_SREM => divide(a, b, Signed).1,
        G_UDIVREM => quotient_and_remainder(a, b, Unsigned),
        G_SDIVREM => quotient_and_remainder(a, b, Signed),
        G_ABS => a.abs(),
        G_PTR_ADD => a + b.sext(a.bits()),
        G_AMDGPU_S_MUL_U64_U32 => a.zext(32).wide_mul(b.zext(32), Unsigned),
        G_AMDGPU_S_MUL_I64_I32 => a.zext(32).wide_mul(b.zext(32), Signed),

        // Overflow and saturation.
        G_UADDO => a.add_carry(b, zero),
        G_USUBO => a.sub_borrow(b, zero),
        G_SADDO => with_overflow(a, b, Add::add),
        G_SSUBO => with_overflow(a, b, Sub::sub),
        G_UMULO => (a * b).concat(product_wraps(a, b, Unsigned)),
        G_SMULO => (a * b).concat(product_wraps(a, b, Signed)),
        G_UADDE => a.add_carry(b, c.is_nonzero()),
        G_USUBE => a.sub_borrow(b, c.is_nonzero()),
        G_SADDE => with_carry_and_overflow(all, Add::add),
        G_SSUBE => with_carry_and_overflow(all, Sub::sub),
        G_UADDSAT => a.add_saturating(b, Unsigned),
        G_SADDSAT => a.add_saturating(b, Signed),
        G_USUBSAT => a.sub_saturating(b, Unsigned),
        G_SSUBSAT => a.sub_saturating(b, Signed),
        G_USHLSAT => (a.zext(2 * a.bits() + 1) << b).saturate(a.bits(), Unsigned),
        G_SSHLSAT => (a.sext(2 * a.bits() + 1) << b).saturate(a.bits(), Signed),

        // Choices.
        G_SELECT => a.is_nonzero().select(b, c),
        G_UMIN => a.min(b, Unsigned),
        G_SMIN => a.min(b, Signed),
        G_UMAX => a.max(b, Unsigned),
        G_SMAX => a.max(b, Signed),
        G_AMDGPU_UMED3 => a.median(b, c, Unsigned),
        G_AMDGPU_SMED3 => a.median(b, c, Signed),
        G_ABDU => a.max(b, Unsigned) - a.min(b, Unsigned),
        G_ABDS => a.max(b, Signed) - a.min(b, Signed),
        G_UCMP => b.less(a, Unsigned).zext(bits) - a.less(b, Unsigned),
        G_SCMP => b.less(a, Signed).zext(bits) - a.less(b, Signed),

        // Shifts and fields.
        G_SHL => a << b,
        G_LSHR => a >> b,
        G_ASHR => a.ashr(b),
        G_FSHL => funnel_left(a, b, c),
        G_FSHR => funnel_right(a, b, c),
        G_ROTL => funnel_left(a, a, b),
        G_ROTR => funnel_right(a, a, b),
        G_UBFX => a.field(b, c, Unsigned),
        G_SBFX => a.field(b, c, Signed),

        // Bits.
        G_AND | G_PTRMASK => a & b,
        G_OR => a | b,
        G_XOR => a ^ b,
        G_BITREVERSE => a.reverse_bits(),
        G_BSWAP => a.builder().join(a.zext(a.bits().next_multiple_of(8)).split(8).rev()),
        G_CTPOP => a.count_ones(),
        G_CTLZ | G_CTLZ_ZERO_UNDEF => a.leading_zeros(),
        G_CTTZ | G_CTTZ_ZERO_UNDEF => a.trailing_zeros(),
        G_AMDGPU_FFBH_U32 => first_bit_high(a),
        G_AMDGPU_FFBL_B32 => first_bit_low(a),

        // Casts.
        G_ZEXT | G_TRUNC | G_PTRTOINT | G_INTTOPTR => a.zext(bits),
        G_SEXT => a.sext(bits),
        G_ANYEXT => a.anyext(bits),
        G_SEXT_INREG => a.zext(stated_width(a, b)).sext(a.bits()),
        G_ASSERT_ZEXT | G_ASSERT_SEXT | G_ASSERT_ALIGN => a,
    }
}

pub(super) fn poison(op: GenericInt, flags: Flags, all @ [a, b, c, _]: Arguments<'_>, bits: u32) -> Option<Value<'_>> {
    let always = match op {
        G_SHL | G_LSHR | G_ASHR | G_USHLSAT | G_SSHLSAT => Some(!b.is_below(a.bits())),
        G_UBFX | G_SBFX => Some(!(b.zext(b.bits().max(c.bits()) + 1) + c).is_below(a.bits() + 1) | c.is(0)),
        G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF => Some(a.is(0)),
        G_ASSERT_ZEXT => Some(!a.fits(stated_width(a, b), Unsigned)),
        G_ASSERT_SEXT => Some(!a.fits(stated_width(a, b), Signed)),
        G_ASSERT_ALIGN => Some((a & (b - 1)).is_nonzero()),
        _ => None,
    };
    Value::any(always.into_iter().chain(flags.iter().filter_map(|flag| breaks_promise(op, flag, all, bits))))
}

/// When the operands break the promise that one flag makes.
fn breaks_promise(op: GenericInt, flag: Flags, [a, b, ..]: Arguments<'_>, bits: u32) -> Option<Value<'_>> {
    Some(match (op, flag) {
        (G_ADD, Flags::NUW) => wraps(a, b, Unsigned, Add::add),
        (G_ADD, Flags::NSW) => wraps(a, b, Signed, Add::add),
        (G_SUB, Flags::NUW) => a.ult(b),
        (G_SUB, Flags::NSW) => wraps(a, b, Signed, Sub::sub),
        (G_MUL, Flags::NUW) => product_wraps(a, b, Unsigned),
        (G_MUL, Flags::NSW) => product_wraps(a, b, Signed),
        (G_PTR_ADD, Flags::NUW) => wraps(a, b.sext(a.bits()), Unsigned, Add::add),
        (G_PTR_ADD, Flags::NUSW) => !(a.zext(a.bits() + 2) + b.sext(a.bits() + 2)).fits(a.bits(), Unsigned),
        (G_UDIV, Flags::EXACT) => a.divide(b, Unsigned).1.is_nonzero(),
        (G_SDIV, Flags::EXACT) => a.divide(b, Signed).1.is_nonzero(),
        (G_SHL, Flags::NUW) => ((a << b) >> b).differs(a),
        (G_SHL, Flags::NSW) => (a << b).ashr(b).differs(a),
        (G_LSHR | G_ASHR, Flags::EXACT) => (a & a.low_mask(b)).is_nonzero(),
        (G_OR, Flags::DISJOINT) => (a & b).is_nonzero(),
        (G_ZEXT, Flags::NNEG) => a.sign(),
        (G_TRUNC, Flags::NUW) => !a.fits(bits, Unsigned),
        (G_TRUNC, Flags::NSW) => !a.fits(bits, Signed),
        _ => return None,
    })
}

fn product_wraps<'b>(a: Value<'b>, b: Value<'b>, sign: Sign) -> Value<'b> {
    !a.wide_mul(b, sign).fits(a.bits(), sign)
}

/// The signed result of adding or subtracting with a carry, and above it whether that overflowed.
fn with_carry_and_overflow<'b>([a, b, carry, _]: Arguments<'b>, op: Operator<'b>) -> Value<'b> {
    let exact = op(a.widened(b, Signed, op), carry.is_nonzero());
    exact.zext(a.bits()).concat(!exact.fits(a.bits(), Signed))
}

fn divide<'b>(a: Value<'b>, b: Value<'b>, sign: Sign) -> (Value<'b>, Value<'b>) {
    a.builder().require(b.is_nonzero(), Fault::BadDivision);
    if sign == Signed {
        a.builder().require(!(b.is(-1) & a.equals(a.literal(1) << (a.bits() - 1))), Fault::BadDivision);
    }
    a.divide(b, sign)
}

fn quotient_and_remainder<'b>(a: Value<'b>, b: Value<'b>, sign: Sign) -> Value<'b> {
    let (quotient, remainder) = divide(a, b, sign);
    quotient.concat(remainder)
}

fn modulo_width(amount: Value<'_>, bits: u32) -> Value<'_> {
    let amount = amount.zext(amount.bits().max(32));
    match bits.is_power_of_two() {
        true => amount & i64::from(bits - 1),
        false => amount.divide(amount.literal(bits.into()), Unsigned).1,
    }
}

fn funnel_left<'b>(high: Value<'b>, low: Value<'b>, amount: Value<'b>) -> Value<'b> {
    (low.concat(high) << modulo_width(amount, high.bits())).slice(high.bits(), high.bits())
}

fn funnel_right<'b>(high: Value<'b>, low: Value<'b>, amount: Value<'b>) -> Value<'b> {
    (low.concat(high) >> modulo_width(amount, high.bits())).zext(high.bits())
}

/// The width that an immediate operand gives.
fn stated_width(a: Value<'_>, immediate: Value<'_>) -> u32 {
    let stated = immediate.as_constant().unwrap_or(0).try_into().unwrap_or(u32::MAX);
    if !(1..=a.bits()).contains(&stated) {
        a.builder().refuse_width(stated);
    }
    stated.clamp(1, a.bits())
}
