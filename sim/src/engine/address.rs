//! Working out where each lane of a memory access goes.

use super::memory::Page;
use super::registers::RegisterFile;
use super::run::Run;
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, LaneMask, Lanes};
use crate::machine::layout::{DISPUTED, NOWHERE, PAGE_BYTES, PRIVATE_APERTURE, locate, resolve};
use crate::machine::simd::lanes_where;
use crate::micro::{Access, Op};
use crate::primitive::{BufferAccess, LaneBits};

/// Fewer lanes than this are not worth finding a page for.
const FEWEST_SHARING: u32 = 4;

static DWORD_OFFSETS: Lanes = Lanes::counting(0, 4);

/// An address in each lane.
pub(super) struct Addresses {
    low: Lanes,
    high: Lanes,
}

impl Addresses {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> u64 {
        u64::join(self.low.0[lane], self.high.0[lane])
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn buffer_address(&mut self, access: BufferAccess, op: &Op) {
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
                file.put_undefined(op, half, &tainted.expand());
            }
            file.put(op, half, &Lanes::from_fn(|lane| (addresses[lane] >> (32 * half)) as u32));
        }
    }

    /// Each lane's address, once the active lanes are known to keep their promises.
    #[inline(always)]
    pub(super) fn addresses(&self, access: Access, op: &Op) -> Result<Addresses, Fault> {
        let (file, (base, undefined)) = (&self.file, self.file.mask(op, 3));
        let tainted =
            file.dirty(op.src[0]) | file.dirty(op.src[1]) | LaneMask(u64::from(!undefined.is_empty()).wrapping_neg());
        let ([base_low, base_high], own_low, own_high) = (base.halves(), file.lanes(op.src[0]), file.lanes(op.src[1]));
        let low = Lanes::from_fn(|lane| own_low[lane].wrapping_add(base_low));
        let high =
            Lanes::from_fn(|lane| own_high[lane].wrapping_add(base_high).wrapping_add((low.0[lane] < base_low).into()));
        let promised_zeros = !u32::MAX.unbounded_shl(access.align_log.into());
        match () {
            _ if !(tainted & file.active).is_empty() => Err(Fault::UndefinedAddress),
            _ if !(lanes_where(|lane| low.0[lane] & promised_zeros != 0) & file.active).is_empty() => {
                Err(Fault::Misaligned)
            }
            _ => Ok(Addresses { low, high }),
        }
    }

    /// While several lanes share a page, calls `visit` for each with the page and the position there of its first
    /// byte. Gives the lanes that are left to be looked up one by one.
    #[inline(always)]
    pub(super) fn by_page(
        &mut self,
        access: Access,
        Addresses { low, high }: &Addresses,
        mut visit: impl FnMut(&RegisterFile, &mut Page, usize, usize),
    ) -> Result<LaneMask, Fault> {
        let (mut left, offset) = (self.file.active, u32::from(access.offset));
        let first_byte = Lanes::from_fn(|lane| low.0[lane].wrapping_add(offset));
        let awkward =
            lanes_where(|lane| (first_byte.0[lane] < offset) | (first_byte.0[lane] % 4 + u32::from(access.bytes) > 4));
        while !left.is_empty() && (awkward & left).is_empty() && self.outcome.memory.audit.is_none() {
            let first = left.lowest_or_zero();
            let (near, space) = (first_byte.0[first], high.0[first]);
            let sharing =
                left & lanes_where(|lane| (first_byte.0[lane] ^ near < PAGE_BYTES as u32) & (high.0[lane] == space));
            if sharing.0.count_ones() < FEWEST_SHARING || matches!(space, PRIVATE_APERTURE | NOWHERE | DISPUTED) {
                break;
            }
            let page = self.outcome.memory.page(self.start, locate(u64::join(near, space)).0)?;
            for lane in sharing.iter() {
                visit(&self.file, page, lane, first_byte.0[lane] as usize % PAGE_BYTES as usize);
            }
            left = left & !sharing;
        }
        self.outcome.operations += u64::from(left.0.count_ones() + self.file.active.0.count_ones() / 4);
        Ok(left)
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
    pub(super) fn consecutive(&self, access: Access, op: &Op) -> Option<u64> {
        let file = &self.file;
        let (active, low, high) = (file.active, file.lanes(op.src[0]), file.lanes(op.src[1]));
        let first = active.lowest_or_zero();
        let (own, address) = (low[first], self.address(access, op, first).ok()?);
        let (stride, steps) =
            if address.split().1 == PRIVATE_APERTURE { (0, &Lanes::ZERO) } else { (4, &DWORD_OFFSETS) };
        let (least, address) = (own.checked_sub(steps.0[first])?, address.checked_sub(steps.0[first].into())?);
        let strays = lanes_where(|lane| (low[lane].wrapping_sub(steps.0[lane]) != least) | (high[lane] != high[first]));
        let is_simple =
            access.bytes == 4 && (access.align_log <= 2 || stride == 0) && self.outcome.memory.audit.is_none();
        let may_wrap = least.max(address as u32) >= u32::MAX - 0x2_0000;
        let doubtful = strays | file.dirty(op.src[0]) | file.dirty(op.src[1]);
        if !is_simple || may_wrap || active.is_empty() || !(doubtful & active).is_empty() {
            return None;
        }
        resolve(address, access.offset, 0).ok()?.filter(|address| address % 4 == 0)
    }
}
