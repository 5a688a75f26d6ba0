//! The bytes that are put in memory before a run.

use rustc_hash::FxHashMap;

use super::filler::Filler;
use super::lanes::Lanes;
use super::layout::{PAGE_BYTES, locate};

const PAGE: usize = PAGE_BYTES as usize;
/// Each look-up goes through all borrowed runs, so only a few long ones are worth it.
const MOST_BORROWED: usize = 32;
const SHORTEST_BORROWED: usize = 16 * PAGE;

#[derive(Debug, Default)]
pub(crate) struct Image<'a> {
    pages: FxHashMap<u64, Lanes>,
    /// Runs of whole pages, each with its address. They lie under `pages`, and the later over the earlier.
    borrowed: Vec<(u64, &'a [[u8; PAGE]])>,
}

#[inline(always)]
fn dwords_of(bytes: &[u8; PAGE]) -> Lanes {
    Lanes::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]))
}

impl<'a> Image<'a> {
    /// A bound on how many pages it sets.
    pub fn page_count(&self) -> usize {
        self.pages.len() + self.borrowed.iter().map(|(_, pages)| pages.len()).sum::<usize>()
    }

    #[inline(always)]
    fn borrowed_page(&self, page: u64) -> Option<&'a [u8; PAGE]> {
        let position = |first: u64| usize::try_from(page.wrapping_sub(first) / PAGE_BYTES).ok();
        self.borrowed.iter().rev().find_map(|&(first, pages)| pages.get(position(first)?))
    }

    #[inline(always)]
    pub fn page(&self, page: u64, filler: &Filler) -> Lanes {
        if let Some(&dwords) = self.pages.get(&page) {
            return dwords;
        }
        match self.borrowed_page(page) {
            Some(bytes) => dwords_of(bytes),
            None => filler.page(page),
        }
    }

    #[inline(always)]
    pub fn dword(&self, page: u64, index: usize, filler: &Filler) -> u32 {
        if let Some(dwords) = self.pages.get(&page) {
            return dwords.0[index];
        }
        match self.borrowed_page(page) {
            Some(bytes) => u32::from_le_bytes(bytes.as_chunks().0[index]),
            None => filler.dword(page, index),
        }
    }

    pub fn write(&mut self, mut address: u64, mut bytes: &[u8], filler: &Filler) {
        while !bytes.is_empty() {
            let (page, first) = (locate(address).0, (address % PAGE_BYTES) as usize);
            let (here, rest) = bytes.split_at(bytes.len().min(PAGE - first));
            let mut all =
                if here.len() == PAGE { Lanes::ZERO } else { self.page(page, filler) }.0.map(u32::to_le_bytes);
            all.as_flattened_mut()[first..][..here.len()].copy_from_slice(here);
            self.pages.insert(page, Lanes(all.map(u32::from_le_bytes)));
            (address, bytes) = (address.wrapping_add(here.len() as u64), rest);
        }
    }

    /// Likewise, in a time that does not grow with the run.
    pub fn borrow(&mut self, address: u64, bytes: &'a [u8], filler: &Filler) {
        if bytes.len() < SHORTEST_BORROWED || self.borrowed.len() == MOST_BORROWED {
            return self.write(address, bytes, filler);
        }
        let (head, rest) = bytes.split_at((address.wrapping_neg() % PAGE_BYTES) as usize);
        let (first, (pages, tail)) = (address.wrapping_add(head.len() as u64), rest.as_chunks());
        let length = pages.as_flattened().len() as u64;
        self.write(address, head, filler);
        self.write(first.wrapping_add(length), tail, filler);
        self.pages.retain(|page, _| page.wrapping_sub(first) >= length);
        self.borrowed.push((first, pages));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_borrowed_run_reads_as_a_written_one() {
        let (filler, bytes) = (Filler::default(), Vec::from_iter((0..9000_u32).map(|index| (index % 251) as u8)));
        let runs = [(1000, 3), (77, 9000), (700, 5), (2048, 4096), (4000, 300), (u64::MAX - 5000, 8000)];
        let (mut borrowed, mut written) = (Image::default(), Image::default());
        for (address, length) in runs {
            borrowed.borrow(address, &bytes[..length], &filler);
            written.write(address, &bytes[..length], &filler);
        }
        assert_eq!(borrowed.borrowed.len(), 3);
        for page in (-24..40_i64).map(|number| (number * PAGE as i64) as u64) {
            assert_eq!(borrowed.page(page, &filler), written.page(page, &filler), "{page:#x}");
            assert_eq!(borrowed.dword(page, 7, &filler), written.page(page, &filler).0[7], "{page:#x}");
        }
    }
}
