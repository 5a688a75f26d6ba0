//! The register files, and their undefined bits.

use super::bank::Bank;
use crate::machine::lanes::{LANES, LaneMask, Lanes, Spread, all_if};
use crate::machine::launch::RegisterValue;
use crate::machine::simd::{Avx2, lanes_where};
use crate::machine::start::{Preset, Start};
use crate::micro::{Executable, Op, Purpose, Slot};
use crate::primitive::{IntFunction, IntOp};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Scalar {
    pub value: u32,
    pub undefined: u32,
}

#[derive(Debug, Default)]
pub(crate) struct RegisterFile {
    vectors: Bank<Lanes>,
    /// The lanes of each vector that have undefined bits. Most have none, and then tracking costs one test.
    dirty: Bank<LaneMask>,
    /// The undefined bits of each vector. Only its dirty lanes are kept up to date.
    shadows: Bank<Lanes>,
    scalars: Bank<Scalar>,
    pub active: LaneMask,
    inactive: Spread,
    pub tracked: bool,
    pub avx2: Option<Avx2>,
    /// For each shuffle, the active lanes when it last ran, and those whose source was among them.
    pub fed_lanes: Vec<(LaneMask, LaneMask)>,
}

impl RegisterFile {
    #[inline(always)]
    pub fn reset(&mut self, program: &Executable, start: &Start<'_>) {
        let (tracked, tables) = (self.tracked, &program.tables);
        let [vectors, scalars] = &tables.purposes;
        self.fed_lanes.clear();
        self.fed_lanes.resize(tables.shuffles.len(), Default::default());
        let count = vectors.len();
        let (values, dirty, shadows) = (self.vectors.first(count), self.dirty.first(count), self.shadows.first(count));
        for (index, &purpose) in vectors.iter().enumerate() {
            // A temporary is cleared too, or its inactive lanes would carry over from an earlier run.
            values[index] = if purpose == Purpose::Register { junk(start, index) } else { Lanes::ZERO };
            dirty[index] = LaneMask::NONE;
            if tracked && purpose == Purpose::Register {
                (dirty[index], shadows[index]) = (LaneMask::ALL, Lanes::splat(u32::MAX));
            }
        }
        for (index, scalar) in self.scalars.first(scalars.len()).iter_mut().enumerate() {
            *scalar = Scalar { value: start.junk[0][index % LANES], undefined: if tracked { u32::MAX } else { 0 } };
        }
        for &(slot, value) in &tables.constants {
            self.define(slot, |_| value);
        }
        for (slot, lanes) in &tables.lane_constants {
            self.define(*slot, |lane| lanes.0[lane]);
        }
        for entry in &program.entries {
            match (entry.unit.and_then(|unit| start.launch.registers.get(&unit)), entry.preset) {
                (_, Some(preset @ Preset::Exec { .. })) | (None, Some(preset)) => {
                    let values = start.preset(preset);
                    self.define(entry.slot, |lane| values.0[lane])
                }
                (Some(RegisterValue::Uniform(value)), _) => self.define(entry.slot, |_| *value),
                (Some(RegisterValue::Lanes(values)), _) => self.define(entry.slot, |lane| values[lane]),
                (None, None) => {}
            }
        }
        self.activate(start.exec());
    }

    #[inline(always)]
    fn define(&mut self, slot: Slot, value: impl Fn(usize) -> u32) {
        if slot.is_scalar() {
            self.put_scalar(slot, value(0), 0);
        } else {
            (self.vectors[slot], self.dirty[slot]) = (Lanes::from_fn(value), LaneMask::NONE);
        }
    }

    #[inline(always)]
    pub fn activate(&mut self, lanes: LaneMask) {
        (self.active, self.inactive) = (lanes, (!lanes).spread());
    }

    #[inline(always)]
    pub fn scalar(&self, slot: Slot) -> Scalar {
        self.scalars[slot]
    }

    #[inline(always)]
    pub fn put_scalar(&mut self, slot: Slot, value: u32, undefined: u32) {
        self.scalars[slot] = Scalar { value, undefined };
    }

    /// The mask in two scalar operands, and its undefined bits.
    #[inline(always)]
    pub fn mask(&self, op: &Op, first: usize) -> (LaneMask, LaneMask) {
        let (low, high) = (self.scalar(op.src[first]), self.scalar(op.src[first + 1]));
        (LaneMask::from_halves(low.value, high.value), LaneMask::from_halves(low.undefined, high.undefined))
    }

    #[inline(always)]
    pub fn put_mask(&mut self, op: &Op, mask: LaneMask, undefined: LaneMask) {
        for half in 0..2 {
            self.put_scalar(op.dst[half], mask.halves()[half], undefined.halves()[half]);
        }
    }

    #[inline(always)]
    pub fn lanes(&self, slot: Slot) -> &[u32; LANES] {
        &self.vectors[slot].0
    }

    #[inline(always)]
    pub fn vector(&self, slot: Slot) -> &Lanes {
        &self.vectors[slot]
    }

    /// The lanes that have undefined bits, active or not.
    #[inline(always)]
    pub fn dirty(&self, slot: Slot) -> LaneMask {
        self.dirty[slot]
    }

    /// The active lanes that have undefined bits.
    #[inline(always)]
    pub fn tainted(&self, slot: Slot) -> LaneMask {
        self.dirty(slot) & self.active
    }

    #[inline(always)]
    pub fn undefined(&self, slot: Slot) -> Lanes {
        let dirty = self.dirty(slot);
        if dirty.is_empty() {
            return Lanes::ZERO;
        }
        let (shadow, dirty) = (&self.shadows[slot], dirty.expand());
        Lanes::from_fn(|lane| shadow.0[lane] & dirty.0[lane])
    }

    /// One lane of a slot of either file.
    #[inline(always)]
    pub fn lane(&self, slot: Slot, lane: usize) -> Scalar {
        if slot.is_scalar() {
            return self.scalar(slot);
        }
        let undefined = if self.dirty(slot).contains(lane) { self.shadows[slot].0[lane] } else { 0 };
        Scalar { value: self.lanes(slot)[lane], undefined }
    }

    /// Writes the values of one of an operation's results.
    #[inline(always)]
    pub fn put(&mut self, op: &Op, result: usize, values: &Lanes) {
        let target = &mut self.vectors[op.dst[result]];
        if op.merge && self.active != LaneMask::ALL {
            merge(self.avx2, target, values, &self.inactive);
        } else {
            *target = *values;
        }
    }

    #[inline(always)]
    pub fn put_defined(&mut self, op: &Op, result: usize) {
        let dirty = &mut self.dirty[op.dst[result]];
        *dirty = if op.merge { *dirty & !self.active } else { LaneMask::NONE };
    }

    #[inline(always)]
    pub fn put_undefined(&mut self, op: &Op, result: usize, undefined: &Lanes) {
        let (slot, dirty) = (op.dst[result], lanes_where(|lane| undefined.0[lane] != 0));
        if op.merge {
            merge(self.avx2, &mut self.shadows[slot], undefined, &self.inactive);
            self.dirty[slot] = (self.dirty[slot] & !self.active) | (dirty & self.active);
        } else {
            (self.shadows[slot], self.dirty[slot]) = (*undefined, dirty);
        }
    }

    /// Writes a result whose undefined bits are only worked out if `tainted`.
    #[inline(always)]
    pub fn put_tracked(&mut self, op: &Op, values: &Lanes, tainted: bool, undefined: impl FnOnce(&Self) -> Lanes) {
        if tainted {
            let undefined = undefined(self);
            self.put_undefined(op, 0, &undefined);
        } else if self.tracked {
            self.put_defined(op, 0);
        }
        self.put(op, 0, values);
    }

    /// Copies one of an operation's sources to the result in the same position.
    #[inline(always)]
    pub fn copy(&mut self, op: &Op, position: usize) {
        let source = op.src[position];
        if self.tracked && !self.tainted(source).is_empty() {
            self.put_undefined(op, position, &self.undefined(source));
        } else if self.tracked {
            self.put_defined(op, position);
        }
        self.put(op, position, &{ *self.vector(source) });
    }

    #[inline(always)]
    pub fn put_junk(&mut self, op: &Op, start: &Start<'_>, position: usize) {
        let [source, kept, ..] = op.src;
        if op.dst[0].is_scalar() {
            let (source, kept) = (self.scalar(source), self.scalar(kept).value);
            let value = IntOp::BitSelect.eval([kept, source.value, start.junk[0][position % LANES]]);
            return self.put_scalar(op.dst[0], value, (source.undefined | !kept) & all_if(self.tracked));
        }
        let (own, kept, junk) = (self.lanes(source), self.lanes(kept)[0], junk(start, position));
        let values = Lanes::from_fn(|lane| IntOp::BitSelect.eval([kept, own[lane], junk.0[lane]]));
        self.put_tracked(
            op,
            &values,
            self.tracked,
            #[inline(always)]
            |file| {
                let undefined = file.undefined(source);
                Lanes::from_fn(|lane| undefined.0[lane] | !kept)
            },
        );
    }
}

/// Takes the new values, except in the lanes that are kept.
#[inline(always)]
fn merge(avx2: Option<Avx2>, target: &mut Lanes, new: &Lanes, kept: &Spread) {
    match avx2 {
        Some(avx2) => avx2.merge(target, new, kept),
        None => {
            let kept = kept.expand();
            target.merge(new, &Lanes::from_fn(|lane| !kept.0[lane]));
        }
    }
}

#[inline(always)]
fn junk(start: &Start<'_>, rotation: usize) -> Lanes {
    let window = &start.junk.as_flattened()[rotation % LANES..][..LANES];
    Lanes::from_fn(|lane| window[lane])
}

/// Defines a method that calls another through a copy for each host, which all steps share.
macro_rules! out_of_line {
    ($name:ident = $inlined:ident($($argument:ident: $type:ty),*) -> $result:ty) => {
        #[inline(never)]
        fn $name(&mut self, $($argument: $type),*) -> $result {
            let Some(avx2) = self.avx2 else { return self.$inlined($($argument),*) };
            let body = std::convert::identity(
                #[inline(always)]
                |file: &mut Self, ($($argument,)*): ($($type,)*)| {
                    file.avx2 = Some(avx2);
                    file.$inlined($($argument),*)
                },
            );
            avx2.call(&body, self, ($($argument,)*))
        }
    };
}
pub(super) use out_of_line;
