//! Builds one operation where an instruction asks for a common chain of them. What that leaves unused is dropped later.

use super::builder::{Builder, Word};
use crate::micro::{Code, Op, Purpose, Slot, Uniformity::Varying};
use crate::primitive::{Format, IntOp, PackedFloat, PackedInt};

impl Builder {
    /// The operation that computed a temporary, if no register has been written since.
    fn producer(&self, word: Word) -> Option<Op> {
        let (Word::Slot(slot), state) = (word, self.state.borrow()) else { return None };
        if state.tables.purpose(slot) != Purpose::Temporary {
            return None;
        }
        state.tables.code[state.committed..].iter().rfind(|op| op.dst[0] == slot).copied()
    }

    /// A select whose condition is each lane's bit of a mask. For DPP, that is the mask of the lanes with a source.
    pub(super) fn select_by_mask(&self, condition: Word, set: Word, clear: Word) -> Option<Word> {
        let [low, high, ..] = self.producer(condition).filter(|op| op.code == Code::MaskToLanes)?.src;
        let [set_slot, clear] = self.slots([set, clear], Varying);
        let Some(Op { code: Code::ShuffleMask(id), .. }) =
            self.producer(Word::Slot(low)).filter(|op| op.dst[1] == high)
        else {
            return Some(self.compute_word(Code::SelectByMask, Varying, &[low, high, set_slot, clear]));
        };
        Some(match self.producer(set).filter(|op| op.code == Code::Shuffle(id)) {
            Some(shuffle) => self.compute_word(Code::ShuffleOr(id), Varying, &[shuffle.src[0], clear]),
            None => self.compute_word(Code::SelectBySource(id), Varying, &[Slot::NONE, Slot::NONE, set_slot, clear]),
        })
    }

    /// Two halves side by side, if one primitive made them from the low and the high halves of the same operands.
    pub(super) fn packed(&self, low: Word, high: Word) -> Option<Word> {
        let low = self.producer(low)?;
        let high = self.producer(high).filter(|high| high.code == low.code)?;
        let code = match low.code {
            Code::Vector(int) => Code::PackedInt(PackedInt::of(int)?),
            Code::Float(float, Format::Half, _) => Code::PackedFloat(PackedFloat::of(float)?),
            _ => return None,
        };
        let is_high_half = |(whole, half): (Slot, Slot)| match self.producer(Word::Slot(half)) {
            Some(Op { code: Code::Vector(IntOp::Lshr), src: [shifted, amount, ..], .. }) => {
                shifted == whole && amount == self.vector(Word::Const(16))
            }
            _ => [whole, half] == [Slot::NONE; 2],
        };
        low.src.into_iter().zip(high.src).all(is_high_half).then(|| self.compute_word(code, Varying, &low.src))
    }
}
