//! A place in a buffer, and its address.

use wavecheck_isa::opcode::BufferAction;

use crate::emit::Value;
use crate::lower::handler::memory::access::Address;
use crate::lower::handler::memory::descriptor::BufferDescriptor;
use crate::micro::{Code, Uniformity};
use crate::primitive::{BufferAccess, BufferMode};

#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub descriptor: BufferDescriptor<'a>,
    pub mode: BufferMode,
    pub index: Value<'a>,
    /// With [`BufferMode::Addr64`], the 64-bit address.
    pub offset: Value<'a>,
    pub soffset: Value<'a>,
    /// The instruction's own format, which overrides the descriptor's.
    pub format: Option<i64>,
    /// The low bits of a dword's address count.
    pub is_unaligned: bool,
}

impl<'a> Place<'a> {
    pub fn checked(self, address: Value<'a>) -> Address<'a> {
        Address { is_in_buffer: self.mode != BufferMode::Addr64, ..address.into() }
    }

    /// The address `extra` bytes on, of an access whose last byte is `reach` further.
    pub fn address(self, extra: u32, reach: u32, action: BufferAction) -> Value<'a> {
        let b = self.offset.builder();
        let formatted = matches!(action, BufferAction::LoadFormat(_) | BufferAction::StoreFormat(_));
        let dword = match action {
            BufferAction::Load(transfer) | BufferAction::LoadToLds(transfer) | BufferAction::Store(transfer) => {
                transfer.bytes >= 4
            }
            _ => !formatted,
        };
        let rules = b.target().buffer_rules();
        let access = BufferAccess {
            rules,
            wave: b.target().wave(),
            mode: self.mode,
            formatted,
            reach: reach as u8,
            dword,
            is_unaligned: self.is_unaligned,
        };
        let offset = self.offset + i64::from(extra);
        let (first, second) = match self.mode {
            BufferMode::Addr64 => (offset.word(0), offset.word(1)),
            BufferMode::Offset | BufferMode::Indexed => (self.index.word(0), offset.word(0)),
        };
        let [d0, d1, d2, d3] = [0, 1, 2, 3].map(|dword| self.descriptor.0.word(dword));
        let sources = b.slots([d0, d1, d2, d3, first, second, self.soffset.word(0)], Uniformity::Varying);
        b.compute_value(Code::BufferAddress(access), Uniformity::Varying, 64, &sources)
    }
}
