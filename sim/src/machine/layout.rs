//! Where things are in the one 64-bit address space that all memory shares.
//!
//! Generated pointers are below 2^47 and everything here is above. The high dwords that stand for other address spaces
//! are arbitrary, so that a stray pointer does not hit one by being an edge value.

use wavecheck_isa::{BufferRules, Features, Target, WaveSize};

use super::fault::Fault;
use super::lanes::LANES;

/// The high dword of a flat address in LDS.
pub(crate) const SHARED_APERTURE: u32 = 0x5a5a_0000;
/// The high dword of a flat address in a lane's scratch.
pub(crate) const PRIVATE_APERTURE: u32 = 0x6b6b_0000;
/// The high dword of an address in GDS.
pub(crate) const REGION: u32 = 0x7c7c_1357;
/// The high dword of an access that is out of range: a load gives zero and a store is dropped.
pub(crate) const NOWHERE: u32 = 0x7d7d_2468;
/// The address of an access through a descriptor that has no offset in range.
pub(crate) const SEALED: u64 = (NOWHERE as u64) << 32 | 1 << 31;
/// The high dword of an access whose fate the manuals disagree on.
pub(crate) const DISPUTED: u32 = 0x7e7e_369c;

pub(crate) const KERNARG: u64 = 0x8100_0001_0000;
pub(crate) const DISPATCH_PACKET: u64 = 0x8200_0000_0000;
pub(crate) const QUEUE: u64 = 0x8300_0000_0000;
/// What `S_GETPC_B64` gives.
pub(crate) const PROGRAM_COUNTER: u64 = 0x8400_7fff_0000;
/// The table of the addresses of globals. Its distance from the program counter has a high dword, and carries into it.
pub(crate) const OFFSET_TABLE: u64 = 0x8500_1000_0000;
/// Just below a multiple of 4 GiB, so that a lost carry shows. Some relocations reach no further than 4 GiB ahead.
pub(crate) const GLOBALS: u64 = 0x8400_ffff_ff00;

/// The results of unknown functions: this much for each lane of each of 2^32 questions.
pub(crate) const ANSWERS: u64 = 0xa000_0000_0000;
pub(crate) const ANSWER_BYTES: u32 = 128;
/// Generated pointers are below this.
pub(crate) const USER_END: u64 = 1 << 47;
/// An address is mapped or not together with those that differ only in so many low bits.
pub(crate) const MAPPING_LOG: u32 = 12;

/// The base in a kernel's scratch descriptor.
pub(crate) const SCRATCH_BASE: u64 = 0xc000_0000_0000;
/// Not zero, so that a prologue that forgets to add it is caught.
pub(crate) const SCRATCH_WAVE_OFFSET: u32 = 0x4_0000;
/// The wave's scratch, in which each dword of a lane's private memory is beside those of the other lanes.
pub(crate) const WAVE_SCRATCH: u64 = SCRATCH_BASE + SCRATCH_WAVE_OFFSET as u64;
/// More than any lane's scratch can be.
pub(crate) const PRIVATE_SIZE: u32 = 1 << 24;
/// The private address of the stack pointer on entry to a callable function.
pub(crate) const CALLER_STACK: u32 = 0x1_0000;

/// Where a lane's private byte is.
#[inline(always)]
pub(crate) fn scratch_address(private: u32, lane: usize) -> u64 {
    WAVE_SCRATCH + u64::from(private & !3) * 64 + lane as u64 * 4 + u64::from(private & 3)
}

/// The private address of a byte of the wave's scratch.
pub(crate) fn private_address(address: u64) -> Option<u32> {
    let offset = address.checked_sub(WAVE_SCRATCH).filter(|offset| offset / 64 < PRIVATE_SIZE.into())?;
    Some((offset / 256 * 4 + offset % 4) as u32)
}

/// Where a lane's byte is, or `None` if the access is out of range.
#[inline(always)]
pub(crate) fn resolve(address: u64, offset: u16, lane: usize) -> Result<Option<u64>, Fault> {
    let (low, high) = (address as u32, (address >> 32) as u32);
    let short = low.wrapping_add(offset.into());
    match high {
        ..SHARED_APERTURE => Ok(Some(address + u64::from(offset))),
        SHARED_APERTURE | REGION => Ok(Some(u64::from(high) << 32 | u64::from(short))),
        PRIVATE_APERTURE if short < PRIVATE_SIZE => Ok(Some(scratch_address(short, lane))),
        PRIVATE_APERTURE => Err(Fault::OutsideScratch),
        NOWHERE => Ok(None),
        DISPUTED => Err(Fault::DisputedRange),
        _ => Ok(Some(address.wrapping_add(offset.into()))),
    }
}

/// Through its descriptor, a wave32 interleaves scratch for 32 lanes. Here all scratch has one layout.
#[inline(always)]
pub(crate) fn interleaved_for_64_lanes(address: u64, wave: WaveSize) -> u64 {
    const ROW_BYTES: u64 = 4 * 32;
    match address.checked_sub(WAVE_SCRATCH) {
        Some(offset) if wave == WaveSize::Wave32 && offset / 32 < PRIVATE_SIZE.into() => {
            address + offset / ROW_BYTES * ROW_BYTES
        }
        _ => address,
    }
}

/// A swizzled descriptor of the scratch at `base`, as the driver sets it up.
pub(crate) fn scratch_descriptor(base: u64, target: Target) -> [u32; 4] {
    const ADDS_LANE: u32 = 1 << 23;
    const DWORD_ELEMENTS: u32 = 1 << 19;
    const RAW_WITH_A_FORMAT: u32 = 3 << 28 | 22 << 12;
    let (swizzle, control) = match target.buffer_rules() {
        BufferRules::Gfx6 | BufferRules::Gfx8 | BufferRules::Gfx9 => (1 << 31, DWORD_ELEMENTS),
        BufferRules::Gfx10 => (1 << 31, RAW_WITH_A_FORMAT),
        BufferRules::Gfx11 => (1 << 30, RAW_WITH_A_FORMAT),
    };
    let lanes = (target.wave().lanes().ilog2() - 3) << 21;
    [base as u32, (base >> 32) as u32 | swizzle, u32::MAX, control | lanes | ADDS_LANE]
}

/// The program counter with the sign of its 48 bits extended, on a processor that leaves that to code.
pub(crate) fn whole_program_counter(target: Target) -> u64 {
    PROGRAM_COUNTER | if target.has(Features::ZERO_EXTENDED_PC) { 0xffff << 48 } else { 0 }
}

pub const PAGE_BYTES: u64 = 4 * LANES as u64;

/// Which memory an address is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    Global(u64),
    Local(u32),
    Region(u32),
    Private { address: u32, lane: usize },
}

impl Place {
    pub fn of(address: u64) -> Self {
        match ((address >> 32) as u32, private_address(address)) {
            (SHARED_APERTURE, _) => Self::Local(address as u32),
            (REGION, _) => Self::Region(address as u32),
            (_, Some(private)) => Self::Private { address: private, lane: (address % PAGE_BYTES / 4) as usize },
            _ => Self::Global(address),
        }
    }
}

/// The address of a byte's page, and the position there of its dword.
#[inline(always)]
pub(crate) fn locate(address: u64) -> (u64, usize) {
    (address & !(PAGE_BYTES - 1), (address % PAGE_BYTES / 4) as usize)
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Global(address) => write!(f, "memory at {address:#x}"),
            Self::Local(address) => write!(f, "LDS at {address:#x}"),
            Self::Region(address) => write!(f, "GDS at {address:#x}"),
            Self::Private { address, lane } => write!(f, "scratch at {address:#x}, lane {lane}"),
        }
    }
}
