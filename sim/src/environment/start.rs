//! The state of memory when a function starts, which every version's run shares.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Environment, Seed};
use crate::lanes::{LaneMask, Lanes, all_if};
use crate::layout::*;
use crate::memory::locate;
use crate::{Launch, Place};

/// A launch, laid out in memory.
#[derive(Debug)]
pub struct Start<'a> {
    pub(crate) launch: &'a Launch,
    exec: LaneMask,
    pages: FxHashMap<u64, Lanes>,
    /// Twice over, so that a window of it is a rotation.
    pub(crate) junk: [[u32; crate::LANES]; 2],
    pub(crate) own_stack: Range<u32>,
    is_kernel: bool,
    /// A shader may kill lanes, and returns nothing for them.
    pub(crate) drops_lanes: bool,
}

impl Environment<'_> {
    pub fn start<'a>(&self, launch: &'a Launch) -> Start<'a> {
        let mut start = Start {
            launch,
            exec: launch.exec.unwrap_or(if self.is_kernel() { launch.occupied_lanes() } else { LaneMask::ALL }),
            pages: FxHashMap::default(),
            junk: [launch.filler.junk().0; 2],
            own_stack: self.own_stack.clone(),
            is_kernel: self.is_kernel(),
            drops_lanes: self.convention.is_shader(),
        };
        self.symbols.initialize(|address, bytes| start.write(address, bytes));
        start.write_dwords(QUEUE + 0x40, [SHARED_APERTURE, PRIVATE_APERTURE]);
        self.describe_grid(&mut start);
        for (offset, bytes) in &launch.arguments {
            start.write(KERNARG.wrapping_add(*offset), bytes);
        }
        for (address, bytes) in &launch.memory {
            start.write(*address, bytes);
        }
        start
    }

    /// Fills in the dispatch packet and the hidden arguments.
    fn describe_grid(&self, start: &mut Start<'_>) {
        let (size, id) = (start.launch.workgroup_size, start.launch.workgroup_id);
        let groups = id.map(|id| id.saturating_add(2));
        let grid = [0, 1, 2].map(|axis| groups[axis].wrapping_mul(size[axis]));
        let packed_size = [size[0] & 0xffff | size[1] << 16, size[2] & 0xffff];
        let hidden = KERNARG + self.hidden_argument_offset();
        if self.sees_workgroup() {
            start.write_dwords(DISPATCH_PACKET, [3 << 16, packed_size[0], packed_size[1], grid[0], grid[1], grid[2]]);
            start.write(hidden, &[0; 256]);
            if self.context.ir.code_object_version.is_none_or(|version| version >= 5) {
                start.write_dwords(hidden, groups.into_iter().chain(packed_size));
                start.write_dwords(hidden + 64, [3]);
            }
            if self.first_argument_offset() > 0 {
                start.write_dwords(KERNARG, [groups, grid, size].concat());
            }
        }
        start.write_dwords(hidden + 192, [PRIVATE_APERTURE, SHARED_APERTURE, QUEUE as u32, (QUEUE >> 32) as u32]);
    }
}

impl Start<'_> {
    /// The lanes that are active on entry.
    pub fn exec(&self) -> LaneMask {
        self.exec
    }

    fn write_dwords(&mut self, address: u64, dwords: impl IntoIterator<Item = u32>) {
        self.write(address, &dwords.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>());
    }

    fn write(&mut self, mut address: u64, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let (page, _) = locate(address);
            let dwords = self.pages.entry(page).or_insert_with(|| self.launch.filler.page(page));
            let first = (address - page) as usize;
            let (here, rest) = bytes.split_at(bytes.len().min(crate::PAGE_BYTES as usize - first));
            for (position, &byte) in (first..).zip(here) {
                let (dword, shift) = (&mut dwords.0[position / 4], position % 4 * 8);
                *dword = *dword & !(0xff << shift) | u32::from(byte) << shift;
            }
            (address, bytes) = (address.wrapping_add(here.len() as u64), rest);
        }
    }

    #[inline(always)]
    fn starts_undefined(&self, page: u64) -> bool {
        private_address(page).is_some_and(|private| self.own_stack.contains(&private))
    }

    /// A page's dwords and their undefined bits.
    #[inline(always)]
    pub(crate) fn page(&self, page: u64) -> (Lanes, Lanes) {
        let values = match self.pages.get(&page) {
            Some(&values) => values,
            None => self.launch.filler.page(page),
        };
        (values, Lanes::splat(all_if(self.starts_undefined(page))))
    }

    #[inline(always)]
    pub(crate) fn dword(&self, page: u64, index: usize) -> (u32, u32) {
        let value = match self.pages.get(&page) {
            Some(values) => values.0[index],
            None => self.launch.filler.dword(page, index),
        };
        (value, all_if(self.starts_undefined(page)))
    }

    /// Whether memory there outlives the function.
    pub(crate) fn is_visible(&self, place: Place) -> bool {
        match place {
            Place::Global(_) | Place::Region(_) => true,
            Place::Local(_) => !self.is_kernel,
            Place::Private { address, .. } => !self.own_stack.contains(&address),
        }
    }

    pub(crate) fn seed(&self, seed: Seed, lane: usize) -> u32 {
        match seed {
            Seed::Constant(value) => value,
            Seed::Exec { high } => self.exec.halves()[usize::from(high)],
            Seed::WorkgroupId(axis) => self.launch.workgroup_id[axis],
            Seed::WorkitemIds(shifts) => {
                let ids = self.launch.workitem_id(lane as u32).into_iter().zip(shifts);
                ids.fold(0, |packed, (id, shift)| packed | shift.map_or(0, |shift| id << shift))
            }
        }
    }
}
