//! One page of memory: 64 dwords, their undefined bits, and who wrote them.

use crate::machine::lanes::{LANES, LaneMask, Lanes, Side, all_if, side_words};
use crate::machine::simd::Host;

#[derive(Clone, Debug)]
pub(crate) struct Page {
    pub address: u64,
    /// How many fences had passed when it was last written.
    fences: u32,
    /// While this is false, the undefined bits are known to be zeros and are left alone.
    may_be_undefined: bool,
    planes: Box<Planes>,
}

#[derive(Clone, Debug)]
struct Planes {
    values: Lanes,
    undefined: Lanes,
    written: Lanes,
    /// For each byte, the lane that wrote it since the last fence plus one, or [`SEVERAL_LANES`].
    writers: Lanes,
}

const SEVERAL_LANES: u32 = 0xffff_ffff;
const EACH_BYTE: u32 = 0x0101_0101;
/// What each lane puts in `writers`, for each [`Sharing`]. Twice over, so that a window of it is a rotation.
static WRITER_TAGS: [[[u32; LANES]; 2]; 2] = [[Lanes::ZERO.0; 2], [Lanes::counting(EACH_BYTE, EACH_BYTE).0; 2]];

/// What comes of two lanes storing different values to one byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sharing {
    /// The last wins.
    Atomic,
    /// It becomes undefined.
    Racy,
}

/// One lane's store to part of a dword.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    pub value: u32,
    pub undefined: u32,
    /// Whole bytes.
    pub mask: u32,
    pub lane: usize,
}

/// Whole dwords that neighbouring lanes store to a page.
#[derive(Clone, Copy)]
pub(crate) struct Streak<'a> {
    pub values: &'a Lanes,
    pub undefined: Option<&'a Lanes>,
    pub dwords: LaneMask,
    /// The one that is at the start of the page.
    pub first_lane: usize,
}

impl Page {
    #[inline(always)]
    pub fn new(address: u64, values: Lanes, is_undefined: bool) -> Self {
        let undefined = Lanes::splat(all_if(is_undefined));
        let planes = Box::new(Planes { values, undefined, written: Lanes::ZERO, writers: Lanes::ZERO });
        Self { address, fences: 0, may_be_undefined: is_undefined, planes }
    }

    #[inline(always)]
    pub fn values(&self) -> &Lanes {
        &self.planes.values
    }

    /// `None` if there are surely no such bits.
    #[inline(always)]
    pub fn undefined(&self) -> Option<&Lanes> {
        self.may_be_undefined.then_some(&self.planes.undefined)
    }

    /// The bits that have been stored to.
    pub fn written(&self) -> &Lanes {
        &self.planes.written
    }

    /// Forgets the writers if a fence has passed since.
    #[inline(always)]
    pub fn catch_up(&mut self, fences: u32) {
        if self.fences != fences {
            (self.planes.writers, self.fences) = (Lanes::ZERO, fences);
        }
    }

    /// Changes all that it holds.
    pub fn spoil(&mut self, becomes_undefined: bool) {
        self.planes.values = Lanes::from_fn(|index| self.planes.values.0[index].wrapping_add(0x5bd1_e995));
        (self.planes.undefined, self.may_be_undefined) = (Lanes::splat(all_if(becomes_undefined)), becomes_undefined);
    }

    pub fn store(&mut self, index: usize, Stored { value, undefined, mask, lane }: Stored, sharing: Sharing) {
        let (planes, tag) = (&mut *self.planes, WRITER_TAGS[sharing as usize][0][lane]);
        let (old, writers) = (planes.values.0[index], planes.writers.0[index]);
        let shared = nonzero_bytes(writers) & nonzero_bytes(writers ^ tag) & mask & all_if(sharing == Sharing::Racy);
        let kept = planes.undefined.0[index] & (!mask | shared);
        planes.undefined.0[index] = kept | (undefined & mask) | (shared & nonzero_bytes(old ^ value));
        planes.values.0[index] = old ^ ((old ^ value) & mask);
        planes.writers.0[index] = (writers & !mask) | (tag & mask) | (SEVERAL_LANES & shared);
        planes.written.0[index] |= mask;
        self.may_be_undefined |= planes.undefined.0[index] != 0;
    }

    /// [`Self::store`] for a whole dword that is defined, with nothing to work out unless another lane wrote there.
    #[inline(always)]
    pub fn store_dword(&mut self, index: usize, value: u32, lane: usize, sharing: Sharing) {
        let (planes, tag) = (&mut *self.planes, WRITER_TAGS[sharing as usize][0][lane]);
        if planes.writers.0[index] != tag {
            if planes.writers.0[index] != 0 {
                return self.store(index, Stored { value, undefined: 0, mask: u32::MAX, lane }, sharing);
            }
            planes.writers.0[index] = tag;
        }
        (planes.values.0[index], planes.written.0[index]) = (value, u32::MAX);
        if self.may_be_undefined {
            planes.undefined.0[index] = 0;
        }
    }

    #[inline(always)]
    pub fn store_streak(&mut self, host: impl Host, streak: Streak<'_>, sharing: Sharing) {
        let all_tags = &WRITER_TAGS[sharing as usize].as_flattened()[streak.first_lane % LANES..][..LANES];
        self.may_be_undefined |= streak.undefined.is_some();
        for side in Side::BOTH {
            let (planes, dwords) = (&mut *self.planes, streak.dwords.side(side));
            if dwords == 0 {
                continue;
            }
            let (writers, tags) = (planes.writers.side(side), side_words(|index| all_tags[side.lane(index)]));
            let others = side_words(|index| all_if((writers[index] != 0) & (writers[index] != tags[index])));
            if sharing == Sharing::Racy && host.sign_bits(&others) & dwords != 0 {
                self.store_contested(streak, side);
                continue;
            }
            host.merge(planes.values.side_mut(side), streak.values.side(side), dwords);
            host.merge(planes.writers.side_mut(side), &tags, dwords);
            host.merge(planes.written.side_mut(side), &[u32::MAX; _], dwords);
            if self.may_be_undefined {
                host.merge(
                    planes.undefined.side_mut(side),
                    streak.undefined.unwrap_or(&Lanes::ZERO).side(side),
                    dwords,
                );
            }
        }
    }

    #[inline(never)]
    fn store_contested(&mut self, streak: Streak<'_>, side: Side) {
        for index in LaneMask(streak.dwords.side(side).into()).iter().map(|index| side.lane(index)) {
            let (value, undefined) = (streak.values.0[index], streak.undefined.map_or(0, |bits| bits.0[index]));
            let lane = (streak.first_lane + index) % LANES;
            self.store(index, Stored { value, undefined, mask: u32::MAX, lane }, Sharing::Racy);
        }
    }
}

/// All ones in each byte that is not zero.
#[inline(always)]
fn nonzero_bytes(word: u32) -> u32 {
    let tops = ((word & 0x7f7f_7f7f).wrapping_add(0x7f7f_7f7f) | word) & 0x8080_8080;
    tops | tops.wrapping_sub(tops >> 7)
}
