//! Running the operations that move data between lanes and masks.

use super::registers::RegisterFile;
use super::run::Run;
use crate::machine::lanes::{LANES, LaneMask, Lanes, all_if};
use crate::machine::simd::Host;
use crate::micro::Op;
use crate::primitive::{IntFunction, IntOp};

impl Run<'_> {
    #[inline(always)]
    pub(super) fn splat(&mut self, host: impl Host, op: &Op) {
        let scalar = self.file.scalar(op.src[0]);
        self.file.put_tracked(
            host,
            op,
            &Lanes::splat(scalar.value),
            self.file.tracked && scalar.undefined != 0,
            |_| Lanes::splat(scalar.undefined),
        );
    }

    #[inline(always)]
    pub(super) fn mask_to_lanes(&mut self, host: impl Host, op: &Op) {
        let (mask, undefined) = self.file.mask(op, 0);
        self.file.put_tracked(
            host,
            op,
            &bits(mask),
            self.file.tracked && !undefined.is_empty(),
            #[inline(always)]
            |_| bits(undefined),
        );
    }

    #[inline(always)]
    pub(super) fn select_by_source(&mut self, host: impl Host, id: u32, op: &Op) {
        let fed = self.fed_lanes(id);
        self.select(host, op, (fed, LaneMask::NONE));
    }

    /// Picks the third or the fourth operand, by a mask and its undefined bits.
    #[inline(always)]
    pub(super) fn select(&mut self, host: impl Host, op: &Op, (mask, undefined): (LaneMask, LaneMask)) {
        let (file, [_, _, b, c, ..]) = (&mut self.file, op.src);
        if file.tracked {
            if !((undefined | file.dirty(b) | file.dirty(c)) & file.active).is_empty() {
                return host.call(
                    #[inline(always)]
                    move |file: &mut RegisterFile, op| file.tainted_select(host, op, (mask, undefined)),
                    file,
                    op,
                );
            }
            file.put_defined(op, 0);
        }
        file.put_selected(host, op, mask);
    }

    #[inline(always)]
    pub(super) fn ballot(&mut self, host: impl Host, op: &Op, counted: LaneMask) {
        let (file, slot) = (&mut self.file, op.src[0]);
        let tainted = file.tracked && !(file.dirty(slot) & counted).is_empty();
        let undefined = if tainted { file.low_bits(host, &file.undefined(slot)) } else { LaneMask::NONE };
        file.put_mask(op, file.low_bits(host, file.vector(slot)) & counted, undefined & counted);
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
    pub(super) fn shuffle(&mut self, host: impl Host, id: u32, op: &Op) {
        self.shuffle_over(host, id, op, None);
    }

    #[inline(always)]
    pub(super) fn shuffle_or(&mut self, host: impl Host, id: u32, op: &Op) {
        let fed = self.fed_lanes(id);
        self.shuffle_over(host, id, op, Some(fed));
    }

    /// With `fed`, the lanes outside it take the second operand.
    #[inline(always)]
    fn shuffle_over(&mut self, host: impl Host, id: u32, op: &Op, fed: Option<LaneMask>) {
        let permutation = &self.program.tables.shuffles[id as usize].permutation;
        self.file.rearrange(
            host,
            op,
            fed,
            #[inline(always)]
            |lanes| {
                Lanes::from_sides(
                    #[inline(always)]
                    |side| host.permute(lanes, permutation, side),
                )
            },
        );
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

    #[inline(always)]
    pub(super) fn gather(&mut self, host: impl Host, op: &Op) {
        let (file, [data, index, ..]) = (&mut self.file, op.src);
        let tainted = file.tracked && !(file.dirty(data) | file.dirty(index)).is_empty();
        let values = file.looked_up(host, file.vector(data), index);
        file.put_tracked(
            host,
            op,
            &values,
            tainted,
            #[inline(always)]
            |file| {
                let (fetched, aimless) =
                    (file.looked_up(host, &file.undefined(data), index), file.dirty(index).expand());
                Lanes::from_fn(|lane| fetched.0[lane] | aimless.0[lane])
            },
        );
    }

    #[inline(always)]
    pub(super) fn scatter(&mut self, host: impl Host, op: &Op) {
        let (file, [data, index, ..]) = (&mut self.file, op.src);
        let (mut values, mut undefined) = (Lanes::ZERO, Lanes::ZERO);
        for lane in file.active.iter() {
            let (sent, to) = (file.lane(data, lane), file.lanes(index)[lane] as usize % LANES);
            (values.0[to], undefined.0[to]) = (sent.value, sent.undefined);
        }
        if !file.tainted(index).is_empty() {
            undefined = Lanes::splat(u32::MAX);
        }
        file.put_tracked(host, op, &values, file.tracked, |_| undefined);
    }
}

impl RegisterFile {
    #[inline(always)]
    fn tainted_select(&mut self, host: impl Host, op: &Op, (mask, undefined): (LaneMask, LaneMask)) {
        let [_, _, b, c, ..] = op.src;
        let (a, ua, ub, uc) = (mask.expand(), undefined.expand(), self.undefined(b), self.undefined(c));
        let (b, c) = (self.lanes(b), self.lanes(c));
        let undefined = Lanes::from_fn(
            #[inline(always)]
            |lane| IntOp::Select.undefined([a.0[lane], b[lane], c[lane]], [ua.0[lane], ub.0[lane], uc.0[lane]]),
        );
        self.put_undefined(host, op, 0, &undefined);
        self.put_selected(host, op, mask);
    }

    #[inline(always)]
    fn put_selected(&mut self, host: impl Host, op: &Op, mask: LaneMask) {
        let [_, _, b, c, ..] = op.src;
        self.put_sides(
            host,
            op,
            #[inline(always)]
            |file, side| [host.select(mask.side(side), file.vector(b).side(side), file.vector(c).side(side))],
        );
    }

    #[inline(always)]
    fn rearrange(&mut self, host: impl Host, op: &Op, fed: Option<LaneMask>, moved: impl Fn(&Lanes) -> Lanes) {
        let [source, unfed, ..] = op.src;
        // A lane whose source is inactive never uses what it reads.
        if self.tracked && !(self.tainted(source) | self.tainted(unfed)).is_empty() {
            let undefined = moved(&self.undefined(source));
            self.put_undefined(
                host,
                op,
                0,
                &select(host, fed.unwrap_or(LaneMask::ALL), &undefined, &self.undefined(unfed)),
            );
        } else if self.tracked {
            self.put_defined(op, 0);
        }
        let values = moved(self.vector(source));
        match fed {
            Some(fed) => self.put(host, op, 0, &select(host, fed, &values, self.vector(unfed))),
            None => self.put(host, op, 0, &values),
        }
    }

    #[inline(always)]
    fn low_bits(&self, host: impl Host, words: &Lanes) -> LaneMask {
        self.lanes_where(host, |lane| words.0[lane] & 1 != 0)
    }
}

#[inline(always)]
fn select(host: impl Host, mask: LaneMask, set: &Lanes, clear: &Lanes) -> Lanes {
    Lanes::from_sides(
        #[inline(always)]
        |side| host.select(mask.side(side), set.side(side), clear.side(side)),
    )
}

#[inline(always)]
fn bits(mask: LaneMask) -> Lanes {
    let expanded = mask.expand();
    Lanes::from_fn(|lane| expanded.0[lane] & 1)
}
