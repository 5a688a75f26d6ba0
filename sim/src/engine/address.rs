//! Working out where each lane of a memory access goes.

use super::run::Run;
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, LaneMask, Lanes};
use crate::machine::layout::{DISPUTED, NOWHERE, PAGE_BYTES, PRIVATE_APERTURE, resolve};
use crate::machine::simd::Host;
use crate::micro::{Access, Op, Slot};
use crate::primitive::{BufferAccess, LaneBits};

static DWORD_OFFSETS: Lanes = Lanes::counting(0, 4);

/// The address of each lane's first byte, with the offset of the access added to the low dword alone.
pub(super) struct Addresses {
    low: Lanes,
    high: Lanes,
    offset: u32,
}

impl Addresses {
    #[inline(always)]
    pub fn without_offset(&self, lane: usize) -> u64 {
        u64::join(self.low.0[lane].wrapping_sub(self.offset), self.high.0[lane])
    }

    #[inline(always)]
    pub fn page(&self, lane: usize) -> u64 {
        u64::join(self.low.0[lane] & !(PAGE_BYTES as u32 - 1), self.high.0[lane])
    }

    /// Its position in the page.
    #[inline(always)]
    pub fn dword(&self, lane: usize) -> usize {
        self.low.0[lane] as usize / 4 % LANES
    }

    /// Its position in the dword.
    #[inline(always)]
    pub fn bit(&self, lane: usize) -> u32 {
        self.low.0[lane] % 4 * 8
    }
}

/// The active lanes, in groups of neighbours that share a page.
pub(super) struct Groups {
    left: LaneMask,
    /// The lanes whose page is not that of the next.
    ends: LaneMask,
}

impl Iterator for Groups {
    type Item = LaneMask;

    #[inline(always)]
    fn next(&mut self) -> Option<LaneMask> {
        while !self.left.is_empty() {
            let group = self.left & LaneMask(self.ends.0 ^ self.ends.0.wrapping_sub(1));
            (self.left, self.ends) = (self.left & !group, self.ends & LaneMask(self.ends.0.wrapping_sub(1)));
            if !group.is_empty() {
                return Some(group);
            }
        }
        None
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn buffer_address(&mut self, host: impl Host, access: BufferAccess, op: &Op) {
        let file = &mut self.file;
        let [d0, d1, d2, d3, index, offset, soffset] = op.src.map(|slot| file.lanes(slot));
        let mut addresses = [0; LANES];
        for (lane, address) in addresses.iter_mut().enumerate() {
            *address = access.address(
                [d0[lane], d1[lane], d2[lane], d3[lane]],
                index[lane],
                offset[lane],
                soffset[lane],
                lane as u32,
            );
        }
        let tainted = op.src.iter().fold(LaneMask::NONE, |all, &slot| all | file.tainted(slot));
        for half in 0..2 {
            if tainted.is_empty() {
                file.put_defined(op, half);
            } else {
                file.put_undefined(host, op, half, &tainted.expand());
            }
            file.put(host, op, half, &Lanes::from_fn(|lane| (addresses[lane] >> (32 * half)) as u32));
        }
    }

    /// Each lane's address, once the active lanes are known to keep their promises.
    #[inline(always)]
    pub(super) fn addresses(&self, host: impl Host, access: Access, op: &Op) -> Result<Addresses, Fault> {
        let (file, (base, undefined)) = (&self.file, self.file.mask(op, 3));
        let tainted =
            file.dirty(op.src[0]) | file.dirty(op.src[1]) | LaneMask(u64::from(!undefined.is_empty()).wrapping_neg());
        let ([base_low, base_high], own_low, own_high) = (base.halves(), file.lanes(op.src[0]), file.lanes(op.src[1]));
        let low = Lanes::from_fn(|lane| own_low[lane].wrapping_add(base_low));
        let high =
            Lanes::from_fn(|lane| own_high[lane].wrapping_add(base_high).wrapping_add((low.0[lane] < base_low).into()));
        let promised_zeros = !u32::MAX.unbounded_shl(access.align_log.into());
        let offset = u32::from(access.offset);
        match () {
            _ if !(tainted & file.active).is_empty() => Err(Fault::UndefinedAddress),
            _ if !(file.lanes_where(host, |lane| low.0[lane] & promised_zeros != 0) & file.active).is_empty() => {
                Err(Fault::Misaligned)
            }
            _ => Ok(Addresses { low: Lanes::from_fn(|lane| low.0[lane].wrapping_add(offset)), high, offset }),
        }
    }

    /// `None` if the lanes must be looked up one by one.
    #[inline(always)]
    pub(super) fn groups(
        &mut self,
        host: impl Host,
        access: Access,
        Addresses { low, high, offset }: &Addresses,
    ) -> Option<Groups> {
        let (file, bytes) = (&self.file, u32::from(access.bytes));
        let awkward = file.lanes_where(host, |lane| {
            let is_remapped =
                (high.0[lane] == PRIVATE_APERTURE) | (high.0[lane] == NOWHERE) | (high.0[lane] == DISPUTED);
            is_remapped | (low.0[lane] < *offset) | (low.0[lane] % 4 + bytes > 4)
        });
        self.outcome.operations += u64::from(file.active.0.count_ones() / 4);
        if !(awkward & file.active).is_empty() || self.outcome.memory.audit.is_some() {
            self.outcome.operations += u64::from(file.active.0.count_ones());
            return None;
        }
        let (next_low, next_high) = (Lanes::window([low; 2], 1), Lanes::window([high; 2], 1));
        let ends = file.lanes_where(host, |lane| {
            (low.0[lane] ^ next_low.0[lane] >= PAGE_BYTES as u32) | (high.0[lane] != next_high.0[lane])
        });
        Some(Groups { left: file.active, ends })
    }

    /// The address of a load or store in one lane, which must keep its promise of alignment.
    #[inline(always)]
    pub(super) fn address(&self, access: Access, op: &Op, lane: usize) -> Result<u64, Fault> {
        let ((own, undefined), (base, undefined_base)) = (self.file.pair(op, 0, lane), self.file.mask(op, 3));
        match own.wrapping_add(base.0) {
            _ if undefined | undefined_base.0 != 0 => Err(Fault::UndefinedAddress),
            address if address.trailing_zeros() < access.align_log.into() => Err(Fault::Misaligned),
            address => Ok(address),
        }
    }

    /// Lane 0's address, if the active lanes access whole dwords one after another and no promise is in doubt.
    #[inline(always)]
    pub(super) fn consecutive(&self, host: impl Host, access: Access, op: &Op) -> Option<u64> {
        let file = &self.file;
        let (active, low, high) = (file.active, file.lanes(op.src[0]), file.lanes(op.src[1]));
        let (first, (base, undefined_base)) = (active.lowest_or_zero(), file.mask(op, 3));
        let address = u64::join(low[first], high[first]).wrapping_add(base.0);
        let is_private = address.split().1 == PRIVATE_APERTURE;
        let is_aligned = (access.align_log <= 2 || is_private) && address.trailing_zeros() >= access.align_log.into();
        let is_defined = ((file.dirty(op.src[0]) | file.dirty(op.src[1])) & active | undefined_base).is_empty();
        if access.bytes != 4 || !is_aligned || !is_defined || active.is_empty() || self.outcome.memory.audit.is_some() {
            return None;
        }
        // The lanes of one private address are neighbours in scratch.
        let step = if is_private { 0 } else { DWORD_OFFSETS.0[first] };
        let (least, address) = (low[first].checked_sub(step)?, address.checked_sub(step.into())?);
        let mut in_step = match is_private {
            true => file.lanes_where(host, |lane| low[lane] == least),
            false => file.lanes_where(host, |lane| low[lane].wrapping_sub(DWORD_OFFSETS.0[lane]) == least),
        };
        if op.src[1] != Slot::NONE {
            in_step = in_step & file.lanes_where(host, |lane| high[lane] == high[first]);
        }
        let may_wrap = least.max(address as u32) >= u32::MAX - 0x2_0000;
        if may_wrap || !(active & !in_step).is_empty() {
            return None;
        }
        resolve(address, access.offset, 0).ok()?.filter(|address| address % 4 == 0)
    }
}
