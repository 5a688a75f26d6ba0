//! The quick ways for a load or store: a page at a time. What they cannot take goes lane by lane, in `access`.

use super::address::{Addresses, Groups};
use super::page::{Sharing, Stored, Streak};
use super::run::Run;
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, LaneMask, Lanes, Side, side_words};
use crate::machine::layout::{PAGE_BYTES, locate};
use crate::machine::simd::Host;
use crate::micro::{Access, Op};

impl Access {
    #[inline(always)]
    pub(super) fn sharing(self) -> Sharing {
        if self.claims.atomic { Sharing::Atomic } else { Sharing::Racy }
    }
}

/// For one to four bytes.
#[inline(always)]
pub(super) fn byte_mask(bytes: u32) -> u32 {
    u32::MAX >> (32 - 8 * bytes)
}

/// Gives each of these lanes its dword of a page.
#[inline(always)]
fn copy_lanes<H: Host>(host: H, page: &Lanes, addresses: &Addresses, lanes: LaneMask, loaded: &mut Lanes) {
    if lanes.0.count_ones() < H::FEWEST_LOOKED_UP {
        return lanes.iter().for_each(|lane| loaded.0[lane] = page.0[addresses.dword(lane)]);
    }
    for side in Side::BOTH {
        if lanes.side(side) != 0 {
            let dwords = side_words(|lane| addresses.dword(side.lane(lane)) as u32);
            host.merge(loaded.side_mut(side), &host.look_up(page, &dwords), lanes.side(side));
        }
    }
}

impl Run<'_> {
    /// Lane 0 is at `address`, and each other at the dword after the last.
    #[inline(always)]
    pub(super) fn load_consecutive(&mut self, host: impl Host, address: u64, op: &Op) -> Result<(), Fault> {
        let ((first, index), memory) = (locate(address), &mut self.outcome.memory);
        let page = memory.page(self.start, first)?;
        if index == 0 {
            self.file.put_loaded(host, op, page.values(), page.undefined());
            return Ok(());
        }
        let (values, undefined) = (*page.values(), page.undefined().copied());
        let next = memory.page(self.start, first.wrapping_add(PAGE_BYTES))?;
        let undefined = match (&undefined, next.undefined()) {
            (None, None) => None,
            (low, high) => Some(Lanes::window([&low.unwrap_or_default(), high.unwrap_or(&Lanes::ZERO)], index)),
        };
        self.file.put_loaded(host, op, &Lanes::window([&values, next.values()], index), undefined.as_ref());
        Ok(())
    }

    #[inline(always)]
    pub(super) fn store_consecutive(
        &mut self,
        host: impl Host,
        address: u64,
        access: Access,
        op: &Op,
    ) -> Result<(), Fault> {
        let ((first, shift), file, memory) = (locate(address), &self.file, &mut self.outcome.memory);
        let (values, mut stored_bits) = (file.vector(op.src[2]), None);
        if !file.tainted(op.src[2]).is_empty() {
            stored_bits = Some(file.undefined(op.src[2]));
        }
        if shift == 0 {
            let streak = Streak { values, undefined: stored_bits.as_ref(), dwords: file.active, first_lane: 0 };
            memory.page(self.start, first)?.store_streak(host, streak, access.sharing());
            return Ok(());
        }
        // Rotated, the lanes line up with both pages.
        let first_lane = LANES - shift;
        let values = &Lanes::window([values; 2], first_lane);
        let undefined = stored_bits.map(|bits| Lanes::window([&bits; 2], first_lane));
        let pages = [(first, file.active.0 << shift), (first.wrapping_add(PAGE_BYTES), file.active.0 >> first_lane)];
        for (page, dwords) in pages {
            if dwords != 0 {
                let streak = Streak { values, undefined: undefined.as_ref(), dwords: LaneMask(dwords), first_lane };
                memory.page(self.start, page)?.store_streak(host, streak, access.sharing());
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn load_by_page(
        &mut self,
        host: impl Host,
        (addresses, groups): (&Addresses, Groups),
        access: Access,
        op: &Op,
    ) {
        let (memory, mut values, mut undefined) = (&mut self.outcome.memory, Lanes::ZERO, Lanes::ZERO);
        let mut is_defined = true;
        for lanes in groups {
            let address = addresses.page(lanes.lowest_or_zero());
            let Some(page) = memory.page_to_read(self.start, address, lanes.0.count_ones()) else {
                for lane in lanes.iter() {
                    (values.0[lane], undefined.0[lane]) = self.start.dword(address, addresses.dword(lane));
                    is_defined &= undefined.0[lane] == 0;
                    self.outcome.operations += 1;
                }
                if self.file.tracked {
                    memory.glimpse(address);
                }
                continue;
            };
            copy_lanes(host, page.values(), addresses, lanes, &mut values);
            if let Some(bits) = page.undefined() {
                copy_lanes(host, bits, addresses, lanes, &mut undefined);
                is_defined = false;
            }
        }
        if access.bytes < 4 {
            let mask = byte_mask(access.bytes.into());
            values = Lanes::from_fn(|lane| values.0[lane] >> addresses.bit(lane) & mask);
            undefined = Lanes::from_fn(|lane| undefined.0[lane] >> addresses.bit(lane) & mask);
        }
        self.file.put_loaded(host, op, &values, (!is_defined).then_some(&undefined));
    }

    #[inline(always)]
    pub(super) fn store_by_page(
        &mut self,
        (addresses, groups): (&Addresses, Groups),
        access: Access,
        op: &Op,
    ) -> Result<(), Fault> {
        let (file, memory, sharing) = (&self.file, &mut self.outcome.memory, access.sharing());
        if access.bytes == 4 && file.tainted(op.src[2]).is_empty() {
            let values = file.lanes(op.src[2]);
            for lanes in groups {
                let page = memory.page(self.start, addresses.page(lanes.lowest_or_zero()))?;
                lanes.iter().for_each(|lane| page.store_dword(addresses.dword(lane), values[lane], lane, sharing));
            }
            return Ok(());
        }
        for lanes in groups {
            let page = memory.page(self.start, addresses.page(lanes.lowest_or_zero()))?;
            for lane in lanes.iter() {
                let (data, shift) = (file.lane(op.src[2], lane), addresses.bit(lane));
                let (value, undefined) = (data.value << shift, data.undefined << shift);
                let mask = byte_mask(access.bytes.into()) << shift;
                page.store(addresses.dword(lane), Stored { value, undefined, mask, lane }, sharing);
            }
        }
        Ok(())
    }
}
