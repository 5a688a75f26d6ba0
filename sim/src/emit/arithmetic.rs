//! Integer arithmetic at any width. A binary operation has the width of its left operand.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};
use wavecheck_isa::opcode::Sign::{self, Signed, Unsigned};

use wavecheck_isa::valu::Kind;

use super::builder::Word;
use super::value::{Value, Words};
use crate::primitive::{Eval, IntOp};

#[derive(Clone, Copy, PartialEq)]
enum Extreme {
    Min,
    Max,
}

macro_rules! operators {
    ($($trait:ident $method:ident |$a:ident, $b:ident| $body:expr;)*) => {$(
        impl<'b> $trait for Value<'b> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self, other.zext(self.bits()));
                $body
            }
        }

        impl $trait<i64> for Value<'_> {
            type Output = Self;

            fn $method(self, other: i64) -> Self {
                self.$method(self.literal(other))
            }
        }
    )*};
}

operators! {
    BitAnd bitand |a, b| a.bitwise(IntOp::And, b);
    BitOr bitor |a, b| a.bitwise(IntOp::Or, b);
    BitXor bitxor |a, b| a.bitwise(IntOp::Xor, b);
    Add add |a, b| a.ripple(IntOp::Add, b);
    Sub sub |a, b| a.ripple(IntOp::Sub, b);
    Mul mul |a, b| a.product(b);
}

impl Not for Value<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ self.builder.exact(self.bits(), self.literal(-1).words())
    }
}

impl Neg for Value<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.literal(0) - self
    }
}

/// Shifts by a value use as many bits of the amount as can count to the width, and at least five.
impl Shl for Value<'_> {
    type Output = Self;

    fn shl(self, amount: Self) -> Self {
        let (builder, by) = (self.builder, amount.word(0));
        let words = self.move_dwords(self.raw_words().collect(), amount, |words, index, step| {
            index.checked_sub(step).map_or(Word::ZERO, |from| words[from])
        });
        let shifted = (0..words.len()).map(|index| match index.checked_sub(1).map(|below| words[below]) {
            None | Some(Word::ZERO) => builder.binary(IntOp::Shl, words[index], by),
            Some(below) => builder.int(IntOp::FunnelLeft, words[index], below, by),
        });
        builder.value(self.bits(), shifted)
    }
}

impl Shr for Value<'_> {
    type Output = Self;

    fn shr(self, amount: Self) -> Self {
        self.shift_right(amount, Unsigned)
    }
}

impl Shl<u32> for Value<'_> {
    type Output = Self;

    fn shl(self, amount: u32) -> Self {
        if amount == 0 { self } else { self.builder.constant(amount, 0).concat(self).zext(self.bits()) }
    }
}

impl Shr<u32> for Value<'_> {
    type Output = Self;

    fn shr(self, amount: u32) -> Self {
        if amount < self.bits() { self.slice(amount, self.bits() - amount).zext(self.bits()) } else { self.literal(0) }
    }
}

impl<'b> Value<'b> {
    fn bitwise(self, op: IntOp, other: Self) -> Self {
        let words = (0..self.dwords()).map(|index| self.builder.binary(op, self.raw(index), other.raw(index)));
        let clean =
            if op == IntOp::And { self.is_clean() || other.is_clean() } else { self.is_clean() && other.is_clean() };
        if clean { self.builder.exact(self.bits(), words) } else { self.builder.value(self.bits(), words) }
    }

    fn ripple(self, op: IntOp, other: Self) -> Self {
        self.ripple_with(op, other, Word::ZERO, false)
    }

    /// Adds or subtracts with a carry in. With `carries_out`, the value is whole dwords and gains a bit on top.
    fn ripple_with(self, op: IntOp, other: Self, mut carry: Word, carries_out: bool) -> Self {
        let builder = self.builder;
        let mut words: Words = (0..self.dwords())
            .map(|index| {
                let (a, b, carry_in) = (self.raw(index), other.raw(index), carry);
                let is_needed = carries_out || index + 1 < self.dwords();
                if is_needed && carry_in != Word::ZERO {
                    carry = builder.int(if op == IntOp::Add { IntOp::Carry } else { IntOp::Borrow }, a, b, carry_in);
                }
                let result = builder.binary(op, builder.binary(op, a, b), carry_in);
                if is_needed && carry_in == Word::ZERO {
                    carry = builder.binary(IntOp::LtUnsigned, if op == IntOp::Add { result } else { a }, b);
                }
                result
            })
            .collect();
        words.extend(carries_out.then_some(carry));
        if carries_out { builder.exact(self.bits() + 1, words) } else { builder.value(self.bits(), words) }
    }

    fn product(self, other: Self) -> Self {
        let builder = self.builder;
        let partial = |op, factor, shift: usize| {
            let words = self.raw_words().take(self.dwords() - shift).map(|word| builder.binary(op, word, factor));
            builder.value(self.bits(), std::iter::repeat_n(Word::ZERO, shift).chain(words))
        };
        other.raw_words().enumerate().fold(self.literal(0), |sum, (index, factor)| {
            sum + partial(IntOp::Mul, factor, index) + partial(IntOp::MulHiUnsigned, factor, index + 1)
        })
    }

    /// Shifts by whole dwords, one stage for each bit of the amount above the fifth.
    fn move_dwords(self, mut words: Words, amount: Self, source: impl Fn(&[Word], usize, usize) -> Word) -> Words {
        for stage in (0..27).take_while(|stage| 1 << stage < self.dwords()) {
            let wanted = self.builder.binary(IntOp::And, amount.word(0), Word::Const(32 << stage));
            let pick = |index| self.builder.int(IntOp::Select, wanted, source(&words, index, 1 << stage), words[index]);
            words = (0..words.len()).map(pick).collect();
        }
        words
    }

    fn shift_right(self, amount: Self, sign: Sign) -> Self {
        let (builder, by) = (self.builder, amount.word(0));
        let whole = self.extend(self.dwords() as u32 * 32, sign);
        let fill = if sign == Signed && self.dwords() > 1 { self.sign().sext(32).raw(0) } else { Word::ZERO };
        let words = self.move_dwords(whole.raw_words().collect(), amount, |words, index, step| {
            words.get(index + step).copied().unwrap_or(fill)
        });
        let shifted = (0..words.len()).map(|index| match words.get(index + 1) {
            Some(&above) => builder.int(IntOp::Funnel, above, words[index], by),
            None => builder.binary(if sign == Signed { IntOp::Ashr } else { IntOp::Lshr }, words[index], by),
        });
        if sign == Signed { builder.value(self.bits(), shifted) } else { builder.exact(self.bits(), shifted) }
    }

    /// The low dword of `self:low`, shifted right by five bits of the amount.
    pub fn funnel_right(self, low: Self, amount: Self) -> Self {
        self.builder.exact(32, [self.builder.int(IntOp::Funnel, self.word(0), low.word(0), amount.word(0))])
    }

    pub fn ashr(self, amount: Self) -> Self {
        self.shift_right(amount, Signed)
    }

    fn compare_dwords(self, op: IntOp, combine: IntOp, other: Self) -> Self {
        let pairs = self.words().zip(other.zext(self.bits()).words());
        let each = pairs.map(|(a, b)| self.builder.binary(op, a, b));
        self.builder.exact(1, each.reduce(|a, b| self.builder.binary(combine, a, b)))
    }

    pub fn equals(self, other: Self) -> Self {
        self.compare_dwords(IntOp::Eq, IntOp::And, other)
    }

    pub fn differs(self, other: Self) -> Self {
        self.compare_dwords(IntOp::Ne, IntOp::Or, other)
    }

    pub fn is(self, constant: i64) -> Self {
        self.equals(self.literal(constant))
    }

    /// Whether any of the conditions holds. `None` if there are none.
    pub fn any(conditions: impl IntoIterator<Item = Self>) -> Option<Self> {
        conditions.into_iter().reduce(BitOr::bitor)
    }

    pub fn is_nonzero(self) -> Self {
        self.differs(self.literal(0))
    }

    pub fn less(self, other: Self, sign: Sign) -> Self {
        let (builder, last) = (self.builder, self.dwords() - 1);
        let [a, b] = [self, other.zext(self.bits())].map(|value| value.extend(self.dwords() as u32 * 32, sign));
        let below = (0..=last).fold(Word::ZERO, |below, index| {
            let op = if sign == Signed && index == last { IntOp::LtSigned } else { IntOp::LtUnsigned };
            if index > 0 && op == IntOp::LtUnsigned {
                return builder.int(IntOp::Borrow, a.raw(index), b.raw(index), below);
            }
            let here = builder.binary(op, a.raw(index), b.raw(index));
            if index == 0 {
                return here;
            }
            builder.int(IntOp::Select, builder.binary(IntOp::Eq, a.raw(index), b.raw(index)), below, here)
        });
        builder.exact(1, [below])
    }

    pub fn ult(self, other: Self) -> Self {
        self.less(other, Unsigned)
    }

    /// Whether the unsigned value is below `limit`, even one too wide for it.
    pub fn is_below(self, limit: u32) -> Self {
        let wide = self.zext(self.bits().max(32));
        wide.ult(wide.literal(limit.into()))
    }

    /// Works down from the top dword and treats both operands alike, so that their order cannot change what is defined.
    fn extreme(self, other: Self, sign: Sign, wanted: Extreme) -> Self {
        let (builder, top) = (self.builder, self.dwords() - 1);
        let operands = [self, other.zext(self.bits())].map(|value| value.extend(self.dwords() as u32 * 32, sign));
        let neutral = if wanted == Extreme::Max { Word::ZERO } else { Word::ONES };
        let (mut beaten, mut words) = ([Word::ZERO; 2], Words::new());
        for index in (0..=top).rev() {
            let (pick, less) = match (wanted, if index == top { sign } else { Unsigned }) {
                (Extreme::Min, Unsigned) => (IntOp::MinUnsigned, IntOp::LtUnsigned),
                (Extreme::Max, Unsigned) => (IntOp::MaxUnsigned, IntOp::LtUnsigned),
                (Extreme::Min, Signed) => (IntOp::MinSigned, IntOp::LtSigned),
                (Extreme::Max, Signed) => (IntOp::MaxSigned, IntOp::LtSigned),
            };
            let [a, b] =
                [0, 1].map(|side| builder.int(IntOp::Select, beaten[side], neutral, operands[side].raw(index)));
            words.push(builder.binary(pick, a, b));
            if index > 0 {
                let loses = if wanted == Extreme::Max { [(a, b), (b, a)] } else { [(b, a), (a, b)] };
                let loses = loses.map(|(lower, higher)| builder.binary(less, lower, higher));
                beaten = [0, 1].map(|side| builder.binary(IntOp::Or, beaten[side], loses[side]));
            }
        }
        builder.value(self.bits(), words.into_iter().rev())
    }

    pub fn min(self, other: Self, sign: Sign) -> Self {
        self.extreme(other, sign, Extreme::Min)
    }

    pub fn max(self, other: Self, sign: Sign) -> Self {
        self.extreme(other, sign, Extreme::Max)
    }

    pub fn median(self, b: Self, c: Self, sign: Sign) -> Self {
        self.min(b, sign).max(self.max(b, sign).min(c, sign), sign)
    }

    pub fn abs(self) -> Self {
        self.max(-self, Signed)
    }

    /// The product at twice the width.
    pub fn wide_mul(self, other: Self, sign: Sign) -> Self {
        if self.bits() == 32 {
            let op = if sign == Signed { IntOp::MulHiSigned } else { IntOp::MulHiUnsigned };
            let words = [IntOp::Mul, op].map(|op| self.builder.binary(op, self.raw(0), other.word(0)));
            return self.builder.exact(64, words);
        }
        self.extend(self.bits() * 2, sign) * other.extend(self.bits() * 2, sign)
    }

    pub fn mul_high(self, other: Self, sign: Sign) -> Self {
        self.wide_mul(other, sign).slice(self.bits(), self.bits())
    }

    /// Whether the value survives truncation to `bits` and extension back.
    pub fn fits(self, bits: u32, sign: Sign) -> Self {
        self.zext(bits).extend(self.bits(), sign).equals(self)
    }

    /// Reads the value as signed, and gives the nearest `bits`-bit integer.
    pub fn saturate(self, bits: u32, sign: Sign) -> Self {
        let most = self.builder.signed(bits - u32::from(sign == Signed), -1).zext(self.bits());
        let least = if sign == Signed { !most } else { self.literal(0) };
        self.max(least, Signed).min(most, Signed).zext(bits)
    }

    /// Applies `op` to the operands with room to spare, so that nothing wraps.
    pub fn widened(self, other: Self, sign: Sign, op: fn(Self, Self) -> Self) -> Self {
        op(self.extend(self.bits() + 2, sign), other.extend(self.bits() + 2, sign))
    }

    pub fn add_saturating(self, other: Self, sign: Sign) -> Self {
        if sign == Signed {
            self.widened(other, Signed, Add::add).saturate(self.bits(), Signed)
        } else {
            self + other.min(!self, Unsigned)
        }
    }

    pub fn sub_saturating(self, other: Self, sign: Sign) -> Self {
        if sign == Signed {
            self.widened(other, Signed, Sub::sub).saturate(self.bits(), Signed)
        } else {
            self - other.min(self, Unsigned)
        }
    }

    /// The sum with a carry in of 0 or 1, and above it the carry out.
    pub fn add_carry(self, other: Self, carry: Self) -> Self {
        self.carrying(IntOp::Add, other, carry)
    }

    /// The difference with a borrow in of 0 or 1, and above it the borrow out.
    pub fn sub_borrow(self, other: Self, borrow: Self) -> Self {
        self.carrying(IntOp::Sub, other, borrow)
    }

    fn carrying(self, op: IntOp, other: Self, carry: Self) -> Self {
        let is_whole = self.bits().is_multiple_of(32);
        let bits = self.bits() + u32::from(!is_whole);
        self.zext(bits).ripple_with(op, other.zext(self.bits()).zext(bits), carry.word(0), is_whole)
    }

    /// Counts zeros from one end of a whole number of dwords, nearest dword first.
    fn count_zeros(self, op: IntOp, nearest_first: impl DoubleEndedIterator<Item = Word>) -> Self {
        let builder = self.builder;
        let count = nearest_first.rev().fold(None, |beyond, word| {
            let here = builder.binary(op, word, Word::ZERO);
            Some(beyond.map_or(here, |beyond| {
                builder.int(IntOp::Select, word, here, builder.binary(IntOp::Add, beyond, Word::Const(32)))
            }))
        });
        builder.exact(32, count)
    }

    /// A 32-bit count, which is the width for zero.
    pub fn leading_zeros(self) -> Self {
        self.count_zeros(IntOp::LeadingZeros, self.words().rev()) - i64::from(self.bits().wrapping_neg() % 32)
    }

    /// A 32-bit count, which is the width for zero.
    pub fn trailing_zeros(self) -> Self {
        let padded = !(!self).zext(self.dwords() as u32 * 32);
        self.count_zeros(IntOp::TrailingZeros, padded.words())
    }

    pub fn count_ones(self) -> Self {
        let counts = self.words().map(|word| self.builder.binary(IntOp::CountOnes, word, Word::ZERO));
        self.builder.exact(32, counts.reduce(|a, b| self.builder.binary(IntOp::Add, a, b)))
    }

    pub fn reverse_bits(self) -> Self {
        let whole = self.dwords() as u32 * 32;
        let words =
            (0..self.dwords()).rev().map(|index| self.builder.binary(IntOp::Reverse, self.raw(index), Word::ZERO));
        self.builder.exact(whole, words).slice(whole - self.bits(), self.bits())
    }

    /// The quotient and remainder. A divisor of zero gives arbitrary ones.
    pub fn divide(self, divisor: Self, sign: Sign) -> (Self, Self) {
        let quotient = if sign == Signed {
            let magnitude = self.abs().divide(divisor.abs(), Unsigned).0;
            (self.sign() ^ divisor.sign()).select(-magnitude, magnitude)
        } else if self.bits() <= 64 {
            let eval = Eval::Bits(|[a, b, _]| a.checked_div(b).unwrap_or(u64::MAX));
            self.builder.opaque(eval, Kind::Int(self.bits()), &[self.as_int(), divisor.zext(self.bits()).as_int()])
        } else {
            self.long_division(divisor)
        };
        (quotient, self - quotient * divisor)
    }

    fn long_division(self, divisor: Self) -> Self {
        if self.bits() > 256 {
            self.builder.refuse_width(self.bits());
            return self;
        }
        let divisor = divisor.zext(self.bits() + 1);
        let (mut rest, mut quotient) = (divisor.literal(0), self.literal(0));
        for position in (0..self.bits()).rev() {
            rest = self.bit(position).concat(rest).zext(divisor.bits());
            let fits = !rest.ult(divisor);
            rest = fits.select(rest - divisor, rest);
            quotient = fits.concat(quotient).zext(self.bits());
        }
        quotient
    }

    /// The low `count` bits set, for a count below the width.
    pub fn low_mask(self, count: Self) -> Self {
        (self.literal(1) << count) - 1
    }

    /// `width` bits from `offset` on, extended. The offset is below the value's width.
    pub fn field(self, offset: Self, width: Self, sign: Sign) -> Self {
        let shifted = self.shift_right(offset, sign);
        let spare = self.builder.constant(32, self.bits().into()) - width;
        let extended = (shifted << spare).shift_right(spare, sign);
        width.is(0).select(self.literal(0), width.is_below(self.bits()).select(extended, shifted))
    }
}
