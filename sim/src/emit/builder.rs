//! Slots, and the operations on single dwords that everything else is made of.

use std::cell::{Cell, RefCell, RefMut};

use rustc_hash::FxHashMap;
use wavecheck_isa::{Features, Target};

use super::mode_bits::{DENORMALS_MASK, DX10_CLAMP, IEEE};
use super::optimize::simplify;
use crate::machine::assumption::Assumption;
use crate::machine::lanes::Lanes;
use crate::machine::permutation::Sources;
use crate::micro::Uniformity::{Uniform, Varying};
use crate::micro::{Code, Label, Op, Purpose, Slot, Tables, Uniformity};
use crate::primitive::{IntFunction, IntOp};

/// One dword of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Const(u32),
    Slot(Slot),
}

impl Word {
    pub const ZERO: Self = Self::Const(0);
    pub const ONES: Self = Self::Const(u32::MAX);

    /// Whether it may differ between lanes.
    pub fn varies(self) -> bool {
        matches!(self, Self::Slot(slot) if !slot.is_scalar())
    }
}

/// The MODE register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FloatMode {
    pub initial: u32,
    /// The bits that the code may change.
    pub(super) variable: u32,
    pub(super) slot: Option<Slot>,
    /// The bits that the current instruction takes for zero, whatever they are.
    pub(super) ignored: u32,
}

impl FloatMode {
    pub fn new(initial: u32) -> Self {
        Self { initial, variable: 0, slot: None, ignored: 0 }
    }
}

impl Default for FloatMode {
    fn default() -> Self {
        Self::new(DENORMALS_MASK | 1 << DX10_CLAMP | 1 << IEEE)
    }
}

pub(crate) struct Builder {
    pub(super) state: RefCell<State>,
    /// The dwords of the current instruction's values.
    pub(super) words: RefCell<Vec<Word>>,
    /// The lanes that vector results are written in.
    pub(super) active: Cell<[Word; 2]>,
    target: Target,
    pub(super) mode: Cell<FloatMode>,
    /// The position of the current instruction in the function.
    origin: Cell<u32>,
    /// Set when a row meets a width that it has no primitive for.
    refused_width: Cell<Option<u32>>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) tables: Tables,
    /// The vector temporaries then the scalar ones, each with the number in use.
    temporaries: [(Vec<Slot>, usize); 2],
    constants: FxHashMap<(u32, Uniformity), Slot>,
    pub(super) shuffles: FxHashMap<Sources, u32>,
    splats: Vec<(Slot, Slot)>,
    /// The length of the code when registers were last written.
    pub(super) committed: usize,
    pending: Vec<(Slot, Word)>,
    labels: u32,
    assumptions: Vec<(usize, Assumption)>,
}

impl Builder {
    pub fn new(target: Target, mode: FloatMode) -> Self {
        let builder = Self {
            state: RefCell::default(),
            words: RefCell::default(),
            active: Cell::new([Word::ONES; 2]),
            target,
            mode: Cell::new(mode),
            origin: Cell::new(0),
            refused_width: Cell::new(None),
        };
        for uniformity in [Varying, Uniform] {
            builder.constant_slot(0, uniformity);
        }
        builder
    }

    pub fn target(&self) -> Target {
        self.target
    }

    pub fn has(&self, features: Features) -> bool {
        self.target.has(features)
    }

    /// Puts the operations from here on down to the instruction at this position.
    pub fn set_origin(&self, position: usize) {
        self.origin.set(position as u32);
    }

    /// Notes that the current instruction rests on a disputed fact.
    pub fn assume(&self, assumption: Assumption) {
        let noted = (self.origin.get() as usize, assumption);
        let assumptions = &mut self.state.borrow_mut().assumptions;
        if assumptions.last() != Some(&noted) {
            assumptions.push(noted);
        }
    }

    /// Each with its instruction's position.
    pub fn assumptions(&self) -> Vec<(usize, Assumption)> {
        self.state.borrow().assumptions.clone()
    }

    /// Notes a width that there is no primitive for. The value that is built in its place means nothing.
    pub fn refuse_width(&self, bits: u32) {
        self.refused_width.set(Some(bits));
    }

    pub fn refused_width(&self) -> Option<u32> {
        self.refused_width.get()
    }

    pub fn tables(&self) -> RefMut<'_, Tables> {
        RefMut::map(self.state.borrow_mut(), |state| &mut state.tables)
    }

    pub fn finish(&self) -> Tables {
        let mut tables = std::mem::take(&mut *self.tables());
        simplify(&mut tables);
        tables
    }

    fn new_slot(&self, uniformity: Uniformity, purpose: Purpose) -> Slot {
        let purposes = &mut self.tables().purposes[uniformity as usize];
        purposes.push(purpose);
        Slot::new(purposes.len() - 1, uniformity)
    }

    pub fn register(&self, uniformity: Uniformity) -> Slot {
        self.new_slot(uniformity, Purpose::Register)
    }

    fn temporary(&self, uniformity: Uniformity) -> Slot {
        let file = uniformity as usize;
        let exhausted = {
            let (slots, used) = &self.state.borrow().temporaries[file];
            *used == slots.len()
        };
        let fresh = exhausted.then(|| self.new_slot(uniformity, Purpose::Temporary));
        let (slots, used) = &mut self.state.borrow_mut().temporaries[file];
        slots.extend(fresh);
        *used += 1;
        slots[*used - 1]
    }

    fn constant_slot(&self, value: u32, uniformity: Uniformity) -> Slot {
        if let Some(&slot) = self.state.borrow().constants.get(&(value, uniformity)) {
            return slot;
        }
        let slot = self.new_slot(uniformity, Purpose::Constant);
        let mut state = self.state.borrow_mut();
        state.constants.insert((value, uniformity), slot);
        state.tables.constants.push((slot, value));
        slot
    }

    pub(super) fn lane_constant_slot(&self, lanes: Lanes) -> Slot {
        let known = self.tables().lane_constants.iter().find(|(_, known)| *known == lanes).map(|(slot, _)| *slot);
        known.unwrap_or_else(|| {
            let slot = self.new_slot(Varying, Purpose::Constant);
            self.tables().lane_constants.push((slot, lanes));
            slot
        })
    }

    /// The slot of a word in its own file.
    pub fn slot(&self, word: Word) -> Slot {
        match word {
            Word::Const(value) => self.constant_slot(value, Uniform),
            Word::Slot(slot) => slot,
        }
    }

    /// A vector slot that holds the word.
    pub fn vector(&self, word: Word) -> Slot {
        match word {
            Word::Const(value) => self.constant_slot(value, Varying),
            Word::Slot(slot) if slot.is_scalar() => {
                let known = self.state.borrow().splats.iter().rev().take(8).find(|(from, _)| *from == slot).copied();
                known.map(|(_, splat)| splat).unwrap_or_else(|| {
                    let [splat] = self.compute(Code::Splat, Varying, &[slot]);
                    self.state.borrow_mut().splats.push((slot, splat));
                    splat
                })
            }
            Word::Slot(slot) => slot,
        }
    }

    /// The slots of words that one operation reads, all in the scalar file or all in the vector file.
    pub fn slots<const N: usize>(&self, words: [Word; N], uniformity: Uniformity) -> [Slot; N] {
        words.map(|word| if uniformity == Uniform { self.slot(word) } else { self.vector(word) })
    }

    fn push(&self, op: Op) {
        self.tables().code.push(Op { origin: self.origin.get(), ..op });
    }

    pub fn effect(&self, code: Code, sources: &[Slot]) {
        self.push(Op::new(code, &[], sources));
    }

    /// Emits an operation whose results go to new temporaries.
    pub fn compute<const N: usize>(&self, code: Code, uniformity: Uniformity, sources: &[Slot]) -> [Slot; N] {
        let results = std::array::from_fn(|_| self.temporary(uniformity));
        self.push(Op::new(code, &results, sources));
        results
    }

    pub(super) fn compute_word(&self, code: Code, uniformity: Uniformity, sources: &[Slot]) -> Word {
        Word::Slot(self.compute::<1>(code, uniformity, sources)[0])
    }

    pub(super) fn int(&self, op: IntOp, a: Word, b: Word, c: Word) -> Word {
        let combined = || if op == IntOp::Select { self.select_by_mask(a, b, c) } else { None };
        if let Some(word) = fold(op, a, b, c).or_else(combined) {
            return word;
        }
        let uniformity = Uniformity::varying_if(a.varies() || b.varies() || c.varies());
        self.compute_word(
            if uniformity == Uniform { Code::Scalar(op) } else { Code::Vector(op) },
            uniformity,
            &self.slots([a, b, c], uniformity),
        )
    }

    pub(super) fn binary(&self, op: IntOp, a: Word, b: Word) -> Word {
        self.int(op, a, b, Word::ZERO)
    }

    /// Queues a write, under the active lanes if `slot` is a vector. A scalar slot takes the first active lane.
    pub fn write(&self, slot: Slot, word: Word) {
        let word = if slot.is_scalar() { self.first_lane(word) } else { word };
        self.state.borrow_mut().pending.push((slot, word));
    }

    /// Carries out the queued writes as if all at once. Values that were read from those slots change with them.
    pub fn commit(&self) {
        let mut pending = std::mem::take(&mut self.state.borrow_mut().pending);
        for position in 1..pending.len() {
            let Word::Slot(source) = pending[position].1 else { continue };
            let temporary = self.tables().purpose(source) == Purpose::Temporary;
            if !temporary && pending[..position].iter().any(|(slot, _)| *slot == source) {
                let [saved] = self.compute(move_code(source), source.uniformity(), &[source]);
                pending[position].1 = Word::Slot(saved);
            }
        }
        let active = self.active.get();
        let mut changes_lanes = false;
        for (slot, word) in pending.drain(..).filter(|&(slot, word)| word != Word::Slot(slot)) {
            let source = match word {
                Word::Const(value) => self.constant_slot(value, slot.uniformity()),
                Word::Slot(source) => source,
            };
            let code = if source.is_scalar() == slot.is_scalar() { move_code(slot) } else { Code::Splat };
            self.push(Op { merge: !slot.is_scalar(), ..Op::new(code, &[slot], &[source]) });
            changes_lanes |= active.contains(&Word::Slot(slot));
        }
        let mut state = self.state.borrow_mut();
        state.pending = pending;
        state.splats.clear();
        state.committed = state.tables.code.len();
        drop(state);
        if changes_lanes {
            self.effect(Code::Activate, &self.slots(active, Uniform));
        }
    }

    /// Commits, and frees the temporaries. No value may be used afterwards.
    pub fn end_instruction(&self) {
        self.commit();
        self.words.borrow_mut().clear();
        for (_, used) in &mut self.state.borrow_mut().temporaries {
            *used = 0;
        }
    }

    pub fn new_label(&self) -> Label {
        let mut state = self.state.borrow_mut();
        state.labels += 1;
        Label(state.labels - 1)
    }
}

fn move_code(slot: Slot) -> Code {
    if slot.is_scalar() { Code::Scalar(IntOp::Move) } else { Code::Vector(IntOp::Move) }
}

/// The result where constants decide it. `x ^ x` and its kind are left alone: each use of an undefined value may differ.
fn fold(op: IntOp, a: Word, b: Word, c: Word) -> Option<Word> {
    use IntOp::*;
    use Word::Const;
    Some(match (op, a, b, c) {
        (Undefine, _, Const(0), _) => a,
        (Undefine, ..) => return None,
        (_, Const(a), Const(b), Const(c)) => Const(op.eval([a, b, c])),
        (And | Mul | MulHiUnsigned | MulHiSigned, Const(0), ..) | (Shl | Lshr | Ashr, Const(0), ..) => Word::ZERO,
        (And | Mul | MulHiUnsigned | MulHiSigned | LtUnsigned, _, Const(0), _) => Word::ZERO,
        (Or | Xor | Add | Sub | Shl | Lshr | Ashr, _, Const(0), _)
        | (And, _, Word::ONES, _)
        | (Mul, _, Const(1), _) => a,
        (Or | Xor | Add, Const(0), ..) | (And, Word::ONES, ..) | (Funnel, _, _, Const(0)) => b,
        (FunnelLeft, _, _, Const(0)) => a,
        (Select | BitSelect, Const(0), ..) => c,
        (BitSelect, Word::ONES, ..) => b,
        (Select, Const(_), ..) => b,
        (Select, ..) if b == c => b,
        _ => return None,
    })
}
