//! Running loads, stores and atomics.

use super::Run;
use crate::lanes::{LANES, LaneMask, Lanes, all_if, lanes_where};
use crate::layout::{DISPUTED, NOWHERE, PRIVATE_APERTURE, PRIVATE_SIZE, REGION, SHARED_APERTURE, scratch_address};
use crate::memory::{Stored, locate};
use crate::micro::{Access, Claims, Op};
use crate::primitive::{BufferAccess, Word};
use crate::{Fault, PAGE_BYTES};

/// Where a lane's byte is, or `None` if the access is out of range.
#[inline(always)]
fn resolve(address: u64, offset: u16, lane: usize) -> Result<Option<u64>, Fault> {
    let (low, high) = address.split();
    let short = low.wrapping_add(offset.into());
    match high {
        ..SHARED_APERTURE => Ok(Some(address + u64::from(offset))),
        SHARED_APERTURE | REGION => Ok(Some(u64::join(short, high))),
        PRIVATE_APERTURE if short < PRIVATE_SIZE => Ok(Some(scratch_address(short, lane))),
        PRIVATE_APERTURE => Err(Fault::OutsideScratch),
        NOWHERE => Ok(None),
        DISPUTED => Err(Fault::DisputedRange),
        _ => Ok(Some(address.wrapping_add(offset.into()))),
    }
}

/// A piece of an access that lies within one aligned dword.
struct Piece {
    address: u64,
    /// Its first bit in that dword, and in the value.
    in_memory: u32,
    in_value: u32,
    /// Its bits, from bit 0.
    mask: u32,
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

    #[inline(always)]
    fn check_addresses(&self, op: &Op) -> Result<(), Fault> {
        let tainted = self.file.tainted(op.src[0]) | self.file.tainted(op.src[1]);
        if tainted.is_empty() { Ok(()) } else { Err(Fault::UndefinedAddress) }
    }

    /// Lane 0's address, if the active lanes access whole dwords one after another.
    #[inline(always)]
    fn consecutive(&self, access: Access, op: &Op) -> Option<u64> {
        let (active, low, high) = (self.file.active, self.file.lanes(op.src[0]), self.file.lanes(op.src[1]));
        let first = active.lowest_or_zero();
        let stride = if high[first] == PRIVATE_APERTURE { 0 } else { 4 };
        let base = low[first].checked_sub(first as u32 * stride)?;
        let strays =
            lanes_where(|lane| (low[lane] != base.wrapping_add(lane as u32 * stride)) | (high[lane] != high[first]));
        let simple = access.bytes == 4 && base < u32::MAX - 0x2_0000 && self.outcome.memory.audit.is_none();
        if !simple || active.is_empty() || !(strays & active).is_empty() {
            return None;
        }
        resolve(u64::join(base, high[first]), access.offset, 0).ok()?.filter(|address| address % 4 == 0)
    }

    #[inline(always)]
    pub(super) fn load(&mut self, access: Access, op: &Op) -> Result<(), Fault> {
        if op.dst[0].is_scalar() {
            return self.load_scalar(access, op);
        }
        self.check_addresses(op)?;
        let (mut values, mut undefined) = (Lanes::ZERO, Lanes::ZERO);
        if let Some(address) = self.consecutive(access, op) {
            let (first, index) = locate(address);
            let page = self.outcome.memory.page(self.start, first)?;
            (values, undefined) = (page.values, page.undefined);
            if index != 0 {
                let (page, in_next) = (
                    self.outcome.memory.page(self.start, first.wrapping_add(PAGE_BYTES))?,
                    LaneMask::first(index as u32).expand(),
                );
                values.merge(&page.values, &in_next);
                undefined.merge(&page.undefined, &in_next);
                (values, undefined) = (values.rotated(index), undefined.rotated(index));
            }
        } else {
            self.load_scattered(access, op, &mut values, &mut undefined)?;
        }
        self.file.put_tracked(op, &values, self.file.tracked, |_| undefined);
        Ok(())
    }

    #[inline(never)]
    fn load_scattered(
        &mut self,
        access: Access,
        op: &Op,
        values: &mut Lanes,
        undefined: &mut Lanes,
    ) -> Result<(), Fault> {
        self.outcome.operations += u64::from(self.file.active.0.count_ones());
        for lane in self.file.active.iter() {
            let address = u64::join(self.file.lanes(op.src[0])[lane], self.file.lanes(op.src[1])[lane]);
            (values.0[lane], undefined.0[lane]) = self.read(address, access, LaneMask(1 << lane), op)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn load_scalar(&mut self, access: Access, op: &Op) -> Result<(), Fault> {
        let (address, undefined) = self.file.pair(op, 0, 0);
        let active = self.file.active;
        let (value, undefined) = match undefined {
            0 => self.read(address, access, active, op)?,
            _ if active.is_empty() => (0, u32::MAX),
            _ => return Err(Fault::UndefinedAddress),
        };
        self.file.put_scalar(op.dst[0], value, undefined & all_if(self.file.tracked));
        Ok(())
    }

    /// Calls `visit` with the one or two pieces of an access that are in range.
    #[inline(always)]
    fn pieces(
        &mut self,
        (address, access): (u64, Access),
        (lanes, is_store, op): (LaneMask, bool, &Op),
        mut visit: impl FnMut(&mut Self, Piece) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut done = 0;
        while done < u32::from(access.bytes) {
            let Some(address) = resolve(address, access.offset + done as u16, lanes.lowest_or_zero())? else { break };
            let within = (address % 4) as u32;
            let bytes = (u32::from(access.bytes) - done).min(4 - within);
            if let Some(audit) = &mut self.outcome.memory.audit {
                (0..bytes).for_each(|byte| {
                    audit.note(address + u64::from(byte), lanes, access.claims, is_store, op.origin as usize)
                });
            }
            visit(
                self,
                Piece { address, in_memory: within * 8, in_value: done * 8, mask: u32::MAX >> (32 - bytes * 8) },
            )?;
            done += bytes;
        }
        Ok(())
    }

    #[inline(always)]
    fn read(&mut self, address: u64, access: Access, lanes: LaneMask, op: &Op) -> Result<(u32, u32), Fault> {
        let (mut value, mut undefined) = (0, 0);
        self.pieces((address, access), (lanes, false, op), |run, piece| {
            let dword = run.outcome.memory.dword(run.start, piece.address);
            value |= (dword.0 >> piece.in_memory & piece.mask) << piece.in_value;
            undefined |= (dword.1 >> piece.in_memory & piece.mask) << piece.in_value;
            Ok(())
        })?;
        Ok((value, undefined))
    }

    #[inline(always)]
    fn write(
        &mut self,
        address: u64,
        access: Access,
        (value, undefined): (u32, u32),
        lane: usize,
        op: &Op,
    ) -> Result<(), Fault> {
        self.pieces((address, access), (LaneMask(1 << lane), true, op), |run, piece| {
            let (page, index) = locate(piece.address);
            let place = |bits: u32| bits >> piece.in_value << piece.in_memory;
            let stored =
                Stored { value: place(value), undefined: place(undefined), mask: piece.mask << piece.in_memory, lane };
            run.outcome.memory.page(run.start, page)?.store(index, stored, !access.claims.atomic);
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn store(&mut self, access: Access, op: &Op) -> Result<(), Fault> {
        self.check_addresses(op)?;
        let Some(address) = self.consecutive(access, op) else { return self.store_scattered(access, op) };
        let (first, shift) = locate(address);
        let (file, racy) = (&self.file, !access.claims.atomic);
        let (values, undefined) = (file.vector(op.src[2]), file.undefined(op.src[2]));
        if shift == 0 {
            self.outcome.memory.page(self.start, first)?.store_dwords(
                [values, &undefined, &file.active.expand()],
                0,
                racy,
            );
            return Ok(());
        }
        // Rotated, the lanes line up with both pages.
        let (values, undefined) = (values.rotated(LANES - shift), undefined.rotated(LANES - shift));
        for (page, lanes) in
            [(first, file.active.0 << shift), (first.wrapping_add(PAGE_BYTES), file.active.0 >> (LANES - shift))]
        {
            if lanes != 0 {
                self.outcome.memory.page(self.start, page)?.store_dwords(
                    [&values, &undefined, &LaneMask(lanes).expand()],
                    LANES - shift,
                    racy,
                );
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn store_scattered(&mut self, access: Access, op: &Op) -> Result<(), Fault> {
        self.outcome.operations += u64::from(self.file.active.0.count_ones());
        for lane in self.file.active.iter() {
            let data = self.file.lane(op.src[2], lane);
            self.write(self.file.pair(op, 0, lane).0, access, (data.value, data.undefined), lane, op)?;
        }
        Ok(())
    }

    /// Lanes take their turns from the lowest.
    #[inline(never)]
    pub(super) fn atomic(&mut self, id: u32, op: &Op) -> Result<(), Fault> {
        self.check_addresses(op)?;
        self.outcome.operations += 2 * u64::from(self.file.active.0.count_ones());
        let opaque = &self.program.tables.opaque[id as usize];
        let claims = Claims { atomic: true, ..Claims::default() };
        let halves = || {
            (0..opaque.result.bits() as u16 / 32).map(|half| (32 * half, Access { offset: 4 * half, bytes: 4, claims }))
        };
        let (mut olds, mut old_undefined) = ([0; LANES], [0; LANES]);
        for lane in self.file.active.iter() {
            let [(address, _), data, compare] = [0, 2, 4].map(|first| self.file.pair(op, first, lane));
            for (shift, access) in halves() {
                let (value, undefined) = self.read(address, access, LaneMask(1 << lane), op)?;
                olds[lane] |= u64::from(value) << shift;
                old_undefined[lane] |= u64::from(undefined) << shift;
            }
            let new = opaque.call([olds[lane], data.0, compare.0]);
            let undefined = all_if(old_undefined[lane] | data.1 | compare.1 != 0);
            for (shift, access) in halves() {
                self.write(address, access, ((new >> shift) as u32, undefined), lane, op)?;
            }
        }
        self.file.put_pair(op, &olds);
        if self.file.tracked {
            self.file.put_undefined_pair(op, &old_undefined);
        }
        Ok(())
    }
}
