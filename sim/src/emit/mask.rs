//! Lane masks, which have a bit for each lane of the wave.

use std::ops::{BitAnd, BitOr, Not};

use super::builder::{Builder, Word};
use super::value::Value;
use crate::machine::lanes::LaneMask;
use crate::micro::{Code, Slot, Uniformity};

/// A set of lanes. In wave32 it is as wide as any dword, so only its type tells it from data.
#[derive(Clone, Copy)]
pub(crate) struct Mask<'b>(Value<'b>);

/// A mask that outlives its instruction.
#[derive(Clone, Copy)]
pub(crate) struct KeptMask([Slot; 2]);

impl Builder {
    /// How many lanes the wave has.
    pub fn wave_size(&self) -> u32 {
        self.target().wave().lanes()
    }

    pub fn lanes(&self, lanes: LaneMask) -> Mask<'_> {
        Mask(self.constant(self.wave_size(), lanes.0))
    }

    /// The lanes that are being written, which are EXEC except in whole-wave code.
    pub fn active(&self) -> Mask<'_> {
        self.exact(64, self.active.get()).as_mask()
    }

    /// Commits, then makes `lanes` the active ones and returns those that were. A register is followed as it changes.
    pub fn activate<'b>(&'b self, lanes: Mask<'b>) -> Mask<'b> {
        self.commit();
        let words = lanes.words().map(|word| self.first_lane(word));
        self.effect(Code::Activate, &self.slots(words, Uniformity::Uniform));
        self.exact(64, self.active.replace(words)).as_mask()
    }

    pub fn keep(&self, mask: Mask<'_>) -> KeptMask {
        let kept = KeptMask([(); 2].map(|()| self.register(Uniformity::Uniform)));
        kept.set(mask);
        kept
    }

    /// Emits an operation that gives a mask.
    pub(super) fn compute_mask(&self, code: Code, sources: &[Slot]) -> Mask<'_> {
        self.compute_value(code, Uniformity::Uniform, 64, sources).as_mask()
    }
}

impl KeptMask {
    pub fn get(self, b: &Builder) -> Mask<'_> {
        b.exact(64, self.0.map(Word::Slot)).as_mask()
    }

    pub fn set(self, mask: Mask<'_>) {
        self.0.into_iter().zip(mask.words()).for_each(|(slot, word)| mask.0.builder.write(slot, word));
    }
}

impl<'b> Value<'b> {
    /// These bits as a mask. Any that are missing are undefined.
    pub fn as_mask(self) -> Mask<'b> {
        Mask(self.anyext(self.builder.wave_size()))
    }

    /// The lanes in which bit 0 is set, inactive ones too.
    pub fn to_mask(self) -> Mask<'b> {
        if !self.varies() {
            return Mask(self.bit(0).sext(self.builder.wave_size()));
        }
        self.builder.compute_mask(Code::ToMask, &[self.builder.vector(self.raw(0))])
    }

    /// The active lanes in which bit 0 is set.
    pub fn ballot(self) -> Mask<'b> {
        if !self.varies() {
            return self.to_mask() & self.builder.active();
        }
        self.builder.compute_mask(Code::Ballot, &[self.builder.vector(self.raw(0))])
    }

    /// Sets all four bits of each group that has any set.
    pub fn whole_quads(self) -> Self {
        let any = (self | self >> 1 | self >> 2 | self >> 3) & 0x1111_1111_1111_1111;
        any | any << 1 | any << 2 | any << 3
    }
}

impl<'b> Mask<'b> {
    pub fn as_value(self) -> Value<'b> {
        self.0
    }

    fn words(self) -> [Word; 2] {
        [self.0.word(0), self.0.word(1)]
    }

    /// Each lane's own bit.
    pub fn lane_bit(self) -> Value<'b> {
        let builder = self.0.builder;
        match self.0.as_constant() {
            Some(0) => builder.constant(1, 0),
            Some(all) if all == LaneMask::first(builder.wave_size()).0 => builder.constant(1, 1),
            _ if self.0.varies() => (self.0 >> builder.lane_id()).bit(0),
            _ => {
                let halves = builder.slots(self.words(), Uniformity::Uniform);
                builder.compute_value(Code::MaskToLanes, Uniformity::Varying, 1, &halves)
            }
        }
    }

    /// As the first active lane has it, where it is held in a vector register for now.
    pub fn first_lane(self) -> Self {
        Self(self.0.first_lane())
    }

    pub fn any(self) -> Value<'b> {
        self.0.is_nonzero()
    }

    pub fn is_empty(self) -> Value<'b> {
        self.0.is(0)
    }

    pub fn whole_quads(self) -> Self {
        Self(self.0.whole_quads())
    }

    /// Leaves it undefined whether these lanes are in it.
    pub fn undefined_in(self, lanes: Self) -> Self {
        Self(self.0.undefine(lanes.0, u32::MAX))
    }
}

impl BitAnd for Mask<'_> {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Mask<'_> {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for Mask<'_> {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
