//! The register files, and their undefined bits.

use wavecheck_isa::WaveSize;

use super::bank::Bank;
use crate::machine::lanes::{LANES, LaneMask, Lanes, Side, SideWords, all_if, side_words};
use crate::machine::launch::RegisterValue;
use crate::machine::simd::Host;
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
    has_high_side: bool,
    pub tracked: bool,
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
        (self.active, self.has_high_side) = (start.exec(), start.wave_size == WaveSize::Wave64);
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

    /// The undefined bits of the dirty lanes. Those of the others mean nothing.
    #[inline(always)]
    pub fn shadow(&self, slot: Slot) -> &Lanes {
        &self.shadows[slot]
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

    /// Those of the wave's lanes that pass a test.
    #[inline(always)]
    pub fn lanes_where(&self, host: impl Host, test: impl Fn(usize) -> bool) -> LaneMask {
        let low = host.sign_bits(&side_words(|lane| all_if(test(lane))));
        if !self.has_high_side {
            return LaneMask(low.into());
        }
        LaneMask::from_halves(low, host.sign_bits(&side_words(|lane| all_if(test(Side::High.lane(lane))))))
    }

    /// The entry of the table that each of the wave's lanes names.
    #[inline(always)]
    pub fn looked_up(&self, host: impl Host, table: &Lanes, indices: Slot) -> Lanes {
        let mut entries = Lanes::ZERO;
        *entries.side_mut(Side::Low) = host.look_up(table, self.vector(indices).side(Side::Low));
        if self.has_high_side {
            *entries.side_mut(Side::High) = host.look_up(table, self.vector(indices).side(Side::High));
        }
        entries
    }

    /// Writes the values of an operation's results. No lane's may depend on another lane of what is written.
    #[inline(always)]
    pub fn put_sides<const N: usize>(
        &mut self,
        host: impl Host,
        op: &Op,
        compute: impl Fn(&Self, Side) -> [SideWords; N],
    ) {
        self.put_side(host, op, Side::Low, &compute(self, Side::Low));
        if self.has_high_side {
            self.put_side(host, op, Side::High, &compute(self, Side::High));
        }
    }

    #[inline(always)]
    fn put_side(&mut self, host: impl Host, op: &Op, side: Side, results: &[SideWords]) {
        for (&slot, values) in op.dst.iter().zip(results) {
            let (target, active) = (self.vectors[slot].side_mut(side), self.active.side(side));
            if op.merge && active != u32::MAX {
                host.merge(target, values, active);
            } else {
                *target = *values;
            }
        }
    }

    /// Likewise for one result.
    #[inline(always)]
    pub fn put_each(&mut self, host: impl Host, op: &Op, value: impl Fn(&Self, usize) -> u32) {
        self.put_sides(
            host,
            op,
            #[inline(always)]
            |file, side| {
                [side_words(
                    #[inline(always)]
                    |lane| value(file, side.lane(lane)),
                )]
            },
        );
    }

    /// Writes the values of one of an operation's results.
    #[inline(always)]
    pub fn put(&mut self, host: impl Host, op: &Op, result: usize, values: &Lanes) {
        self.put_sides(
            host,
            &Op { dst: [op.dst[result]; 2], ..*op },
            #[inline(always)]
            |_, side| [*values.side(side)],
        );
    }

    #[inline(always)]
    pub fn put_defined(&mut self, op: &Op, result: usize) {
        let dirty = &mut self.dirty[op.dst[result]];
        *dirty = if op.merge { *dirty & !self.active } else { LaneMask::NONE };
    }

    #[inline(always)]
    pub fn put_undefined(&mut self, host: impl Host, op: &Op, result: usize, undefined: &Lanes) {
        let (slot, dirty) = (op.dst[result], self.lanes_where(host, |lane| undefined.0[lane] != 0));
        if op.merge {
            for side in Side::BOTH {
                host.merge(self.shadows[slot].side_mut(side), undefined.side(side), self.active.side(side));
            }
            self.dirty[slot] = (self.dirty[slot] & !self.active) | (dirty & self.active);
        } else {
            (self.shadows[slot], self.dirty[slot]) = (*undefined, dirty);
        }
    }

    /// Writes a result whose undefined bits are only worked out if `tainted`.
    #[inline(always)]
    pub fn put_tracked(
        &mut self,
        host: impl Host,
        op: &Op,
        values: &Lanes,
        tainted: bool,
        undefined: impl FnOnce(&Self) -> Lanes,
    ) {
        if tainted {
            let undefined = undefined(self);
            self.put_undefined(host, op, 0, &undefined);
        } else if self.tracked {
            self.put_defined(op, 0);
        }
        self.put(host, op, 0, values);
    }

    #[inline(always)]
    pub fn put_loaded(&mut self, host: impl Host, op: &Op, values: &Lanes, undefined: Option<&Lanes>) {
        match undefined {
            _ if !self.tracked => {}
            Some(undefined) => self.put_undefined_out_of_line(host, op, undefined),
            None => self.put_defined(op, 0),
        }
        self.put(host, op, 0, values);
    }

    #[inline(always)]
    pub fn put_undefined_out_of_line(&mut self, host: impl Host, op: &Op, undefined: &Lanes) {
        host.call(
            #[inline(always)]
            |file: &mut Self, op| file.put_undefined(host, op, 0, undefined),
            self,
            op,
        );
    }

    /// Copies one of an operation's sources to the result in the same position.
    #[inline(always)]
    pub fn copy(&mut self, host: impl Host, op: &Op, position: usize) {
        let source = op.src[position];
        if self.tracked && !self.tainted(source).is_empty() {
            self.put_undefined(host, op, position, &self.undefined(source));
        } else if self.tracked {
            self.put_defined(op, position);
        }
        self.put(host, op, position, &{ *self.vector(source) });
    }

    #[inline(always)]
    pub fn put_junk(&mut self, host: impl Host, op: &Op, start: &Start<'_>, position: usize) {
        let [source, kept, ..] = op.src;
        if op.dst[0].is_scalar() {
            let (source, kept) = (self.scalar(source), self.scalar(kept).value);
            let value = IntOp::BitSelect.eval([kept, source.value, start.junk[0][position % LANES]]);
            return self.put_scalar(op.dst[0], value, (source.undefined | !kept) & all_if(self.tracked));
        }
        let (own, kept, junk) = (self.lanes(source), self.lanes(kept)[0], junk(start, position));
        let values = Lanes::from_fn(|lane| IntOp::BitSelect.eval([kept, own[lane], junk.0[lane]]));
        self.put_tracked(
            host,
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

#[inline(always)]
fn junk(start: &Start<'_>, rotation: usize) -> Lanes {
    let window = &start.junk.as_flattened()[rotation % LANES..][..LANES];
    Lanes::from_fn(|lane| window[lane])
}
