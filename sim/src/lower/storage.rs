//! The slots that hold a register, and its poison.
//!
//! Poison is more than undefined bits: it spoils every bit that a generic opcode computes from it. A cell gets a second
//! slot, its shadow, when poison is first stored there, so code without poison pays nothing.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use wavecheck_isa::SubReg;

use crate::emit::{Builder, Value, Word};
use crate::micro::{Slot, Uniformity};

/// A value together with its poison.
#[derive(Clone, Copy)]
pub(super) struct Held<'a> {
    pub value: Value<'a>,
    /// As wide as the value, with ones in the elements that are poison.
    pub poison: Option<Value<'a>>,
}

impl<'a> From<Value<'a>> for Held<'a> {
    fn from(value: Value<'a>) -> Self {
        Self { value, poison: None }
    }
}

impl<'a> Held<'a> {
    pub fn bits(self) -> u32 {
        self.value.bits()
    }

    /// `None` if it cannot be.
    pub fn is_poison(self) -> Option<Value<'a>> {
        self.poison.map(Value::is_nonzero)
    }

    pub fn poison_bits(self) -> Value<'a> {
        self.poison.unwrap_or_else(|| self.value.literal(0))
    }

    /// Makes new poison where `condition` holds.
    pub fn poison_if(self, condition: Option<Value<'a>>) -> Self {
        self.mark(condition, Value::spoil)
    }

    /// Passes on an operand's poison. The bits stay, since whatever made the poison has changed them already.
    pub fn inherit_if(self, condition: Option<Value<'a>>) -> Self {
        self.mark(condition, Value::unspecified_in)
    }

    fn mark(self, condition: Option<Value<'a>>, undefine: fn(Value<'a>, Value<'a>) -> Value<'a>) -> Self {
        let Some(condition) = condition.filter(|condition| condition.as_constant() != Some(0)) else { return self };
        let bits = condition.sext(self.bits());
        Self { value: undefine(self.value, bits), poison: Some(self.poison_bits() | bits) }
    }

    /// Applies a function that only moves bits.
    pub fn map(self, arrange: impl Fn(Value<'a>) -> Value<'a>) -> Self {
        Self { value: arrange(self.value), poison: self.poison.map(arrange) }
    }

    /// Any bits that this adds are undefined, and not poison.
    pub fn slice(self, offset: u32, bits: u32) -> Self {
        Self { value: self.value.slice(offset, bits), poison: self.poison.map(|poison| (poison >> offset).zext(bits)) }
    }

    pub fn resize(self, bits: u32) -> Self {
        self.slice(0, bits)
    }

    pub fn part(self, part: Option<SubReg>) -> Self {
        part.map_or(self, |part| self.slice(part.offset(), part.bits()))
    }

    pub fn insert(self, offset: u32, part: Self) -> Self {
        let poison = self.poison.or(part.poison).map(|_| self.poison_bits().insert(offset, part.poison_bits()));
        Self { value: self.value.insert(offset, part.value), poison }
    }

    /// The first in the lowest bits.
    pub fn join(b: &'a Builder, parts: &[Self]) -> Self {
        let has_poison = parts.iter().any(|part| part.poison.is_some());
        Self {
            value: b.join(parts.iter().map(|part| part.value)),
            poison: has_poison.then(|| b.join(parts.iter().map(|part| part.poison_bits()))),
        }
    }
}

/// One dword of a register. Cells are numbered alike in each walk over a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct CellId(usize);

struct Cell {
    slot: Slot,
    shadow: Option<Slot>,
    /// Code has been built that would have used the shadow.
    is_touched: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Storage {
    pub cells: SmallVec<[CellId; 4]>,
    pub bits: u32,
    pub uniformity: Uniformity,
    pub contents: Contents,
}

/// What a register's class or type says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Contents {
    Data,
    /// A boolean of each lane, in one bit of each.
    Condition,
    /// The same, in a lane mask.
    Mask,
    /// A scalar register that fits a lane mask. The instruction that uses it says whether it is one.
    MaskOrData,
}

impl Storage {
    pub fn is_scalar(&self) -> bool {
        self.uniformity == Uniformity::Uniform
    }

    /// Whether a condition that is written here becomes a mask.
    pub fn takes_masks(&self) -> bool {
        matches!(self.contents, Contents::Mask | Contents::MaskOrData)
    }
}

pub(super) struct Cells<'a> {
    b: &'a Builder,
    cells: Vec<Cell>,
    /// The cells that need their shadow from the start.
    pub shadowed_early: FxHashSet<CellId>,
    /// Whether code that has been built may run again after the code that is being built.
    pub is_in_loop: bool,
    /// The slots that may be read before they are written, and start as zero.
    pub cleared_on_entry: Vec<Slot>,
}

impl<'a> Cells<'a> {
    pub fn new(b: &'a Builder, shadowed_early: FxHashSet<CellId>) -> Self {
        Self { b, cells: Vec::new(), shadowed_early, is_in_loop: false, cleared_on_entry: Vec::new() }
    }

    pub fn allocate(&mut self, uniformity: Uniformity) -> CellId {
        let (id, slot) = (CellId(self.cells.len()), self.b.register(uniformity));
        let shadow = self.shadowed_early.contains(&id).then(|| self.b.register(uniformity));
        self.cleared_on_entry.extend(shadow);
        self.cells.push(Cell { slot, shadow, is_touched: false });
        id
    }

    /// A cell that has a value on entry, which is not poison.
    pub fn allocate_input(&mut self, uniformity: Uniformity) -> CellId {
        let id = self.allocate(uniformity);
        self.cells[id.0].is_touched = true;
        id
    }

    /// A vector slot that is no register's.
    pub fn cleared_slot(&mut self) -> Slot {
        let slot = self.b.register(Uniformity::Varying);
        self.cleared_on_entry.push(slot);
        slot
    }

    pub fn slot(&self, id: CellId) -> Slot {
        self.cells[id.0].slot
    }

    pub fn load(&mut self, storage: &Storage) -> Held<'a> {
        storage.cells.iter().for_each(|id| self.cells[id.0].is_touched = true);
        let cells = || storage.cells.iter().map(|id| &self.cells[id.0]);
        let shadows = cells().map(|cell| cell.shadow.map_or(Word::ZERO, Word::Slot));
        Held {
            value: self.b.value(storage.bits, cells().map(|cell| Word::Slot(cell.slot))),
            poison: cells().any(|cell| cell.shadow.is_some()).then(|| self.b.value(storage.bits, shadows)),
        }
    }

    pub fn store(&mut self, storage: &Storage, part: Option<SubReg>, held: Held<'a>) {
        let whole = part.map_or(held, |part| self.load(storage).insert(part.offset(), held.resize(part.bits())));
        // The same instruction may write the other dwords too.
        let is_in_part = |index: u32| {
            part.is_none_or(|part| (part.offset() / 32..(part.offset() + part.bits()).div_ceil(32)).contains(&index))
        };
        for (index, &id) in storage.cells.iter().enumerate().filter(|&(index, _)| is_in_part(index as u32)) {
            self.b.write(self.slot(id), whole.value.raw(index));
            let poison = whole.poison.map_or(Word::ZERO, |poison| poison.raw(index));
            if poison != Word::ZERO && self.cells[id.0].shadow.is_none() {
                self.add_shadow(id);
            }
            let cell = &mut self.cells[id.0];
            cell.is_touched = true;
            if let Some(shadow) = cell.shadow {
                self.b.write(shadow, poison);
            }
        }
    }

    fn add_shadow(&mut self, id: CellId) {
        let cell = &mut self.cells[id.0];
        cell.shadow = Some(self.b.register(cell.slot.uniformity()));
        if cell.is_touched {
            self.cleared_on_entry.extend(cell.shadow);
            if self.is_in_loop {
                self.shadowed_early.insert(id);
            }
        }
    }
}
