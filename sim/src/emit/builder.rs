//! Slots, and the operations on single dwords that everything else is made of.

use std::cell::{Cell, RefCell, RefMut};

use rustc_hash::FxHashMap;
use wavecheck_isa::Generation;

use super::optimize::simplify;
use crate::machine::lanes::Lanes;
use crate::machine::permutation::Sources;
use crate::micro::{Code, Label, Op, Purpose, Slot, Tables};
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

#[derive(Clone, Copy, Debug)]
pub(crate) struct FloatMode {
    /// The MODE register, of which only the denormal bits are read. A constant unless the function sets it.
    pub register: Word,
    pub ieee: bool,
    pub dx10_clamp: bool,
}

pub(crate) struct Builder {
    pub(super) state: RefCell<State>,
    /// The dwords of the current instruction's values.
    pub(super) words: RefCell<Vec<Word>>,
    /// The lanes that vector results are written in.
    pub(super) active: Cell<[Word; 2]>,
    /// Whether poison has been made since this was last cleared.
    pub poison: Cell<Word>,
    pub generation: Generation,
    pub mode: Cell<FloatMode>,
    /// The position of the current instruction in the function.
    pub origin: Cell<u32>,
    /// Set when a row meets a width that it has no primitive for.
    pub unsupported_width: Cell<Option<u32>>,
}

#[derive(Default)]
pub(super) struct State {
    pub(super) tables: Tables,
    /// The vector temporaries then the scalar ones, each with the number in use.
    temporaries: [(Vec<Slot>, usize); 2],
    constants: FxHashMap<(u32, bool), Slot>,
    pub(super) shuffles: FxHashMap<Sources, u32>,
    splats: Vec<(Slot, Slot)>,
    /// The length of the code when registers were last written.
    pub(super) committed: usize,
    pending: Vec<(Slot, Word)>,
    labels: u32,
}

impl Builder {
    pub fn new(generation: Generation, mode: FloatMode) -> Self {
        let builder = Self {
            state: RefCell::default(),
            words: RefCell::default(),
            active: Cell::new([Word::ONES; 2]),
            poison: Cell::new(Word::ZERO),
            generation,
            mode: Cell::new(mode),
            origin: Cell::new(0),
            unsupported_width: Cell::new(None),
        };
        for scalar in [false, true] {
            builder.constant_slot(0, scalar);
        }
        builder
    }

    pub fn tables(&self) -> RefMut<'_, Tables> {
        RefMut::map(self.state.borrow_mut(), |state| &mut state.tables)
    }

    pub fn finish(&self) -> Tables {
        let mut tables = std::mem::take(&mut *self.tables());
        simplify(&mut tables);
        tables
    }

    fn new_slot(&self, scalar: bool, purpose: Purpose) -> Slot {
        let purposes = &mut self.tables().purposes[usize::from(scalar)];
        purposes.push(purpose);
        Slot::new(purposes.len() - 1, scalar)
    }

    pub fn register(&self, scalar: bool) -> Slot {
        self.new_slot(scalar, Purpose::Register)
    }

    fn temporary(&self, scalar: bool) -> Slot {
        let file = usize::from(scalar);
        let exhausted = {
            let (slots, used) = &self.state.borrow().temporaries[file];
            *used == slots.len()
        };
        let fresh = exhausted.then(|| self.new_slot(scalar, Purpose::Temporary));
        let (slots, used) = &mut self.state.borrow_mut().temporaries[file];
        slots.extend(fresh);
        *used += 1;
        slots[*used - 1]
    }

    fn constant_slot(&self, value: u32, scalar: bool) -> Slot {
        if let Some(&slot) = self.state.borrow().constants.get(&(value, scalar)) {
            return slot;
        }
        let slot = self.new_slot(scalar, Purpose::Constant);
        let mut state = self.state.borrow_mut();
        state.constants.insert((value, scalar), slot);
        state.tables.constants.push((slot, value));
        slot
    }

    pub(super) fn lane_constant_slot(&self, lanes: Lanes) -> Slot {
        let known = self.tables().lane_constants.iter().find(|(_, known)| *known == lanes).map(|(slot, _)| *slot);
        known.unwrap_or_else(|| {
            let slot = self.new_slot(false, Purpose::Constant);
            self.tables().lane_constants.push((slot, lanes));
            slot
        })
    }

    /// The slot of a word in its own file.
    pub fn slot(&self, word: Word) -> Slot {
        match word {
            Word::Const(value) => self.constant_slot(value, true),
            Word::Slot(slot) => slot,
        }
    }

    /// A vector slot that holds the word.
    pub fn vector(&self, word: Word) -> Slot {
        match word {
            Word::Const(value) => self.constant_slot(value, false),
            Word::Slot(slot) if slot.is_scalar() => {
                let known = self.state.borrow().splats.iter().rev().take(8).find(|(from, _)| *from == slot).copied();
                known.map(|(_, splat)| splat).unwrap_or_else(|| {
                    let [splat] = self.compute(Code::Splat, false, &[slot]);
                    self.state.borrow_mut().splats.push((slot, splat));
                    splat
                })
            }
            Word::Slot(slot) => slot,
        }
    }

    /// The slots of words that one operation reads, all in the scalar file or all in the vector file.
    pub fn slots<const N: usize>(&self, words: [Word; N], scalar: bool) -> [Slot; N] {
        words.map(|word| if scalar { self.slot(word) } else { self.vector(word) })
    }

    fn push(&self, op: Op) {
        self.tables().code.push(Op { origin: self.origin.get(), ..op });
    }

    pub fn effect(&self, code: Code, sources: &[Slot]) {
        self.push(Op::new(code, &[], sources));
    }

    /// Emits an operation whose results go to new temporaries.
    pub fn compute<const N: usize>(&self, code: Code, scalar: bool, sources: &[Slot]) -> [Slot; N] {
        let results = std::array::from_fn(|_| self.temporary(scalar));
        self.push(Op::new(code, &results, sources));
        results
    }

    pub(super) fn compute_word(&self, code: Code, scalar: bool, sources: &[Slot]) -> Word {
        Word::Slot(self.compute::<1>(code, scalar, sources)[0])
    }

    pub(super) fn int(&self, op: IntOp, a: Word, b: Word, c: Word) -> Word {
        let combined = || if op == IntOp::Select { self.select_by_mask(a, b, c) } else { None };
        if let Some(word) = fold(op, a, b, c).or_else(combined) {
            return word;
        }
        let scalar = !(a.varies() || b.varies() || c.varies());
        self.compute_word(
            if scalar { Code::Scalar(op) } else { Code::Vector(op) },
            scalar,
            &self.slots([a, b, c], scalar),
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
                let [saved] = self.compute(move_code(source), source.is_scalar(), &[source]);
                pending[position].1 = Word::Slot(saved);
            }
        }
        let active = self.active.get();
        let mut changes_lanes = false;
        for (slot, word) in pending.drain(..).filter(|&(slot, word)| word != Word::Slot(slot)) {
            let source = match word {
                Word::Const(value) => self.constant_slot(value, slot.is_scalar()),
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
            self.effect(Code::Activate, &self.slots(active, true));
        }
    }

    /// Commits, and frees the temporaries. No value may be used afterwards.
    pub fn end_instruction(&self) {
        self.commit();
        self.words.borrow_mut().clear();
        self.poison.set(Word::ZERO);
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
