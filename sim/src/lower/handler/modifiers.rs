//! The modifiers of a vector source, and the selectors of SDWA.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::Half;
use wavecheck_isa::valu::Field;

use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::{Lowered, Obstacle};

bitflags::bitflags! {
    /// Some bits mean one thing in VOP3 and another in VOP3P.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Modifiers: i64 {
        const NEG = 1;
        const ABS = 2;
        const NEG_HIGH = 2;
        const OP_SEL = 4;
        const OP_SEL_HIGH = 8;
        /// In the first source's modifiers, of a VOP3 instruction.
        const DST_OP_SEL = 8;
        const SELECTS = Self::OP_SEL.bits() | Self::OP_SEL_HIGH.bits();
        const _ = !0;
    }
}

impl Modifiers {
    /// Those of a source, which may only have the `allowed` ones.
    pub fn of(at: &Decoded<'_>, source: usize, allowed: Self) -> Lowered<Self> {
        let field = Field::Modifiers(source);
        let value = at.immediate(field)?;
        Some(Self::from_bits_retain(value))
            .filter(|&all| allowed.contains(all))
            .ok_or(Obstacle::Immediate { field, value })
    }

    pub fn only_if(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    /// Applies `abs`, then `neg`.
    pub fn signed(self, value: Value<'_>) -> Value<'_> {
        let value = if self.contains(Self::ABS) { value.fabs() } else { value };
        if self.contains(Self::NEG) { value.fneg() } else { value }
    }

    /// The half of a dword that `op_sel` picks.
    pub fn selected_half(self, dword: Value<'_>) -> Value<'_> {
        dword.slice(if self.contains(Self::OP_SEL) { 16 } else { 0 }, 16)
    }

    /// The element of a packed source that goes to one half of the operation.
    pub fn packed_element(self, whole: Value<'_>, half: Half) -> Value<'_> {
        let (select, neg) = match half {
            Half::Low => (Self::OP_SEL, Self::NEG),
            Half::High => (Self::OP_SEL_HIGH, Self::NEG_HIGH),
        };
        let bits = whole.bits() / 2;
        let element = whole.slice(if self.contains(select) { bits } else { 0 }, bits);
        if self.contains(neg) { element.fneg() } else { element }
    }
}

/// The part of a register that an SDWA selector names.
pub(super) struct SdwaPart {
    pub offset: u32,
    pub bits: u32,
}

impl SdwaPart {
    pub fn of(at: &Decoded<'_>, field: Field) -> Lowered<Self> {
        match at.immediate(field)? {
            byte @ 0..=3 => Ok(Self { offset: 8 * byte as u32, bits: 8 }),
            4 => Ok(Self { offset: 0, bits: 16 }),
            5 => Ok(Self { offset: 16, bits: 16 }),
            6 => Ok(Self { offset: 0, bits: 32 }),
            value => Err(Obstacle::Immediate { field, value }),
        }
    }
}
