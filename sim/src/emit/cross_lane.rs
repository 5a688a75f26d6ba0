//! Moving data between lanes.
//!
//! An operation that reads inactive lanes must be given a register as it is stored: a temporary means nothing there.

use std::sync::Arc;

use wavecheck_isa::opcode::Number;

use super::builder::{Builder, State, Word};
use super::mask::Mask;
use super::value::Value;
use crate::machine::fault::Fault;
use crate::machine::lanes::Lanes;
use crate::machine::permutation::Sources;
use crate::micro::Code;
use crate::micro::Uniformity::{Uniform, Varying};
use crate::primitive::{MatrixPlan, Shuffle};

impl Builder {
    pub fn lane_id(&self) -> Value<'_> {
        self.per_lane(|lane| lane)
    }

    /// A constant that depends on the lane.
    pub fn per_lane(&self, value: impl Fn(u32) -> u32) -> Value<'_> {
        self.exact(32, [Word::Slot(self.lane_constant_slot(Lanes::from_fn(|lane| value(lane as u32))))])
    }

    pub fn is_active<'b>(&'b self, lane: Value<'b>) -> Value<'b> {
        (self.active().as_value() >> lane).bit(0)
    }

    /// Runs a plan on A, B, C and any indices, and gives D.
    pub fn multiply_matrices<'b>(&'b self, plan: Arc<MatrixPlan>, operands: &[(Value<'b>, Number)]) -> Value<'b> {
        let dwords = operands.iter().flat_map(|&(value, number)| value.raw_words().map(move |word| (word, number)));
        for ((word, number), position) in dwords.zip(0..) {
            self.effect(Code::Stage { position, number }, &[self.vector(word)]);
        }
        let id = self.tables().matrices.len() as u32;
        self.tables().matrices.push(plan);
        self.effect(Code::Matrix(id), &[]);
        let (first, sums) = (operands[0].0.dwords() + operands[1].0.dwords(), operands[2].0);
        let positions = (first..first + sums.dwords()).map(|position| position as u8);
        self.exact(sums.bits(), positions.map(|position| self.compute_word(Code::Unstage(position), Varying, &[])))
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

    /// Whether the active lanes disagree.
    pub fn differs_between_lanes(self) -> Self {
        self.differs(self.first_lane()).ballot().any()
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

    /// Each lane's value from the lane that it names, active or not.
    pub fn fetch(self, lane: Self) -> Self {
        let (builder, lane) = (self.builder, lane.word(0));
        self.map_raw(|word| builder.compute_word(Code::Gather, Varying, &builder.slots([word, lane], Varying)))
    }

    /// Likewise, with zero from an inactive lane.
    pub fn gather(self, lane: Self) -> Self {
        self.builder.is_active(lane).select(self.fetch(lane), self.literal(0))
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
