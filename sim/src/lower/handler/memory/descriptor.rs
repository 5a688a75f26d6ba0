//! The fields of a buffer descriptor.

use wavecheck_isa::BufferRules;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::valu::Field;

use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;

/// Its 128 bits.
#[derive(Clone, Copy)]
pub(super) struct BufferDescriptor<'a>(pub Value<'a>);

impl<'a> BufferDescriptor<'a> {
    pub fn of(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Self> {
        regs.source(at.operand(Field::Resource)?, 128).map(Self)
    }

    pub fn base(self) -> Value<'a> {
        self.0.zext(48)
    }

    pub fn stride(self) -> Value<'a> {
        self.0.slice(48, 14)
    }

    pub fn swizzles(self) -> Value<'a> {
        self.0.bit(63)
    }

    /// From gfx11, this turns swizzling on too.
    pub fn second_swizzle_bit(self) -> Value<'a> {
        self.0.bit(62)
    }

    pub fn records(self) -> Value<'a> {
        self.0.slice(64, 32)
    }

    /// `dst_sel`: what a formatted load puts in this component.
    pub fn selector(self, component: u32) -> Value<'a> {
        self.0.slice(96 + 3 * component, 3)
    }

    /// Up to gfx9.
    pub fn data_format(self) -> Value<'a> {
        self.0.slice(111, 4)
    }

    /// From gfx10, in the place of the number format and the data format.
    pub fn unified_format(self) -> Value<'a> {
        self.0.slice(108, 7)
    }

    /// As an instruction of the same processor would state it.
    pub fn format(self) -> Value<'a> {
        match self.0.builder().target().buffer_rules() {
            BufferRules::Gfx6 | BufferRules::Gfx8 | BufferRules::Gfx9 => {
                self.data_format().concat(self.0.slice(108, 3))
            }
            BufferRules::Gfx10 => self.unified_format(),
            BufferRules::Gfx11 => self.0.slice(108, 6),
        }
    }

    /// Whether the lane's number is added to the index, as it is for scratch.
    pub fn adds_lane(self) -> Value<'a> {
        self.0.bit(119)
    }

    /// From gfx10, whether `oob_select` holds only the offset against the number of records.
    pub fn has_raw_range(self) -> Value<'a> {
        self.0.slice(124, 2).is(3)
    }
}
