//! Running the operations that move data between lanes and masks.

use super::registers::RegisterFile;
use super::run::Run;
use crate::machine::lanes::{LANES, LaneMask, Lanes, all_if};
use crate::machine::simd::{Avx2, sign_bits};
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
        let fed = self.fed_lanes(id);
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
        file.put(op, 0, &select(file.avx2, mask, file.vector(b), file.vector(c)));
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
        self.shuffle_over(id, op, None);
    }

    #[inline(always)]
    pub(super) fn shuffle_or(&mut self, id: u32, op: &Op) {
        let fed = self.fed_lanes(id);
        self.shuffle_over(id, op, Some(fed));
    }

    /// With `fed`, the lanes outside it take the second operand.
    #[inline(always)]
    fn shuffle_over(&mut self, id: u32, op: &Op, fed: Option<LaneMask>) {
        let shuffle = &self.program.tables.shuffles[id as usize];
        match (self.file.avx2, &shuffle.permutation) {
            (Some(avx2), Some(permutation)) => self.file.rearrange(
                op,
                fed,
                #[inline(always)]
                |lanes| avx2.permute(lanes, permutation),
            ),
            _ => self.shuffle_lane_by_lane(shuffle, op, fed),
        }
    }

    #[inline(never)]
    fn shuffle_lane_by_lane(&mut self, shuffle: &Shuffle, op: &Op, fed: Option<LaneMask>) {
        // Nothing out of line is compiled with AVX2.
        self.file.avx2 = None;
        self.file.rearrange(op, fed, |lanes| shuffle.of_values(lanes));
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
        let fetch = |file: &RegisterFile, lane| file.lane(data, file.lanes(index)[lane] as usize % LANES);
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

impl RegisterFile {
    #[inline(always)]
    fn rearrange(&mut self, op: &Op, fed: Option<LaneMask>, moved: impl Fn(&Lanes) -> Lanes) {
        let (avx2, [source, unfed, ..]) = (self.avx2, op.src);
        // A lane whose source is inactive never uses what it reads.
        if self.tracked && !(self.tainted(source) | self.tainted(unfed)).is_empty() {
            let undefined = moved(&self.undefined(source));
            self.put_undefined(op, 0, &select(avx2, fed.unwrap_or(LaneMask::ALL), &undefined, &self.undefined(unfed)));
        } else if self.tracked {
            self.put_defined(op, 0);
        }
        let values = moved(self.vector(source));
        match fed {
            Some(fed) => self.put(op, 0, &select(avx2, fed, &values, self.vector(unfed))),
            None => self.put(op, 0, &values),
        }
    }
}

#[inline(always)]
fn select(avx2: Option<Avx2>, mask: LaneMask, set: &Lanes, clear: &Lanes) -> Lanes {
    match avx2 {
        Some(avx2) => avx2.select(mask, set, clear),
        None => {
            let mut values = *clear;
            values.merge(set, &mask.expand());
            values
        }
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
