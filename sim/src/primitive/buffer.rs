//! Buffer addressing and range checks.

use wavecheck_isa::BufferRules;

use crate::machine::layout::{DISPUTED, NOWHERE};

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
    pub mode: BufferMode,
    /// The access converts by a format.
    pub formatted: bool,
    /// How far past its first byte lies the last one of an access that is checked as a whole.
    pub reach: u8,
    /// The two low bits of the address are ignored.
    pub dword: bool,
}

impl BufferAccess {
    /// The address, whose high dword is [`NOWHERE`] when out of range.
    #[inline(always)]
    pub fn address(self, descriptor: [u32; 4], index: u32, offset: u32, soffset: u32, lane: u32) -> u64 {
        let [base_low, base_high, records, control] = descriptor;
        let base = (u64::from(base_high & 0xffff) << 32 | u64::from(base_low)).wrapping_add(soffset.into());
        let align = if self.dword { !3 } else { !0 };
        if self.mode == BufferMode::Addr64 {
            return base.wrapping_add(u64::from(offset) << 32 | u64::from(index)) & align;
        }

        let (swizzled, add_lane) = (base_high >> 31 != 0, control >> 23 & 1 != 0);
        let (has_long_strides, has_element_sizes) = match self.rules {
            BufferRules::Gfx6 => (false, true),
            BufferRules::Gfx8 => (true, true),
            BufferRules::Gfx9 => (true, false),
        };
        let long_stride = add_lane && !self.formatted && has_long_strides;
        let stride = (base_high >> 16 & 0x3fff) | if long_stride { (control >> 15 & 15) << 14 } else { 0 };
        let index = index.wrapping_add(if add_lane { lane } else { 0 });
        let position = if swizzled {
            let lanes_log = 3 + (control >> 21 & 3);
            let element_log = if has_element_sizes { 1 + (control >> 19 & 3) } else { 2 };
            let within = offset & ((1 << element_log) - 1);
            let row = u64::from(index >> lanes_log) * u64::from(stride) + u64::from(offset - within);
            (row << lanes_log) + u64::from(((index & ((1 << lanes_log) - 1)) << element_log) + within)
        } else {
            index.wrapping_mul(stride).wrapping_add(offset).into()
        };

        let indexed = self.mode == BufferMode::Indexed;
        let (reach, past_records) = (u64::from(self.reach), index >= records);
        // Whether the access is out of range by the most lenient reading of the manuals, and by the strictest.
        let in_bytes = |at: u64| (at >= records.into(), at + reach + u64::from(soffset) >= records.into());
        let in_records = |strided: bool| {
            let past_stride = |at: u64| past_records || strided && at >= stride.into();
            (past_stride(offset.into()), past_stride(u64::from(offset) + reach))
        };
        let (surely_out, maybe_out) = match self.rules {
            BufferRules::Gfx6 if stride == 0 => in_bytes(position),
            BufferRules::Gfx6 => in_records(indexed || add_lane),
            BufferRules::Gfx8 if stride == 0 || !swizzled => in_bytes(position),
            BufferRules::Gfx8 => in_records(true),
            BufferRules::Gfx9 if add_lane && !indexed => (false, false),
            BufferRules::Gfx9 if indexed && stride != 0 => in_records(false),
            BufferRules::Gfx9 => in_bytes(offset.into()),
        };
        match (surely_out, maybe_out) {
            (true, _) => u64::from(NOWHERE) << 32,
            (false, true) => u64::from(DISPUTED) << 32,
            (false, false) => base.wrapping_add(position) & align,
        }
    }
}
