//! Running the operations that move data between lanes and masks.

use super::{File, Run, sign_bits};
use crate::lanes::{LANES, LaneMask, Lanes, all_if};
use crate::micro::Op;
use crate::primitive::{IntFunction, IntOp, Shuffle};

impl Run<'_> {
    #[inline(always)]
    pub(super) fn splat(&mut self, op: &Op) {
        let scalar = self.file.scalar(op.src[0]);
        self.file.put_tracked(op, &Lanes::splat(scalar.value), self.file.tracked && scalar.undefined != 0, |_| {
            Lanes::splat(scalar.undefined)
        });
    }

    #[inline(always)]
    pub(super) fn mask_to_lanes(&mut self, op: &Op) {
        let (mask, undefined) = self.file.mask(op, 0);
        self.file.put_tracked(
            op,
            &bits(mask),
            self.file.tracked && !undefined.is_empty(),
            #[inline(always)]
            |_| bits(undefined),
        );
    }

    #[inline(always)]
    pub(super) fn select_by_source(&mut self, id: u32, op: &Op) {
        match self.file.fed_lanes[id as usize] {
            (active, fed) if active == self.file.active => self.select(op, (fed, LaneMask::NONE)),
            _ => self.select_by_new_source(id, op),
        }
    }

    #[inline(never)]
    fn select_by_new_source(&mut self, id: u32, op: &Op) {
        let fed = self.fed_lanes(id);
        // Nothing out of line is compiled with AVX2.
        self.file.avx2 = None;
        self.select(op, (fed, LaneMask::NONE));
    }

    /// Picks the third or the fourth operand, by a mask and its undefined bits.
    #[inline(always)]
    pub(super) fn select(&mut self, op: &Op, (mask, undefined): (LaneMask, LaneMask)) {
        let (file, [_, _, b, c, ..]) = (&mut self.file, op.src);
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
        let values = match file.avx2 {
            Some(avx2) => avx2.select(mask, file.vector(b), file.vector(c)),
            None => {
                let mut values = *file.vector(c);
                values.merge(file.vector(b), &mask.expand());
                values
            }
        };
        file.put(op, 0, &values);
    }

    #[inline(always)]
    pub(super) fn ballot(&mut self, op: &Op, counted: LaneMask) {
        let (file, slot) = (&mut self.file, op.src[0]);
        let tainted = file.tracked && !(file.dirty(slot) & counted).is_empty();
        let undefined = if tainted { low_bits(&file.undefined(slot)) } else { LaneMask::NONE };
        file.put_mask(op, low_bits(file.vector(slot)) & counted, undefined & counted);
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
    pub(super) fn shuffle(&mut self, id: u32, op: &Op) {
        let shuffle = &self.program.tables.shuffles[id as usize];
        match (self.file.avx2, &shuffle.permutation) {
            (Some(avx2), Some(permutation)) => self.file.rearrange(
                op,
                #[inline(always)]
                |lanes| avx2.permute(lanes, permutation),
            ),
            _ => self.shuffle_lane_by_lane(shuffle, op),
        }
    }

    #[inline(never)]
    fn shuffle_lane_by_lane(&mut self, shuffle: &Shuffle, op: &Op) {
        self.file.rearrange(op, |lanes| shuffle.of_values(lanes));
    }

    #[inline(always)]
    pub(super) fn shuffle_mask(&mut self, id: u32, op: &Op) {
        let fed = self.fed_lanes(id);
        self.file.put_mask(op, fed, LaneMask::NONE);
    }

    /// The lanes whose source in a shuffle is active.
    #[inline(always)]
    fn fed_lanes(&mut self, id: u32) -> LaneMask {
        let (active, last) = (self.file.active, &mut self.file.fed_lanes[id as usize]);
        if last.0 != active {
            *last = (active, self.program.tables.shuffles[id as usize].of_mask(active));
        }
        last.1
    }

    #[inline(never)]
    pub(super) fn gather(&mut self, op: &Op) {
        let [data, index, ..] = op.src;
        let fetch = |file: &File, lane| file.lane(data, file.lanes(index)[lane] as usize % LANES);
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

impl File {
    #[inline(always)]
    fn rearrange(&mut self, op: &Op, moved: impl Fn(&Lanes) -> Lanes) {
        // A lane whose source is inactive never uses what it reads.
        let tainted = self.tracked && !self.tainted(op.src[0]).is_empty();
        self.put_tracked(
            op,
            &moved(self.vector(op.src[0])),
            tainted,
            #[inline(always)]
            |file| moved(&file.undefined(op.src[0])),
        );
    }
}

#[inline(always)]
fn bits(mask: LaneMask) -> Lanes {
    let signs = mask.spread().signs();
    Lanes::from_fn(|lane| signs.0[lane] >> 31)
}

#[inline(always)]
fn low_bits(words: &Lanes) -> LaneMask {
    sign_bits(&Lanes::from_fn(|lane| words.0[lane] << 31))
}
