//! Accesses through a buffer fat pointer, which is a descriptor and an offset.

use super::code::{Reg, list};
use super::translator::Translator;
use crate::ir::layout::Kind;
use crate::ir::untranslatable::{Read, unsupported};
use crate::ty::AddressSpace;

/// The bits of a descriptor's second dword that hold the stride and turn swizzling on.
const STRIDE_AND_SWIZZLE: u32 = 0xffff_0000;
/// That of its fourth dword which adds the lane to the index.
const ADDS_LANE: u32 = 1 << 23;

/// A resource, with an offset above it.
const FAT_POINTER: AddressSpace = AddressSpace(7);
pub(super) const RESOURCE: AddressSpace = AddressSpace(8);

pub(super) fn is_fat(kind: Kind) -> bool {
    kind.element.address_space() == Some(FAT_POINTER)
}

/// What an access is split into.
pub(super) fn buffer_piece(kind: Kind, align: u64) -> Read<Kind> {
    let fits = |bits: &u32| kind.bits().is_multiple_of(*bits) && align >= u64::from(bits / 8);
    [32, 16, 8]
        .into_iter()
        .find(fits)
        .map_or_else(|| unsupported("part of a byte in a buffer"), |bits| Ok(Kind::int(bits)))
}

impl Translator<'_> {
    /// LLVM asks for a raw descriptor. What an access in pieces narrower than a dword reaches depends on how llc
    /// splits it, unless it is aligned and lies on one side of the buffer's end.
    pub fn require_plain_buffer(&mut self, pointer: Reg, parts: &[(u64, Kind)], align: u64) {
        let Some(&(last_offset, last)) = parts.last().filter(|_| is_fat(pointer.kind)) else { return };
        let (resource, offset) = self.fat_parts(pointer);
        let descriptor = self.code.reinterpret(resource, Kind::int(128));
        let [base, high, records, control] = self.code.split(descriptor, Kind::int(32))[..] else { return };
        self.require_clear(high, STRIDE_AND_SWIZZLE.into());
        self.require_clear(control, ADDS_LANE.into());
        if align >= 4 && parts.iter().all(|(_, kind)| kind.bits().is_multiple_of(32)) {
            return;
        }
        let address = self.code.binary("G_ADD", base, offset);
        self.require_clear(address, align.clamp(1, 4) - 1);
        let room = self.code.binary("G_SUB", records, offset);
        let last_in_range = self.code.with_constant("G_SUB", room, 1);
        let last_byte = last_offset + u64::from(last.bits().div_ceil(8)) - 1;
        let is_on_one_side = self.code.compare("uge", last_in_range, last_byte);
        self.code.require(is_on_one_side);
    }

    fn require_clear(&mut self, value: Reg, mask: u64) {
        let bits = self.code.with_constant("G_AND", value, mask);
        let is_clear = self.code.compare("eq", bits, 0);
        self.code.require(is_clear);
    }

    /// The operands of a buffer intrinsic, from the resource on.
    pub fn buffer_place(&mut self, pointer: Reg, extra: u32) -> String {
        let (resource, offset) = self.fat_parts(pointer);
        let offset = self.code.with_constant("G_ADD", offset, extra);
        format!("{resource}, {offset}, {}, 0", self.code.constant(Kind::int(32), 0))
    }

    pub fn fat_parts(&mut self, pointer: Reg) -> (Reg, Reg) {
        let bits = self.code.reinterpret(pointer, Kind::int(160));
        let dwords = self.code.split(bits, Kind::int(32));
        let resource = self.code.merge(&dwords[..4]);
        (self.code.reinterpret(resource, Kind::pointer(RESOURCE)), dwords[4])
    }

    /// `operation` is as `atomicrmw` names it, in capitals.
    pub fn buffer_atomic(&mut self, operation: &str, pointer: Reg, operands: &[Reg]) -> Read<Reg> {
        let kind = operands[0].kind;
        let name = match operation {
            _ if !matches!(kind.element.bits(), 32 | 64) => {
                return unsupported("a narrow atomic through a fat pointer");
            }
            "XCHG" => "swap".to_owned(),
            "MIN" | "MAX" => format!("s{}", operation.to_lowercase()),
            "ADD" | "SUB" | "AND" | "OR" | "XOR" | "UMIN" | "UMAX" | "FADD" | "FMIN" | "FMAX" | "CMPSWAP" => {
                operation.to_lowercase()
            }
            _ => return unsupported(format!("atomicrmw {} through a fat pointer", operation.to_lowercase())),
        };
        let (name, place) =
            (format!("intrinsic(@llvm.amdgcn.raw.ptr.buffer.atomic.{name})"), self.buffer_place(pointer, 0));
        Ok(self.code.define(kind, format_args!("G_INTRINSIC {name}, {}, {place}", list(operands))))
    }
}
