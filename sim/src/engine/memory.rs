//! Memory: pages of 64 dwords, made when first written, over contents that are a function of the address.

use rustc_hash::{FxHashMap, FxHashSet};

use super::audit::Audit;
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, Lanes, all_if};
use crate::machine::layout::{MAPPING_LOG, Place, USER_END, locate};
use crate::machine::start::Start;

/// 16 MiB of emulated memory beyond what the input sets, which takes four times that to hold.
const MOST_PAGES: usize = 1 << 16;

#[derive(Clone, Debug)]
pub(crate) struct Page {
    pub values: Lanes,
    pub undefined: Lanes,
    written: Lanes,
    /// For each byte, the lane that wrote it since the last fence plus one, or [`SEVERAL_LANES`].
    writers: Lanes,
    address: u64,
    fences: u32,
}

const SEVERAL_LANES: u32 = 0xffff_ffff;
const EACH_BYTE: u32 = 0x0101_0101;
/// What each lane puts in `writers`, if it is atomic and if not. Twice over, so that a window of it is a rotation.
static WRITER_TAGS: [[[u32; LANES]; 2]; 2] = [[Lanes::ZERO.0; 2], [Lanes::counting(EACH_BYTE, EACH_BYTE).0; 2]];

/// One lane's store to part of a dword.
#[derive(Clone, Copy)]
pub(crate) struct Stored {
    pub value: u32,
    pub undefined: u32,
    /// Whole bytes.
    pub mask: u32,
    pub lane: usize,
}

/// One dword of each of a page's planes.
#[derive(Clone, Copy)]
struct Cell {
    value: u32,
    undefined: u32,
    writers: u32,
}

impl Stored {
    /// With `racy`, a byte to which two lanes store different values becomes undefined.
    #[inline(always)]
    fn over(self, old: Cell, racy: bool) -> Cell {
        let Self { value, undefined, mask, lane } = self;
        let tag = (lane as u32).wrapping_add(1).wrapping_mul(EACH_BYTE) & all_if(racy);
        let shared = nonzero_bytes(old.writers) & nonzero_bytes(old.writers ^ tag) & mask & all_if(racy);
        Cell {
            value: old.value ^ ((old.value ^ value) & mask),
            undefined: (old.undefined & (!mask | shared))
                | (undefined & mask)
                | (shared & nonzero_bytes(old.value ^ value)),
            writers: (old.writers & !mask) | (tag & mask) | (SEVERAL_LANES & shared),
        }
    }
}

impl Page {
    #[inline(always)]
    pub fn store(&mut self, index: usize, stored: Stored, racy: bool) {
        let old =
            Cell { value: self.values.0[index], undefined: self.undefined.0[index], writers: self.writers.0[index] };
        let new = stored.over(old, racy);
        (self.values.0[index], self.undefined.0[index], self.writers.0[index]) =
            (new.value, new.undefined, new.writers);
        self.written.0[index] |= stored.mask;
    }

    /// Stores the whole dwords that `masks` picks. Lane `first_lane` is at the start of the page, and the rest follow.
    #[inline(always)]
    pub fn store_dwords(&mut self, [values, undefined, masks]: [&Lanes; 3], first_lane: usize, racy: bool) {
        let window = &WRITER_TAGS[usize::from(racy)].as_flattened()[first_lane % LANES..][..LANES];
        let tags = Lanes::from_fn(|index| window[index]);
        let contested = |index: usize| {
            masks.0[index] & all_if((self.writers.0[index] != 0) & (self.writers.0[index] != tags.0[index]))
        };
        if racy && (0..LANES).fold(0, |any, index| any | contested(index)) != 0 {
            return self.store_contested([values, undefined, masks], first_lane);
        }
        self.values.merge(values, masks);
        self.undefined.merge(undefined, masks);
        self.writers.merge(&tags, masks);
        self.written = Lanes::from_fn(|index| self.written.0[index] | masks.0[index]);
    }

    #[inline(never)]
    fn store_contested(&mut self, [values, undefined, masks]: [&Lanes; 3], first_lane: usize) {
        for index in 0..LANES {
            let lane = (first_lane + index) % LANES;
            self.store(
                index,
                Stored { value: values.0[index], undefined: undefined.0[index], mask: masks.0[index], lane },
                true,
            );
        }
    }
}

/// All ones in each byte that is not zero.
#[inline(always)]
fn nonzero_bytes(word: u32) -> u32 {
    let tops = ((word & 0x7f7f_7f7f).wrapping_add(0x7f7f_7f7f) | word) & 0x8080_8080;
    tops | tops.wrapping_sub(tops >> 7)
}

/// Memory of which each workgroup or each wave has its own, at the same addresses.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Lds,
    Scratch,
}

#[derive(Debug, Default)]
pub(crate) struct Memory {
    pages: Vec<Page>,
    positions: FxHashMap<u64, usize>,
    /// The addresses of the pages of each [`Part`].
    parts: [Vec<u64>; 2],
    /// The position of the page that was last asked for.
    recent: usize,
    fences: u32,
    /// The mappings that were read without making a page, and the last of them.
    glimpsed: (FxHashSet<u64>, u64),
    pub audit: Option<Box<Audit>>,
    /// How many atomics have changed it.
    pub updates: u64,
}

impl Memory {
    pub fn take_pages(&mut self, part: Part) -> Vec<Page> {
        let addresses = std::mem::take(&mut self.parts[part as usize]);
        let take = |address| {
            let position = self.positions.remove(&address)?;
            let page = self.pages.swap_remove(position);
            self.positions.extend(self.pages.get(position).map(|moved| (moved.address, position)));
            Some(page)
        };
        addresses.into_iter().filter_map(take).collect()
    }

    pub fn add_pages(&mut self, pages: Vec<Page>) {
        pages.into_iter().for_each(|page| self.add_page(page));
    }

    #[inline(always)]
    fn add_page(&mut self, page: Page) {
        match Place::of(page.address) {
            Place::Local(_) => self.parts[Part::Lds as usize].push(page.address),
            Place::Private { .. } => self.parts[Part::Scratch as usize].push(page.address),
            _ => {}
        }
        self.positions.insert(page.address, self.pages.len());
        self.pages.push(page);
    }

    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    pub fn fence(&mut self) {
        self.fences += 1;
        if let Some(audit) = &mut self.audit {
            audit.fence();
        }
    }

    #[inline(always)]
    fn find(&mut self, page: u64) -> Option<usize> {
        if self.pages.get(self.recent).is_none_or(|recent| recent.address != page) {
            self.recent = *self.positions.get(&page)?;
        }
        Some(self.recent)
    }

    /// The page at this address, made if need be.
    #[inline(always)]
    pub fn page(&mut self, start: &Start<'_>, address: u64) -> Result<&mut Page, Fault> {
        let position = match self.find(address) {
            Some(position) => position,
            None if self.pages.len() >= MOST_PAGES + start.pages.len() => return Err(Fault::MemoryLimit),
            None => {
                let (values, undefined) = start.page(address);
                self.add_page(Page {
                    values,
                    undefined,
                    written: Lanes::ZERO,
                    writers: Lanes::ZERO,
                    address,
                    fences: self.fences,
                });
                self.pages.len() - 1
            }
        };
        let page = &mut self.pages[position];
        if page.fences != self.fences {
            (page.writers, page.fences) = (Lanes::ZERO, self.fences);
        }
        Ok(page)
    }

    /// The aligned dword around an address, and its undefined bits.
    #[inline(always)]
    pub fn dword(&mut self, start: &Start<'_>, address: u64) -> (u32, u32) {
        let (page, index) = locate(address);
        match self.find(page) {
            Some(position) => (self.pages[position].values.0[index], self.pages[position].undefined.0[index]),
            None => start.dword(page, index),
        }
    }

    #[inline(always)]
    pub fn note_read(&mut self, address: u64) {
        if address < USER_END && (self.glimpsed.1 != address >> MAPPING_LOG || self.glimpsed.0.is_empty()) {
            self.glimpsed.1 = address >> MAPPING_LOG;
            self.glimpsed.0.insert(self.glimpsed.1);
        }
    }

    /// The mappings of global memory that were touched, some more than once.
    pub fn mappings(&self) -> impl Iterator<Item = u64> {
        let paged = self.pages.iter().filter(|page| page.address < USER_END).map(|page| page.address >> MAPPING_LOG);
        paged.chain(self.glimpsed.0.iter().copied())
    }

    /// Changes all that the chosen pages hold, and makes it undefined.
    pub fn spoil(&mut self, is_chosen: impl Fn(u64) -> bool, is_tracked: bool) {
        for page in self.pages.iter_mut().filter(|page| is_chosen(page.address)) {
            page.values = Lanes::from_fn(|index| page.values.0[index].wrapping_add(0x5bd1_e995));
            page.undefined = Lanes::splat(all_if(is_tracked));
        }
    }

    pub fn written(&self) -> impl Iterator<Item = (u64, &[u32; LANES])> {
        self.pages.iter().filter(|page| page.written != Lanes::ZERO).map(|page| (page.address, &page.written.0))
    }

    pub fn contents(&self, start: &Start<'_>, address: u64) -> Dwords {
        let own =
            self.positions.get(&address).map(|&position| (self.pages[position].values, self.pages[position].undefined));
        let (values, undefined) = own.unwrap_or_else(|| start.page(address));
        Dwords { values: values.0, undefined: undefined.0 }
    }
}

/// One dword in every lane, or 64 dwords of memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dwords {
    /// Undefined bits hold junk.
    pub values: [u32; LANES],
    /// A NaN made by arithmetic has its sign undefined, and its payload below the quiet bit.
    pub undefined: [u32; LANES],
}

impl Dwords {
    #[doc(hidden)]
    pub const ZERO: Self = Self { values: [0; LANES], undefined: [0; LANES] };
}
