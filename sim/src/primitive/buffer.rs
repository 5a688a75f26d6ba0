//! Buffer addressing and range checks.

use wavecheck_isa::{BufferRules, WaveSize};

use crate::machine::layout::{DISPUTED, NOWHERE, SEALED, interleaved_for_64_lanes};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BufferMode {
    Offset,
    /// An index is given, even if it is zero.
    Indexed,
    /// The index and offset operands are the low and high dwords of an address.
    Addr64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BufferAccess {
    pub rules: BufferRules,
    pub wave: WaveSize,
    pub mode: BufferMode,
    /// The access converts by a format.
    pub formatted: bool,
    /// How far past its first byte lies the last one of an access that is checked as a whole.
    pub reach: u8,
    /// The two low bits of the address are ignored, unless the mode for unaligned accesses is on.
    pub dword: bool,
    pub is_unaligned: bool,
}

impl BufferAccess {
    /// The address, whose high dword is [`NOWHERE`] when out of range.
    #[inline(always)]
    pub fn address(self, descriptor: [u32; 4], index: u32, offset: u32, soffset: u32, lane: u32) -> u64 {
        let [base_low, base_high, records, control] = descriptor;
        let base = (u64::from(base_high & 0xffff) << 32 | u64::from(base_low)).wrapping_add(soffset.into());
        let is_scratch = self.mode != BufferMode::Addr64 && self.swizzled_element_log(base_high, control).is_some();
        let align = if self.dword && (is_scratch || !self.is_unaligned) { !3 } else { !0 };
        if self.mode == BufferMode::Addr64 {
            let sum = base.wrapping_add(u64::from(offset) << 32 | u64::from(index));
            // A negative base has only 48 bits, and the carry out of those is lost.
            return if sum >> 48 == 1 { sum - (1 << 48) } else { sum } & align;
        }

        let add_lane = control >> 23 & 1 != 0;
        let indexed = self.mode == BufferMode::Indexed;
        let element_log = self.swizzled_element_log(base_high, control);
        let long_stride = add_lane && !self.formatted && matches!(self.rules, BufferRules::Gfx8 | BufferRules::Gfx9);
        let stride = (base_high >> 16 & 0x3fff) | if long_stride { (control >> 15 & 15) << 14 } else { 0 };
        let index_replaces_lane = indexed && self.rules == BufferRules::Gfx11;
        let index = index.wrapping_add(if add_lane && !index_replaces_lane { lane } else { 0 });
        let position = if let Some(element_log) = element_log {
            let lanes_log = 3 + (control >> 21 & 3);
            let within = offset & ((1 << element_log) - 1);
            let row = u64::from(index >> lanes_log) * u64::from(stride) + u64::from(offset - within);
            (row << lanes_log) + u64::from(((index & ((1 << lanes_log) - 1)) << element_log) + within)
        } else {
            index.wrapping_mul(stride).wrapping_add(offset).into()
        };

        let (swizzled, reach, past_records) = (element_log.is_some(), u64::from(self.reach), index >= records);
        // Whether the access is out of range by the most lenient reading of the manuals, and by the strictest.
        let in_bytes = |at: u64| (at >= records.into(), at + reach + u64::from(soffset) >= records.into());
        let in_records = |strided: bool| {
            let past_stride = |at: u64| past_records || strided && at >= stride.into();
            (past_stride(offset.into()), past_stride(u64::from(offset) + reach))
        };
        // LLVM merges neighbouring accesses with a format, as if each component were checked alone.
        let surely = |(by_its_start, by_its_end): (bool, bool)| {
            (if self.formatted { by_its_start } else { by_its_end }, by_its_end)
        };
        let (surely_out, maybe_out) = match (self.rules, control >> 28 & 3) {
            // Where the lane is added, the format's bits are part of the stride.
            (BufferRules::Gfx6 | BufferRules::Gfx8 | BufferRules::Gfx9, _)
                if control >> 15 & 15 == 0 && !add_lane && !self.formatted =>
            {
                return SEALED;
            }
            (BufferRules::Gfx6, _) if stride == 0 => in_bytes(position),
            (BufferRules::Gfx6, _) => in_records(indexed || add_lane),
            (BufferRules::Gfx8, _) if stride == 0 || !swizzled => in_bytes(position),
            (BufferRules::Gfx8, _) => in_records(true),
            (BufferRules::Gfx9, _) if add_lane && !indexed => (false, false),
            (BufferRules::Gfx9, _) if indexed && stride != 0 => in_records(false),
            (BufferRules::Gfx9, _) => in_bytes(offset.into()),
            // From here on the descriptor says what is checked, and one without a format is not bound to memory.
            _ if control >> 12 & 0x7f == 0 => return SEALED,
            (_, 0) if stride == 0 => return SEALED,
            (_, 1) => in_records(false),
            (_, 2) => (records == 0, records == 0),
            (BufferRules::Gfx10, 0) => in_records(true),
            (BufferRules::Gfx10, _) => in_bytes(if swizzled { position } else { offset.into() }),
            (BufferRules::Gfx11, check) if check == 0 || swizzled && stride != 0 => surely(in_records(true)),
            (BufferRules::Gfx11, _) => surely(in_bytes(offset.into())),
        };
        match (surely_out, maybe_out) {
            (true, _) => u64::from(NOWHERE) << 32,
            (false, true) => u64::from(DISPUTED) << 32,
            (false, false) => interleaved_for_64_lanes(base.wrapping_add(position) & align, self.wave),
        }
    }

    /// The size of the pieces in which lanes' bytes are interleaved, if they are.
    #[inline(always)]
    fn swizzled_element_log(self, base_high: u32, control: u32) -> Option<u32> {
        match (self.rules, base_high >> 30) {
            (BufferRules::Gfx11, 3) => Some(4),
            (BufferRules::Gfx11, 1 | 2) => Some(2),
            (_, 0 | 1) => None,
            (BufferRules::Gfx6 | BufferRules::Gfx8, _) => Some(1 + (control >> 19 & 3)),
            _ => Some(2),
        }
    }
}
