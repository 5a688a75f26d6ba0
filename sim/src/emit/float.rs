//! Float arithmetic under the function's mode. The format is the value's width.

use smallvec::SmallVec;
use wavecheck_isa::opcode::Sign::{self, Signed, Unsigned};
use wavecheck_isa::valu::Kind;

use super::builder::{Builder, Word};
use super::rounding::Exact;
use super::value::Value;
use crate::micro::Uniformity::Varying;
use crate::micro::{Bound, Code, Denormals, Leeway, Slot, Uniformity};
use crate::primitive::{Eval, FloatOp, Format, IntOp, Opaque, Relation, Test};

impl Builder {
    /// Calls a Rust function in each lane.
    pub fn opaque<'b>(&'b self, eval: Eval, result: Kind, operands: &[(Value<'b>, Kind)]) -> Value<'b> {
        let mut kinds = operands.iter().map(|&(_, kind)| kind).chain([result]);
        if let Some(kind) = kinds.find(|kind| kind.bits() > 64 || kind.is_float() && Format::of_kind(*kind).is_none()) {
            self.refuse_width(kind.bits());
            return self.constant(result.bits(), 0);
        }
        let sources = std::array::from_fn(|position| operands.get(position).map_or(Kind::Int(32), |&(_, kind)| kind));
        let id = self.add_opaque(Opaque { eval, sources, result });
        let uniformity = Uniformity::varying_if(operands.iter().any(|(value, _)| value.varies()));
        self.compute_value(
            Code::Opaque(id),
            uniformity,
            result.bits(),
            &self.pairs(operands.iter().map(|&(value, _)| value), uniformity),
        )
    }

    pub fn add_opaque(&self, opaque: Opaque) -> u32 {
        let mut tables = self.tables();
        tables.opaque.push(opaque);
        tables.opaque.len() as u32 - 1
    }

    /// The slots of up to three operands, two for each.
    pub fn pairs<'b>(&'b self, operands: impl IntoIterator<Item = Value<'b>>, uniformity: Uniformity) -> [Slot; 6] {
        let mut words = [Word::ZERO; 6];
        for (pair, value) in words.chunks_exact_mut(2).zip(operands) {
            pair.copy_from_slice(&[value.word(0), value.word(1)]);
        }
        self.slots(words, uniformity)
    }

    pub(super) fn format(&self, bits: u32) -> Format {
        Format::of_kind(Kind::Float(bits)).unwrap_or_else(|| {
            self.refuse_width(bits);
            Format::Single
        })
    }

    pub fn float(&self, bits: u32, value: f64) -> Value<'_> {
        self.constant(bits, self.format(bits).encode(value))
    }
}

impl<'b> Value<'b> {
    pub fn as_int(self) -> (Self, Kind) {
        (self, Kind::Int(self.bits()))
    }

    pub fn as_float(self) -> (Self, Kind) {
        (self, Kind::Float(self.bits()))
    }

    pub fn format(self) -> Format {
        self.builder.format(self.bits())
    }

    /// A float constant of the same width.
    pub fn real(self, value: f64) -> Self {
        self.builder.float(self.bits(), value)
    }

    fn pattern(self, bits: u64) -> Self {
        self.builder.constant(self.bits(), bits)
    }

    pub fn fneg(self) -> Self {
        self ^ self.pattern(self.format().sign())
    }

    pub fn fabs(self) -> Self {
        self & self.pattern(self.format().sign() - 1)
    }

    pub fn copysign(self, from: Self) -> Self {
        self.insert(self.bits() - 1, from.sign())
    }

    /// Leaves the sign undefined where `condition` holds.
    pub fn any_sign_if(self, condition: Self) -> Self {
        self.unspecified_in(self.literal(0).copysign(condition))
    }

    /// The biased exponent, in 32 bits.
    pub fn exponent(self) -> Self {
        let fraction = self.format().fraction_bits();
        self.slice(fraction, self.format().bits() - 1 - fraction).zext(32)
    }

    pub fn is_nan(self) -> Self {
        self.pattern(self.format().infinity()).ult(self.fabs())
    }

    pub fn is_signalling(self) -> Self {
        self.is_nan() & !self.bit(self.format().fraction_bits() - 1)
    }

    pub fn is_infinite(self) -> Self {
        self.fabs().equals(self.pattern(self.format().infinity()))
    }

    pub fn is_finite(self) -> Self {
        self.fabs().ult(self.pattern(self.format().infinity()))
    }

    pub fn is_zero(self) -> Self {
        self.fabs().is(0)
    }

    pub fn is_denormal(self) -> Self {
        self.exponent().is(0) & !self.is_zero()
    }

    /// Which bit of `V_CMP_CLASS`'s mask stands for this value.
    pub fn class(self) -> Self {
        let number = |value| self.builder.constant(32, value);
        let tiny = self.is_zero().select(number(6), number(7));
        let positive = self.is_infinite().select(number(9), self.exponent().is(0).select(tiny, number(8)));
        let quiet = self.bit(self.format().fraction_bits() - 1).zext(32);
        self.is_nan().select(quiet, self.sign().select(number(11) - positive, positive))
    }

    /// A denormal becomes a zero of its sign, whatever the mode.
    pub fn flush(self) -> Self {
        let (builder, format, top) = (self.builder, self.format(), self.dwords() - 1);
        let [exponent, sign] = [format.infinity(), format.sign()].map(|mask| self.pattern(mask).word(top));
        let high = builder.int(IntOp::Flush, self.raw(top), exponent, sign);
        if top == 0 {
            return builder.value(self.bits(), [high]);
        }
        let normal = builder.binary(IntOp::And, self.raw(top), exponent);
        builder.value(self.bits(), [builder.int(IntOp::Select, normal, self.raw(0), Word::ZERO), high])
    }

    fn flush_unless(self, keeps: Self) -> Self {
        keeps.select_with(|| self, || self.flush())
    }

    /// The value as an arithmetic instruction reads it.
    pub fn operand(self) -> Self {
        self.flush_unless(self.builder.keeps_denormal_operands(self.bits()))
    }

    /// The value as an arithmetic instruction writes it.
    pub fn result(self) -> Self {
        self.flush_unless(self.builder.keeps_denormal_results(self.bits()))
    }

    /// A primitive in this value's format, with denormals kept.
    pub fn primitive(self, op: FloatOp, rest: &[Self]) -> Self {
        self.primitive_with(op, rest, Denormals::Kept)
    }

    fn primitive_with(self, op: FloatOp, rest: &[Self], denormals: Denormals) -> Self {
        let operands = std::iter::once(self).chain(rest.iter().map(|value| value.zext(self.bits())));
        Exact { op, operands: &operands.collect::<SmallVec<[_; 3]>>(), bits: self.bits() }.nearest(denormals)
    }

    /// A half with whatever is above it, which float primitives ignore.
    pub(super) fn unmasked(self) -> Self {
        if self.bits() == 16 { self.builder.value(32, [self.raw(0)]) } else { self }
    }

    /// Arithmetic that flushes denormal operands and results, whatever the mode.
    pub fn flushing<const N: usize>(self, op: FloatOp, rest: [Self; N]) -> Self {
        let rounding = self.builder.rounding(self.bits());
        if self.format() == Format::Single && rounding.as_constant() == Some(0) {
            return self.primitive_with(op, &rest, Denormals::Flushed);
        }
        let operands = self.followed_by(rest, Self::flush);
        Exact { op, operands: &operands, bits: self.bits() }.rounded(rounding).flush().limited(&operands)
    }

    fn followed_by<const N: usize>(self, rest: [Self; N], read: fn(Self) -> Self) -> SmallVec<[Self; 3]> {
        std::iter::once(self).chain(rest).map(|value| read(value.zext(self.bits()))).collect()
    }

    /// A primitive that rounds and treats denormals as the mode says.
    pub fn arithmetic<const N: usize>(self, op: FloatOp, rest: [Self; N]) -> Self {
        let keeps =
            [self.builder.keeps_denormal_operands(self.bits()), self.builder.keeps_denormal_results(self.bits())];
        let exact = Exact { op, operands: &[self], bits: self.bits() };
        match keeps.map(Self::as_constant) {
            [Some(0), Some(0)] if !exact.is_flushed_when_barely_tiny() => self.flushing(op, rest),
            _ => Exact { operands: &self.followed_by(rest, Self::operand), ..exact }.in_mode(),
        }
    }

    pub fn fadd(self, other: Self) -> Self {
        self.arithmetic(FloatOp::Add, [other])
    }

    pub fn fsub(self, other: Self) -> Self {
        self.arithmetic(FloatOp::Sub, [other])
    }

    pub fn fmul(self, other: Self) -> Self {
        self.arithmetic(FloatOp::Mul, [other])
    }

    pub fn fdiv(self, other: Self) -> Self {
        self.arithmetic(FloatOp::Div, [other])
    }

    pub fn fma(self, factor: Self, addend: Self) -> Self {
        self.arithmetic(FloatOp::Fma, [factor, addend])
    }

    /// Multiplies by two to the power of a signed integer.
    pub fn ldexp(self, power: Self) -> Self {
        let power = if power.bits() > 32 { power.saturate(32, Signed) } else { power.sext(32) };
        Exact { op: FloatOp::Ldexp, operands: &[self.operand(), power], bits: self.bits() }.in_mode()
    }

    pub fn sqrt(self) -> Self {
        self.arithmetic(FloatOp::Sqrt, [])
    }

    pub fn ftrunc(self) -> Self {
        self.arithmetic(FloatOp::Trunc, [])
    }

    pub fn floor(self) -> Self {
        self.arithmetic(FloatOp::Floor, [])
    }

    pub fn ceil(self) -> Self {
        self.fneg().floor().fneg()
    }

    pub fn round_even(self) -> Self {
        self.arithmetic(FloatOp::RoundEven, [])
    }

    /// Quiets a NaN and flushes a denormal if the mode does.
    pub fn canonical(self) -> Self {
        self.fmul(self.real(1.0))
    }

    pub fn fcmp(self, relation: Relation, other: Self) -> Self {
        let negated = relation.contains(Relation::UNORDERED);
        let ordered = if negated { !relation } else { relation };
        let (a, b) = (self.operand(), other.operand());
        let (test, a, b) = match [Relation::LESS, Relation::EQUAL, Relation::GREATER].map(|one| ordered.contains(one)) {
            [false, false, false] => return self.builder.constant(1, negated.into()),
            [true, false, false] => (Test::Less, a, b),
            [false, false, true] => (Test::Less, b, a),
            [true, true, false] => (Test::LessOrEqual, a, b),
            [false, true, true] => (Test::LessOrEqual, b, a),
            [false, true, false] => (Test::Equal, a, b),
            [true, false, true] => (Test::LessOrGreater, a, b),
            [true, true, true] => (Test::Ordered, a, b),
        };
        a.primitive(FloatOp::Compare { test, negated }, &[b])
    }

    pub fn flt(self, other: Self) -> Self {
        self.fcmp(Relation::LESS, other)
    }

    /// Limits the value to [0, 1], as the clamp modifier does.
    pub fn clamp(self) -> Self {
        let limited = self.primitive(FloatOp::Clamp, &[]);
        self.builder.clamps_nans().select_with(|| limited, || self.is_nan().select(self, limited))
    }

    /// To another format, with denormals kept.
    pub fn reformat(self, bits: u32) -> Self {
        if bits == self.bits() {
            self
        } else {
            Exact { op: FloatOp::From(self.format()), operands: &[self], bits }.nearest(Denormals::Kept)
        }
    }

    pub fn convert(self, bits: u32) -> Self {
        match bits >= self.bits() {
            true => self.operand().reformat(bits).result(),
            false => Exact { op: FloatOp::From(self.format()), operands: &[self.operand()], bits }.in_mode(),
        }
    }

    /// This integer as a float.
    pub fn to_float(self, bits: u32, sign: Sign) -> Self {
        if self.bits() <= 32 {
            let (op, operands) = (FloatOp::FromInt { signed: sign == Signed }, &[self.extend(32, sign)]);
            return Exact { op, operands, bits }.rounded(self.builder.rounding(bits)).limited(&[]);
        }
        if sign == Signed {
            return self.abs().to_float(bits, Unsigned).copysign(self);
        }
        let eval = match bits {
            // An integer that an f64 rounds is far beyond the largest half.
            16 => Eval::Bits(|[a, ..]| Format::Half.encode(a as f64)),
            32 => Eval::Bits(|[a, ..]| (a as f32).to_bits().into()),
            _ => Eval::Bits(|[a, ..]| (a as f64).to_bits()),
        };
        self.builder.opaque(eval, Kind::Float(bits), &[self.as_int()])
    }

    /// Truncates to an integer. It saturates, and gives 0 for a NaN.
    pub fn to_int(self, bits: u32, sign: Sign) -> Self {
        let host = if bits <= 32 {
            self.primitive(FloatOp::ToInt { signed: sign == Signed }, &[])
        } else {
            let eval = match sign {
                Signed => Eval::Bits(|[a, ..]| f64::from_bits(a) as i64 as u64),
                Unsigned => Eval::Bits(|[a, ..]| f64::from_bits(a) as u64),
            };
            self.builder.opaque(eval, Kind::Int(bits.max(64)), &[self.reformat(64).as_float()])
        };
        match sign {
            _ if bits == host.bits() => host,
            Signed => host.saturate(bits, Signed),
            Unsigned => host.min(self.builder.signed(bits, -1).zext(host.bits()), Unsigned).zext(bits),
        }
    }

    /// A real function of this and up to two more floats, rounded to this format. Denormals are kept.
    pub fn apply(self, function: fn([f64; 3]) -> f64, rest: &[Self]) -> Self {
        let operands: Vec<_> = std::iter::once(&self).chain(rest).map(|value| value.as_float()).collect();
        self.builder.opaque(Eval::Real(function), Kind::Float(self.bits()), &operands)
    }

    /// States that the result may be off by `ulps` units in the last place.
    pub fn within_ulps(self, ulps: u32) -> Self {
        self.within(ulps, self.builder.constant(64, 0))
    }

    /// States that the result may be off by `ulps` units in the last place, and by the float `error` besides.
    /// Where `error` is not finite, any result will do.
    pub fn within(self, ulps: u32, error: Self) -> Self {
        self.bounded(Bound::Of(Leeway::Inherent), self.builder.constant(32, ulps.into()), error)
    }

    /// Likewise, where a fast-math flag allows the error.
    pub fn allowed(self, ulps: u32, error: Self) -> Self {
        self.bounded(Bound::Of(Leeway::Granted), self.builder.constant(32, ulps.into()), error)
    }

    /// States that this f32 function of `operand` may be off by one unit in the last place.
    pub fn within_an_ulp(self, bound: Bound, operand: Self) -> Self {
        self.bounded(bound, self.builder.constant(32, 1).concat(operand), self.builder.constant(64, 0))
    }

    fn bounded(self, bound: Bound, ulps: Self, error: Self) -> Self {
        let operands = self.builder.pairs([self, ulps, error.reformat(64)], Varying);
        self.builder.compute_value(Code::Approximate(self.format(), bound), Varying, self.bits(), &operands)
    }
}
