//! Builds micro-operations from expressions over values of any width.
//!
//! A row of an instruction table is a function over [`Value`]s. Calling it emits the primitives that compute its
//! result, so the row needs no rule of its own for undefined bits. Writes to registers wait until [`Builder::commit`],
//! so an instruction reads all its operands before it changes any.

mod arithmetic;
mod combine;
mod cross_lane;
mod float;
mod optimize;
mod value;

use std::cell::{Cell, RefCell, RefMut};

pub(crate) use float::FloatMode;
use rustc_hash::FxHashMap;
pub(crate) use value::Value;
use wavecheck_isa::Generation;

use crate::Fault;
use crate::lanes::Lanes;
use crate::micro::{Code, Label, Op, Slot};
use crate::primitive::{IntFunction, IntOp, Sources};
use crate::program::Tables;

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

/// What a slot is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    #[default]
    Constant,
    /// Lives within one instruction.
    Temporary,
    /// Starts undefined, unless it is an input.
    Register,
}

pub(crate) struct Builder {
    state: RefCell<State>,
    /// The dwords of the current instruction's values.
    words: RefCell<Vec<Word>>,
    /// The lanes that vector results are written in.
    active: Cell<[Word; 2]>,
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
struct State {
    tables: Tables,
    /// The vector temporaries then the scalar ones, each with the number in use.
    temporaries: [(Vec<Slot>, usize); 2],
    constants: FxHashMap<(u32, bool), Slot>,
    shuffles: FxHashMap<Sources, u32>,
    splats: Vec<(Slot, Slot)>,
    /// The length of the code when registers were last written.
    committed: usize,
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
        optimize::simplify(&mut tables);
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

    fn lane_constant_slot(&self, lanes: Lanes) -> Slot {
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

    fn compute_word(&self, code: Code, scalar: bool, sources: &[Slot]) -> Word {
        Word::Slot(self.compute::<1>(code, scalar, sources)[0])
    }

    /// Like [`Self::compute`], for a result of up to 64 bits.
    pub fn compute_value(&self, code: Code, scalar: bool, bits: u32, sources: &[Slot]) -> Value<'_> {
        if bits > 32 {
            self.exact(bits, self.compute::<2>(code, scalar, sources).map(Word::Slot))
        } else {
            self.exact(bits, self.compute::<1>(code, scalar, sources).map(Word::Slot))
        }
    }

    fn int(&self, op: IntOp, a: Word, b: Word, c: Word) -> Word {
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

    fn binary(&self, op: IntOp, a: Word, b: Word) -> Word {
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

    /// Faults unless `condition` holds in every active lane.
    pub fn require(&self, condition: Value<'_>, fault: Fault) {
        if !matches!(condition.word(0), Word::Const(1..)) {
            self.effect(Code::Require(fault), &[self.slot(condition.word(0))]);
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
