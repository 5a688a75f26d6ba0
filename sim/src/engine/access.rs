//! Running loads, stores and atomics.

use super::journal::Deed;
use super::memory::Stored;
use super::run::Run;
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, LaneMask, Lanes, all_if};
use crate::machine::layout::{PAGE_BYTES, SEALED, locate, resolve};
use crate::micro::{Access, Claims, Op};

/// A piece of an access that lies within one aligned dword.
struct Piece {
    address: u64,
    /// Its first bit in that dword, and in the value.
    in_memory: u32,
    in_value: u32,
    /// Its bits, from bit 0.
    mask: u32,
}

/// For one to four bytes.
#[inline(always)]
fn byte_mask(bytes: u32) -> u32 {
    u32::MAX >> (32 - 8 * bytes)
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn load(&mut self, access: Access, op: &Op) -> Result<(), Fault> {
        if op.dst[0].is_scalar() {
            return self.load_scalar(access, op);
        }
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
            let (addresses, mask) = (self.addresses(access, op)?, byte_mask(access.bytes.into()));
            let left = self.by_page(
                access,
                &addresses,
                #[inline(always)]
                |_, page, lane, byte| {
                    values.0[lane] = page.values.0[byte / 4] >> (byte % 4 * 8) & mask;
                    undefined.0[lane] = page.undefined.0[byte / 4] >> (byte % 4 * 8) & mask;
                },
            )?;
            for lane in left.iter() {
                (values.0[lane], undefined.0[lane]) =
                    self.read(addresses.lane(lane), access, LaneMask(1 << lane), op)?;
            }
        }
        self.file.put_tracked(op, &values, self.file.tracked, |_| undefined);
        Ok(())
    }

    #[inline(never)]
    fn load_scalar(&mut self, access: Access, op: &Op) -> Result<(), Fault> {
        let active = self.file.active;
        let (value, undefined) = match self.address(access, op, 0) {
            Err(_) if active.is_empty() => (0, u32::MAX),
            address => self.read(address?, access, active, op)?,
        };
        self.file.put_scalar(op.dst[0], value, undefined & all_if(self.file.tracked));
        Ok(())
    }

    /// Calls `visit` with the one or two pieces of an access that are in range.
    #[inline(always)]
    fn pieces(
        &mut self,
        (address, access): (u64, Access),
        (lanes, stored, op): (LaneMask, Option<u32>, &Op),
        mut visit: impl FnMut(&mut Self, Piece) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut done = 0;
        self.outcome.stored_to_sealed_buffer |= stored.is_some() && address == SEALED;
        while done < u32::from(access.bytes) {
            let Some(address) = resolve(address, access.offset + done as u16, lanes.lowest_or_zero())? else { break };
            let within = (address % 4) as u32;
            let bytes = (u32::from(access.bytes) - done).min(4 - within);
            if let Some(audit) = &mut self.outcome.memory.audit {
                let deed = if stored.is_some() { Deed::Store(address) } else { Deed::Load(address) };
                audit.record(deed, lanes, op.origin as usize);
                for byte in 0..bytes {
                    let stored = stored.map(|value| (value >> (8 * (done + byte))) as u8);
                    audit.note(address + u64::from(byte), lanes, access.claims, stored, op.origin as usize);
                }
            }
            visit(self, Piece { address, in_memory: within * 8, in_value: done * 8, mask: byte_mask(bytes) })?;
            done += bytes;
        }
        Ok(())
    }

    #[inline(always)]
    fn read(&mut self, address: u64, access: Access, lanes: LaneMask, op: &Op) -> Result<(u32, u32), Fault> {
        let (mut value, mut undefined) = (0, 0);
        self.pieces((address, access), (lanes, None, op), |run, piece| {
            let dword = run.outcome.memory.dword(run.start, piece.address);
            if run.file.tracked && !lanes.is_empty() {
                run.outcome.memory.note_read(piece.address);
            }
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
        self.pieces((address, access), (LaneMask(1 << lane), Some(value), op), |run, piece| {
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

    #[inline(always)]
    fn store_scattered(&mut self, access: Access, op: &Op) -> Result<(), Fault> {
        let (addresses, mask) = (self.addresses(access, op)?, byte_mask(access.bytes.into()));
        let left = self.by_page(
            access,
            &addresses,
            #[inline(always)]
            |file, page, lane, byte| {
                let (data, shift) = (file.lane(op.src[2], lane), byte % 4 * 8);
                let stored = Stored {
                    value: data.value << shift,
                    undefined: data.undefined << shift,
                    mask: mask << shift,
                    lane,
                };
                page.store(byte / 4, stored, !access.claims.atomic);
            },
        )?;
        for lane in left.iter() {
            let data = self.file.lane(op.src[2], lane);
            self.write(addresses.lane(lane), access, (data.value, data.undefined), lane, op)?;
        }
        Ok(())
    }

    /// Lanes take their turns from the lowest.
    #[inline(never)]
    pub(super) fn atomic(&mut self, id: u32, op: &Op) -> Result<(), Fault> {
        if !(self.file.tainted(op.src[0]) | self.file.tainted(op.src[1])).is_empty() {
            return Err(Fault::UndefinedAddress);
        }
        self.outcome.operations += 2 * u64::from(self.file.active.0.count_ones());
        let opaque = &self.program.tables.opaque[id as usize];
        let claims = Claims { atomic: true, ..Claims::default() };
        let halves = || {
            let bytes = (opaque.result.bits() / 8).min(4) as u8;
            (0..opaque.result.bits().div_ceil(32) as u16)
                .map(move |half| (32 * half, Access { offset: 4 * half, bytes, align_log: 0, claims }))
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
            self.outcome.memory.updates += u64::from(new != olds[lane]);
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
