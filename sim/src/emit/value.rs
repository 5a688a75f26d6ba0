//! Values of any width, and the operations that only move their bits.

use smallvec::SmallVec;
use wavecheck_isa::opcode::Sign;

use super::builder::{Builder, Word};
use crate::machine::fault::Fault;
use crate::micro::{Code, Slot, Uniformity};
use crate::primitive::IntOp;

pub(super) type Words = SmallVec<[Word; 4]>;

/// What one lane holds: an integer, a float's bits, or a packed vector.
#[derive(Clone, Copy)]
pub(crate) struct Value<'b> {
    pub(super) builder: &'b Builder,
    bits: u32,
    first: u32,
    /// The bits of the last dword above the width are zero. Most operations do not care, so it is arranged on demand.
    clean: bool,
}

impl Builder {
    /// Like [`Self::compute`], for a result of up to 64 bits.
    pub fn compute_value(&self, code: Code, uniformity: Uniformity, bits: u32, sources: &[Slot]) -> Value<'_> {
        if bits > 32 {
            self.exact(bits, self.compute::<2>(code, uniformity, sources).map(Word::Slot))
        } else {
            self.exact(bits, self.compute::<1>(code, uniformity, sources).map(Word::Slot))
        }
    }

    /// Faults unless `condition` holds in every active lane.
    pub fn require(&self, condition: Value<'_>, fault: Fault) {
        if !matches!(condition.word(0), Word::Const(1..)) {
            self.effect(Code::Require(fault), &[self.slot(condition.word(0))]);
        }
    }

    /// A value whose last dword may hold anything above the width.
    pub fn value(&self, bits: u32, words: impl IntoIterator<Item = Word>) -> Value<'_> {
        let mut words: Words = words.into_iter().collect();
        words.resize(bits.div_ceil(32).max(1) as usize, Word::ZERO);
        let mut clean = bits.is_multiple_of(32);
        if let (false, Some(Word::Const(last))) = (clean, words.last_mut()) {
            *last &= (1 << (bits % 32)) - 1;
            clean = true;
        }
        let mut arena = self.words.borrow_mut();
        let first = arena.len() as u32;
        arena.extend(words);
        Value { builder: self, bits, first, clean }
    }

    /// A value that is known to be zero above its width.
    pub fn exact(&self, bits: u32, words: impl IntoIterator<Item = Word>) -> Value<'_> {
        Value { clean: true, ..self.value(bits, words) }
    }

    pub fn constant(&self, bits: u32, value: u64) -> Value<'_> {
        self.value(bits, [Word::Const(value as u32), Word::Const((value >> 32) as u32)])
    }

    pub fn signed(&self, bits: u32, value: i64) -> Value<'_> {
        self.constant(64, value as u64).sext(bits)
    }

    /// Undefined bits.
    pub fn junk(&self, bits: u32, uniformity: Uniformity) -> Value<'_> {
        self.value(bits, (0..bits.div_ceil(32)).map(|_| self.compute_word(Code::Junk, uniformity, &[])))
    }

    /// Joins values, the first in the lowest bits.
    pub fn join<'b>(&'b self, parts: impl IntoIterator<Item = Value<'b>>) -> Value<'b> {
        let (mut words, mut bits, mut clean) = (Words::new(), 0u32, true);
        for part in parts {
            let used = bits % 32;
            let packed = words.last().filter(|_| (used, part.bits) == (16, 16));
            match (packed.and_then(|&low| self.packed(low, part.raw(0))), words.last_mut()) {
                (Some(both), Some(last)) => *last = both,
                (_, Some(last)) if used != 0 => {
                    let kept = if clean { *last } else { self.binary(IntOp::And, *last, Word::Const((1 << used) - 1)) };
                    *last = self.binary(IntOp::Or, kept, self.binary(IntOp::Shl, part.raw(0), Word::Const(used)));
                    let spill = (bits + part.bits).div_ceil(32) as usize - words.len();
                    words.extend((0..spill).map(|index| part.funnel(index, 32 - used)));
                }
                _ => words.extend(part.raw_words()),
            }
            (bits, clean) = (bits + part.bits, part.clean);
        }
        Value { clean: clean || bits.is_multiple_of(32), ..self.value(bits, words) }
    }
}

impl<'b> Value<'b> {
    pub fn bits(self) -> u32 {
        self.bits
    }

    pub fn builder(self) -> &'b Builder {
        self.builder
    }

    pub fn dwords(self) -> usize {
        self.bits.div_ceil(32).max(1) as usize
    }

    /// A dword as it is stored; zero beyond the last.
    pub fn raw(self, index: usize) -> Word {
        if index < self.dwords() { self.builder.words.borrow()[self.first as usize + index] } else { Word::ZERO }
    }

    /// A dword of the value extended with zeros.
    pub fn word(self, index: usize) -> Word {
        if self.clean || index + 1 != self.dwords() {
            return self.raw(index);
        }
        self.builder.binary(IntOp::And, self.raw(index), Word::Const((1 << (self.bits % 32)) - 1))
    }

    pub fn raw_words(self) -> impl Iterator<Item = Word> + use<'b> {
        (0..self.dwords()).map(move |index| self.raw(index))
    }

    pub fn words(self) -> impl DoubleEndedIterator<Item = Word> + use<'b> {
        (0..self.dwords()).map(move |index| self.word(index))
    }

    /// Whether it may differ between lanes.
    pub fn varies(self) -> bool {
        self.raw_words().any(Word::varies)
    }

    pub fn uniformity(self) -> Uniformity {
        Uniformity::varying_if(self.varies())
    }

    pub fn as_constant(self) -> Option<u64> {
        let known = |index| if let Word::Const(word) = self.word(index) { Some(u64::from(word)) } else { None };
        let all_known = self.raw_words().all(|word| matches!(word, Word::Const(_)));
        if !all_known || (2..self.dwords()).any(|index| known(index) != Some(0)) {
            return None;
        }
        Some(known(1)? << 32 | known(0)?)
    }

    /// A constant of the same width.
    pub fn literal(self, value: i64) -> Self {
        self.builder.signed(self.bits, value)
    }

    /// Applies `change` to each dword as it is stored.
    pub fn map_raw(self, change: impl FnMut(Word) -> Word) -> Self {
        self.builder.value(self.bits, self.raw_words().map(change))
    }

    /// The 32 bits from bit `shift` of dword `index` on.
    fn funnel(self, index: usize, shift: u32) -> Word {
        match self.raw(index + 1) {
            Word::ZERO => self.builder.binary(IntOp::Lshr, self.raw(index), Word::Const(shift)),
            next => self.builder.int(IntOp::Funnel, next, self.raw(index), Word::Const(shift)),
        }
    }

    /// `bits` bits from `offset` on. Any that lie beyond the value are undefined.
    pub fn slice(self, offset: u32, bits: u32) -> Self {
        if offset >= self.bits {
            return self.builder.junk(bits, self.uniformity());
        }
        if (offset, bits) == (0, self.bits) {
            return self;
        }
        if bits > self.bits - offset {
            return self.slice(offset, self.bits - offset).anyext(bits);
        }
        let first = (offset / 32) as usize;
        let clean = self.clean && offset + bits == self.bits;
        let words = (first..first + bits.div_ceil(32) as usize).map(|index| self.funnel(index, offset % 32));
        if clean { self.builder.exact(bits, words) } else { self.builder.value(bits, words) }
    }

    pub fn bit(self, position: u32) -> Self {
        self.slice(position, 1)
    }

    pub fn sign(self) -> Self {
        self.bit(self.bits.saturating_sub(1))
    }

    /// The pieces of `bits` bits each, lowest first.
    pub fn split(self, bits: u32) -> impl DoubleEndedIterator<Item = Self> {
        (0..self.bits / bits.max(1)).map(move |index| self.slice(index * bits, bits))
    }

    pub fn concat(self, high: Self) -> Self {
        self.builder.join([self, high])
    }

    /// Replaces the bits from `offset` on with as much of `part` as fits.
    pub fn insert(self, offset: u32, part: Self) -> Self {
        let (builder, end) = (self.builder, offset.saturating_add(part.bits));
        if end <= self.bits && (1..32).contains(&part.bits) && offset % 32 + part.bits <= 32 {
            let (mut words, index) = (self.raw_words().collect::<Words>(), offset as usize / 32);
            let moved = builder.binary(IntOp::Shl, part.raw(0), Word::Const(offset % 32));
            let place = Word::Const(((1 << part.bits) - 1) << (offset % 32));
            words[index] = builder.int(IntOp::BitSelect, place, moved, words[index]);
            return Self { clean: self.clean, ..builder.value(self.bits, words) };
        }
        let below = (offset > 0).then(|| self.slice(0, offset.min(self.bits)));
        let above = (end < self.bits).then(|| self.slice(end, self.bits - end));
        self.builder.join(below.into_iter().chain([part]).chain(above)).slice(0, self.bits)
    }

    /// Extends with zeros, or truncates.
    pub fn zext(self, bits: u32) -> Self {
        if bits <= self.bits { self.slice(0, bits) } else { self.builder.exact(bits, self.words()) }
    }

    /// Extends with the sign, or truncates.
    pub fn sext(self, bits: u32) -> Self {
        if bits <= self.bits {
            return self.slice(0, bits);
        }
        let (builder, spare) = (self.builder, Word::Const(self.bits.wrapping_neg() % 32));
        let mut words: Words = self.raw_words().collect();
        let last = words.len() - 1;
        words[last] = builder.binary(IntOp::Ashr, builder.binary(IntOp::Shl, words[last], spare), spare);
        if bits.div_ceil(32) as usize > words.len() {
            words.resize(bits.div_ceil(32) as usize, builder.binary(IntOp::Ashr, words[last], Word::Const(31)));
        }
        builder.value(bits, words)
    }

    /// Extends with undefined bits, or truncates.
    pub fn anyext(self, bits: u32) -> Self {
        if bits <= self.bits {
            return self.slice(0, bits);
        }
        let (builder, uniformity) = (self.builder, self.uniformity());
        let word = |index: u32| match self.bits.saturating_sub(32 * index) {
            0 => builder.compute_word(Code::Junk, uniformity, &[]),
            32.. => self.raw(index as usize),
            kept => {
                let sources = builder.slots([self.raw(index as usize), Word::Const((1 << kept) - 1)], uniformity);
                builder.compute_word(Code::Junk, uniformity, &sources)
            }
        };
        builder.value(bits, (0..bits.div_ceil(32)).map(word))
    }

    pub fn extend(self, bits: u32, sign: Sign) -> Self {
        match sign {
            Sign::Signed => self.sext(bits),
            Sign::Unsigned => self.zext(bits),
        }
    }

    /// `if_true` where this one-bit value is set, and `if_false` elsewhere.
    pub fn select(self, if_true: Self, if_false: Self) -> Self {
        let (condition, if_false) = (self.word(0), if_false.zext(if_true.bits));
        let pick = |index| self.builder.int(IntOp::Select, condition, if_true.raw(index), if_false.raw(index));
        Self {
            clean: if_true.clean && if_false.clean,
            ..self.builder.value(if_true.bits, (0..if_true.dwords()).map(pick))
        }
    }

    /// Like [`Self::select`], but a constant condition builds only its own side.
    pub fn select_with(self, if_true: impl FnOnce() -> Self, if_false: impl FnOnce() -> Self) -> Self {
        match self.as_constant() {
            Some(0) => if_false(),
            Some(_) => if_true(),
            None => self.select(if_true(), if_false()),
        }
    }

    /// The bits of `ones` where this value has ones, and elsewhere those of `zeros`.
    pub fn select_bits(self, ones: Self, zeros: Self) -> Self {
        let pick = |index| self.builder.int(IntOp::BitSelect, self.raw(index), ones.raw(index), zeros.raw(index));
        self.builder.value(self.bits, (0..self.dwords()).map(pick))
    }

    /// Undefined where `condition` holds. Its bits change too, so that a second version that does this is caught.
    pub fn spoiled_if(self, condition: Self) -> Self {
        self.spoil(condition.sext(self.bits))
    }

    /// Likewise, for the bits set in `mask`.
    pub fn spoil(self, mask: Self) -> Self {
        /// Any bits without a pattern will do.
        const FLIPPED: u32 = 0x5bd1_e995;
        self.undefine(mask, FLIPPED)
    }

    /// Undefined where `condition` holds, but with the same bits: any value would do, and this is one.
    pub fn unspecified_if(self, condition: Self) -> Self {
        self.unspecified_in(condition.sext(self.bits))
    }

    /// Likewise, for the bits set in `mask`.
    pub fn unspecified_in(self, mask: Self) -> Self {
        self.undefine(mask, 0)
    }

    /// Makes the bits set in `mask` undefined, and inverts those of them that are in `flip`.
    pub fn undefine(self, mask: Self, flip: u32) -> Self {
        let change = |index| self.builder.int(IntOp::Undefine, self.raw(index), mask.raw(index), Word::Const(flip));
        self.builder.value(self.bits, (0..self.dwords()).map(change))
    }

    pub fn undefined_bits(self) -> Self {
        self.map_raw(|word| match word {
            Word::Const(_) => Word::ZERO,
            Word::Slot(slot) => self.builder.compute_word(Code::UndefinedBits, slot.uniformity(), &[slot]),
        })
    }

    /// Gives the undefined bits a value.
    pub fn frozen(self) -> Self {
        let choice = self.builder.compute_word(Code::Choice, Uniformity::Uniform, &[]);
        self.undefined_bits().select_bits(self.map_raw(|_| choice), self)
    }

    pub(super) fn is_clean(self) -> bool {
        self.clean
    }
}
