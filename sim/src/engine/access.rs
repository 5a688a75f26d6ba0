//! Running loads, stores and atomics, lane by lane unless `paged` has a quicker way.

use super::address::Addresses;
use super::journal::Deed;
use super::page::Stored;
use super::paged::byte_mask;
use super::run::Run;
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, LaneMask, Lanes, all_if};
use crate::machine::layout::{SEALED, locate, resolve};
use crate::machine::simd::{Baseline, Host};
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

impl Run<'_> {
    #[inline(always)]
    pub(super) fn load(&mut self, host: impl Host, access: Access, op: &Op) -> Result<(), Fault> {
        if op.dst[0].is_scalar() {
            return self.load_scalar(access, op);
        }
        if let Some(address) = self.consecutive(host, access, op) {
            return self.load_consecutive(host, address, op);
        }
        let addresses = self.addresses(host, access, op)?;
        if let Some(groups) = self.groups(host, access, &addresses) {
            self.load_by_page(host, (&addresses, groups), access, op);
            return Ok(());
        }
        let [values, undefined] = self.load_by_lane(&addresses, access, op)?;
        self.file.put_loaded(host, op, &values, Some(&undefined));
        Ok(())
    }

    /// Gives the values and their undefined bits.
    #[inline(never)]
    fn load_by_lane(&mut self, addresses: &Addresses, access: Access, op: &Op) -> Result<[Lanes; 2], Fault> {
        let [mut values, mut undefined] = [Lanes::ZERO; 2];
        for lane in self.file.active.iter() {
            (values.0[lane], undefined.0[lane]) =
                self.read(addresses.without_offset(lane), access, LaneMask(1 << lane), op)?;
        }
        Ok([values, undefined])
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
                run.outcome.memory.glimpse(piece.address);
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
            run.outcome.memory.page(run.start, page)?.store(index, stored, access.sharing());
            Ok(())
        })
    }

    #[inline(always)]
    pub(super) fn store(&mut self, host: impl Host, access: Access, op: &Op) -> Result<(), Fault> {
        if let Some(address) = self.consecutive(host, access, op) {
            return self.store_consecutive(host, address, access, op);
        }
        let addresses = self.addresses(host, access, op)?;
        match self.groups(host, access, &addresses) {
            Some(groups) => self.store_by_page((&addresses, groups), access, op),
            None => self.store_by_lane(&addresses, access, op),
        }
    }

    #[inline(never)]
    fn store_by_lane(&mut self, addresses: &Addresses, access: Access, op: &Op) -> Result<(), Fault> {
        for lane in self.file.active.iter() {
            let data = self.file.lane(op.src[2], lane);
            self.write(addresses.without_offset(lane), access, (data.value, data.undefined), lane, op)?;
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
            self.outcome.memory.has_updated_undefined |= undefined != 0;
            for (shift, access) in halves() {
                self.write(address, access, ((new >> shift) as u32, undefined), lane, op)?;
            }
        }
        self.file.put_pair(Baseline, op, &olds);
        if self.file.tracked {
            self.file.put_undefined_pair(Baseline, op, &old_undefined);
        }
        Ok(())
    }
}
