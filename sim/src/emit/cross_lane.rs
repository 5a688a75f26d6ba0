//! Moving data between lanes.
//!
//! An operation that reads inactive lanes must be given a register as it is stored: a temporary means nothing there.

use super::builder::{Builder, State, Word};
use super::mask::Mask;
use super::value::Value;
use crate::machine::fault::Fault;
use crate::machine::lanes::Lanes;
use crate::machine::permutation::Sources;
use crate::micro::Code;
use crate::micro::Uniformity::{Uniform, Varying};
use crate::primitive::Shuffle;

impl Builder {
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
        if word.varies() { self.compute_word(Code::ReadFirstLane, Uniform, &[self.slot(word)]) } else { word }
    }
}

impl<'b> Value<'b> {
    pub fn first_lane(self) -> Self {
        self.map_raw(|word| self.builder.first_lane(word))
    }

    /// Holds the program to the value being the same in all active lanes, as a scalar operand must be.
    pub fn uniform(self) -> Self {
        self.uniform_or(Fault::NotUniform)
    }

    pub fn uniform_or(self, fault: Fault) -> Self {
        if !self.varies() {
            return self;
        }
        let first = self.first_lane();
        self.builder.require(self.equals(first), fault);
        first
    }

    /// The value in one lane, active or not.
    pub fn read_lane(self, lane: Self) -> Self {
        let lane = self.builder.slot(lane.first_lane().word(0));
        self.map_raw(|word| match word {
            Word::Slot(slot) if word.varies() => self.builder.compute_word(Code::ReadLane, Uniform, &[slot, lane]),
            uniform => uniform,
        })
    }

    /// The value in each lane's source, and the mask of the lanes whose source exists and is active.
    pub fn shuffle(self, source: impl Fn(u32) -> Option<u32>) -> (Self, Mask<'b>) {
        let builder = self.builder;
        let id = builder.shuffle_id(std::array::from_fn(|lane| source(lane as u32).map(|source| source as u8)));
        let moved = self.map_raw(|word| builder.compute_word(Code::Shuffle(id), Varying, &[builder.vector(word)]));
        (moved, builder.compute_mask(Code::ShuffleMask(id), &[]))
    }

    /// Each lane's dword from the lane that it names, or zero if that is inactive.
    pub fn gather(self, lane: Self) -> Self {
        let sources = self.builder.slots([self.word(0), lane.word(0)], Varying);
        let fetched = self.builder.compute_value(Code::Gather, Varying, 32, &sources);
        (self.builder.active().as_value() >> lane).bit(0).select(fetched, fetched.literal(0))
    }

    /// Sends each active lane's dword to the lane that it names. The highest sender wins.
    pub fn scatter(self, lane: Self) -> Self {
        self.builder.compute_value(
            Code::Scatter,
            Varying,
            32,
            &self.builder.slots([self.word(0), lane.word(0)], Varying),
        )
    }
}
