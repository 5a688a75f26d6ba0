//! Moving data between lanes, and between lanes and masks.
//!
//! An operation that reads inactive lanes must be given a register as it is stored: a temporary means nothing there.

use super::builder::{Builder, State, Word};
use super::value::Value;
use crate::machine::lanes::Lanes;
use crate::machine::permutation::Sources;
use crate::micro::Code;
use crate::primitive::Shuffle;

impl Builder {
    /// The lanes that are being written, which are EXEC except in whole-wave code.
    pub fn active(&self) -> Value<'_> {
        self.exact(64, self.active.get())
    }

    /// Commits, then makes `lanes` the active ones and returns those that were. A register is followed as it changes.
    pub fn activate<'b>(&'b self, lanes: Value<'b>) -> Value<'b> {
        self.commit();
        let words = [lanes.word(0), lanes.word(1)].map(|word| self.first_lane(word));
        self.effect(Code::Activate, &self.slots(words, true));
        self.exact(64, self.active.replace(words))
    }

    pub fn lane_id(&self) -> Value<'_> {
        self.per_lane(|lane| lane)
    }

    /// A constant that depends on the lane.
    pub fn per_lane(&self, value: impl Fn(u32) -> u32) -> Value<'_> {
        self.exact(32, [Word::Slot(self.lane_constant_slot(Lanes::from_fn(|lane| value(lane as u32))))])
    }

    fn shuffle_id(&self, sources: Sources) -> u32 {
        let State { shuffles, tables, .. } = &mut *self.state.borrow_mut();
        *shuffles.entry(sources).or_insert_with(|| {
            tables.shuffles.push(Shuffle::new(&sources));
            tables.shuffles.len() as u32 - 1
        })
    }

    pub(super) fn first_lane(&self, word: Word) -> Word {
        if word.varies() { self.compute_word(Code::ReadFirstLane, true, &[self.slot(word)]) } else { word }
    }
}

impl Value<'_> {
    /// Each lane's own bit of this 64-bit mask.
    pub fn lane_bit(self) -> Self {
        let builder = self.builder;
        match self.as_constant() {
            Some(0) => return builder.constant(1, 0),
            Some(u64::MAX) => return builder.constant(1, 1),
            _ if self.varies() => return (self.zext(64) >> builder.lane_id()).bit(0),
            _ => {}
        }
        builder.compute_value(Code::MaskToLanes, false, 1, &builder.slots([self.word(0), self.word(1)], true))
    }

    /// Bit 0 of every lane as a mask, inactive lanes too.
    pub fn to_mask(self) -> Self {
        if !self.varies() {
            return self.bit(0).sext(64);
        }
        self.builder.compute_value(Code::ToMask, true, 64, &[self.builder.vector(self.raw(0))])
    }

    /// The active lanes in which bit 0 is set.
    pub fn ballot(self) -> Self {
        if !self.varies() {
            return self.to_mask() & self.builder.active();
        }
        self.builder.compute_value(Code::Ballot, true, 64, &[self.builder.vector(self.raw(0))])
    }

    pub fn first_lane(self) -> Self {
        self.map_raw(|word| self.builder.first_lane(word))
    }

    /// The value in one lane, active or not.
    pub fn read_lane(self, lane: Self) -> Self {
        let lane = self.builder.slot(lane.first_lane().word(0));
        self.map_raw(|word| match word {
            Word::Slot(slot) if word.varies() => self.builder.compute_word(Code::ReadLane, true, &[slot, lane]),
            uniform => uniform,
        })
    }

    /// The value in each lane's source, and the mask of the lanes whose source exists and is active.
    pub fn shuffle(self, source: impl Fn(u32) -> Option<u32>) -> (Self, Self) {
        let builder = self.builder;
        let id = builder.shuffle_id(std::array::from_fn(|lane| source(lane as u32).map(|source| source as u8)));
        let moved = self.map_raw(|word| builder.compute_word(Code::Shuffle(id), false, &[builder.vector(word)]));
        (moved, builder.compute_value(Code::ShuffleMask(id), true, 64, &[]))
    }

    /// Each lane's dword from the lane that it names, or zero if that is inactive.
    pub fn gather(self, lane: Self) -> Self {
        let sources = self.builder.slots([self.word(0), lane.word(0)], false);
        let fetched = self.builder.compute_value(Code::Gather, false, 32, &sources);
        (self.builder.active() >> lane).bit(0).select(fetched, fetched.literal(0))
    }

    /// Sends each active lane's dword to the lane that it names. The highest sender wins.
    pub fn scatter(self, lane: Self) -> Self {
        self.builder.compute_value(Code::Scatter, false, 32, &self.builder.slots([self.word(0), lane.word(0)], false))
    }
}
