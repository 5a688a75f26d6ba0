//! Running the operations that move data between lanes and masks.

use super::{Avx2, Run};
use crate::lanes::{LANES, LaneMask, Lanes, all_if, lanes_where};
use crate::micro::Op;
use crate::primitive::IntOp;

impl Run<'_> {
    #[inline(always)]
    pub(super) fn splat(&mut self, op: &Op) {
        let scalar = self.file.scalar(op.src[0]);
        self.file
            .put_tracked(op, &Lanes::splat(scalar.value), scalar.undefined != 0, |_| Lanes::splat(scalar.undefined));
    }

    #[inline(always)]
    pub(super) fn mask_to_lanes(&mut self, op: &Op) {
        let (mask, undefined) = self.file.mask(op, 0);
        self.file.put_tracked(
            op,
            &bits(mask),
            !undefined.is_empty(),
            #[inline(always)]
            |_| bits(undefined),
        );
    }

    #[inline(always)]
    pub(super) fn select_by_mask(&mut self, op: &Op) {
        let file = &mut self.file;
        let ((mask, undefined), [_, _, b, c, ..]) = (file.mask(op, 0), op.src);
        let tainted = file.tracked && !((undefined & file.active) | file.tainted(b) | file.tainted(c)).is_empty();
        if tainted {
            let (a, ua, ub, uc) = (mask.expand(), undefined.expand(), file.undefined(b), file.undefined(c));
            let (b, c) = (file.lanes(b), file.lanes(c));
            let undefined = Lanes::from_fn(
                #[inline(always)]
                |lane| IntOp::Select.undefined([a.0[lane], b[lane], c[lane]], [ua.0[lane], ub.0[lane], uc.0[lane]]),
            );
            file.put_undefined(op, 0, &undefined);
        } else if file.tracked {
            file.put_defined(op, 0);
        }
        let mut values = *file.vector(c);
        values.merge(file.vector(b), &mask.expand());
        file.put(op, 0, &values);
    }

    #[inline(always)]
    pub(super) fn ballot(&mut self, op: &Op) {
        let (file, slot) = (&mut self.file, op.src[0]);
        let undefined = if file.dirty(slot).is_empty() { LaneMask::NONE } else { low_bits(&file.undefined(slot)) };
        file.put_mask(op, low_bits(file.vector(slot)), undefined);
    }

    #[inline(always)]
    pub(super) fn read_named_lane(&mut self, op: &Op) {
        let lane = self.file.scalar(op.src[1]);
        self.read_lane(op, lane.value as usize % LANES, all_if(!(lane.undefined as usize).is_multiple_of(LANES)));
    }

    #[inline(always)]
    pub(super) fn read_lane(&mut self, op: &Op, lane: usize, also_undefined: u32) {
        let read = self.file.lane(op.src[0], lane);
        self.file.put_scalar(op.dst[0], read.value, read.undefined | also_undefined);
    }

    #[inline(always)]
    pub(super) fn shuffle(&mut self, id: u32, op: &Op, avx2: Option<Avx2>) {
        let (shuffle, slot) = (&self.program.tables.shuffles[id as usize], op.src[0]);
        let values = match (avx2, &shuffle.permutation) {
            (Some(avx2), Some(permutation)) => avx2.permute(self.file.vector(slot), permutation),
            _ => shuffle.of_values(self.file.vector(slot)),
        };
        // A lane whose source is inactive never uses what it reads.
        let tainted = !self.file.tainted(slot).is_empty();
        self.file.put_tracked(
            op,
            &values,
            tainted,
            #[inline(always)]
            |file| shuffle.of_values(&file.undefined(slot)),
        );
    }

    #[inline(always)]
    pub(super) fn shuffle_mask(&mut self, id: u32, op: &Op) {
        let moved = self.program.tables.shuffles[id as usize].of_mask(self.file.mask(op, 0).0);
        self.file.put_mask(op, moved, LaneMask::NONE);
    }

    #[inline(never)]
    pub(super) fn gather(&mut self, op: &Op) {
        let [data, index, ..] = op.src;
        let fetch = |file: &super::File, lane| file.lane(data, file.lanes(index)[lane] as usize % LANES);
        let values = Lanes::from_fn(|lane| fetch(&self.file, lane).value);
        self.file.put_tracked(op, &values, self.file.tracked, |file| {
            Lanes::from_fn(|lane| fetch(file, lane).undefined | all_if(file.dirty(index).contains(lane)))
        });
    }

    #[inline(never)]
    pub(super) fn scatter(&mut self, op: &Op) {
        let (file, [data, index, ..]) = (&mut self.file, op.src);
        let (mut values, mut undefined) = (Lanes::ZERO, Lanes::ZERO);
        for lane in file.active.iter() {
            let (sent, to) = (file.lane(data, lane), file.lanes(index)[lane] as usize % LANES);
            (values.0[to], undefined.0[to]) = (sent.value, sent.undefined);
        }
        if !file.tainted(index).is_empty() {
            undefined = Lanes::splat(u32::MAX);
        }
        file.put_tracked(op, &values, file.tracked, |_| undefined);
    }
}

#[inline(always)]
fn bits(mask: LaneMask) -> Lanes {
    let words = mask.expand();
    Lanes::from_fn(|lane| words.0[lane] & 1)
}

#[inline(always)]
fn low_bits(words: &Lanes) -> LaneMask {
    lanes_where(|lane| words.0[lane] & 1 != 0)
}
