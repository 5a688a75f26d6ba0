//! Memory: pages that are made when first written or often read, over contents that are a function of the address.

use rustc_hash::{FxHashMap, FxHashSet};

use super::audit::Audit;
use super::page::Page;
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, Lanes};
use crate::machine::layout::{MAPPING_LOG, PAGE_BYTES, Place, USER_END, locate};
use crate::machine::start::Start;

/// 16 MiB of emulated memory beyond what the input sets, which takes four times that to hold.
const MOST_PAGES: usize = 1 << 16;
/// Fewer reads than this are not worth making a page for.
const FEWEST_READS: u16 = 8;
const HINTS: usize = 256;

/// Memory of which each workgroup or each wave has its own, at the same addresses.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Lds,
    Scratch,
}

/// What was last learnt of the addresses that share a hint. It spares most look-ups their hashing, and is never trusted.
#[derive(Clone, Copy, Debug, Default)]
struct Hint {
    position: u16,
    /// How often the page with these low bits of its address has been read without being made.
    reads: u16,
    unmade: u32,
}

#[derive(Debug)]
pub(crate) struct Memory {
    pages: Vec<Page>,
    positions: FxHashMap<u64, usize>,
    hints: Box<[Hint; HINTS]>,
    /// The addresses of the pages of each [`Part`].
    parts: [Vec<u64>; 2],
    fences: u32,
    /// The mappings that were read without making a page, and the last of them.
    glimpsed: (FxHashSet<u64>, u64),
    pub audit: Option<Box<Audit>>,
    /// How many atomics have changed it.
    pub updates: u64,
    /// Whether an atomic has met undefined bits, in memory or in an operand.
    pub has_updated_undefined: bool,
}

/// Up to [`HINTS`] pages that are a power of two apart have different ones.
#[inline(always)]
fn hint_of(page: u64) -> usize {
    let folded = (page ^ page >> 32) / PAGE_BYTES;
    (folded ^ folded >> 8 ^ folded >> 16) as usize % HINTS
}

impl Memory {
    pub fn new(audit: Option<Box<Audit>>) -> Self {
        let (pages, positions, parts, glimpsed) = Default::default();
        let hints = Box::new([Hint::default(); HINTS]);
        Self { pages, positions, hints, parts, fences: 0, glimpsed, audit, updates: 0, has_updated_undefined: false }
    }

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

    fn add_page(&mut self, page: Page) {
        match Place::of(page.address) {
            Place::Local(_) => self.parts[Part::Lds as usize].push(page.address),
            Place::Private { .. } => self.parts[Part::Scratch as usize].push(page.address),
            _ => {}
        }
        self.hints[hint_of(page.address)].position = self.pages.len() as u16;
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
    fn find(&mut self, address: u64) -> Option<usize> {
        let hint = &mut self.hints[hint_of(address)];
        if self.pages.get(usize::from(hint.position)).is_some_and(|page| page.address == address) {
            return Some(hint.position.into());
        }
        let position = *self.positions.get(&address)?;
        hint.position = position as u16;
        Some(position)
    }

    /// Gives its position.
    #[inline(always)]
    fn make(&mut self, start: &Start<'_>, address: u64) -> Result<usize, Fault> {
        if self.pages.len() >= MOST_PAGES + start.image.page_count() {
            return Err(Fault::MemoryLimit);
        }
        self.add_page(Page::new(address, start.page(address), start.starts_undefined(address)));
        Ok(self.pages.len() - 1)
    }

    /// The page at this address, made if need be.
    #[inline(always)]
    pub fn page(&mut self, start: &Start<'_>, address: u64) -> Result<&mut Page, Fault> {
        let position = match self.find(address) {
            Some(position) => position,
            None => self.make(start, address)?,
        };
        let page = &mut self.pages[position];
        page.catch_up(self.fences);
        Ok(page)
    }

    /// The page for so many reads, unless it is not yet worth making. Then they must [glimpse](Self::glimpse).
    #[inline(always)]
    pub fn page_to_read(&mut self, start: &Start<'_>, address: u64, reads: u32) -> Option<&Page> {
        let position = match self.find(address) {
            Some(position) => position,
            None => {
                let hint = &mut self.hints[hint_of(address)];
                let earlier = if hint.unmade == address as u32 { hint.reads } else { 0 };
                (hint.unmade, hint.reads) = (address as u32, earlier.saturating_add(reads as u16));
                // Reads leave half of the room to writes, which cannot do without.
                if hint.reads < FEWEST_READS || self.pages.len() >= MOST_PAGES / 2 {
                    return None;
                }
                self.make(start, address).ok()?
            }
        };
        Some(&self.pages[position])
    }

    /// The aligned dword around an address, and its undefined bits.
    #[inline(always)]
    pub fn dword(&mut self, start: &Start<'_>, address: u64) -> (u32, u32) {
        let (page, index) = locate(address);
        let Some(position) = self.find(page) else { return start.dword(page, index) };
        let page = &self.pages[position];
        (page.values().0[index], page.undefined().map_or(0, |bits| bits.0[index]))
    }

    /// Notes a read that may have made no page.
    #[inline(always)]
    pub fn glimpse(&mut self, address: u64) {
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
        self.pages.iter_mut().filter(|page| is_chosen(page.address)).for_each(|page| page.spoil(is_tracked));
    }

    pub fn written(&self) -> impl Iterator<Item = (u64, &[u32; LANES])> {
        self.pages.iter().filter(|page| *page.written() != Lanes::ZERO).map(|page| (page.address, &page.written().0))
    }

    pub fn contents(&self, start: &Start<'_>, address: u64) -> Dwords {
        let of =
            |page: &Page| Dwords { values: page.values().0, undefined: page.undefined().unwrap_or(&Lanes::ZERO).0 };
        match self.positions.get(&address) {
            Some(&position) => of(&self.pages[position]),
            None => of(&Page::new(address, start.page(address), start.starts_undefined(address))),
        }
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
