//! Generic loads and stores.

use wavecheck_isa::{AddressSpace, Type};

use super::value::Number::{self, Integer};
use super::value::{GenericValue, S16, S32, S64};
use super::writer::Writer;

impl Writer<'_> {
    /// An address, and the end of a memory operand for an access of this type.
    fn address(&mut self, accessed: Type, stores: bool) -> (GenericValue, String) {
        let spaces = [AddressSpace::GLOBAL, AddressSpace::GLOBAL, AddressSpace::LOCAL, AddressSpace::CONSTANT];
        let space = self.dice.pick(&spaces[..if stores { 3 } else { 4 }]);
        let known = self.pointers.iter().find(|(known, _)| *known == space).map(|(_, pointer)| *pointer);
        let mut address = known.unwrap_or_else(|| {
            let pointer = self.argument(Type::pointer(space), self.dice.percent(self.uniform_percent));
            self.pointers.push((space, pointer));
            pointer
        });
        let natural = accessed.bits().div_ceil(8).next_power_of_two().min(16);
        let align = if self.dice.percent(65) { natural } else { self.dice.pick(&[1, 2, 4]) };
        while self.dice.percent(40) {
            let offset_type = Type::scalar(space.pointer_bits());
            let distance = self.dice.pick(&[1, 2, 3, 255, 256, 1024, 4096, -1]) * i64::from(align);
            let offset = self.integer(offset_type, distance);
            address = self.temporary(address.ty, &format!("G_PTR_ADD {address}, {offset}"));
        }
        (address, format!("({accessed}), align {align}, addrspace {}", space.0))
    }

    pub(super) fn load(&mut self, ty: Type) -> Option<GenericValue> {
        let (address, access) = ty.element().bits().is_multiple_of(8).then(|| self.address(ty, false))?;
        Some(self.define(ty, &format!("G_LOAD {address} :: (load {access})")))
    }

    pub(super) fn extending_load(&mut self, ty: Type) -> Option<GenericValue> {
        let bits = Some(self.dice.pick(&[8, 8, 16, 16, 24, 32])).filter(|&bits| bits < ty.bits() && !ty.is_vector())?;
        let (address, access) = self.address(Type::scalar(bits), false);
        let opcode = self.dice.pick(&["G_SEXTLOAD", "G_SEXTLOAD", "G_ZEXTLOAD"]);
        Some(self.define(ty, &format!("{opcode} {address} :: (load {access})")))
    }

    pub(super) fn store(&mut self, ty: Type) {
        let ty = if ty.element().bits().is_multiple_of(8) { ty } else { S32 };
        let truncates = !ty.is_vector() && ty.bits() > 16 && self.dice.percent(20);
        let data = self.operand_or_constant(ty, Integer, 10);
        let (address, access) = self.address(if truncates { Type::scalar(self.dice.pick(&[8, 16])) } else { ty }, true);
        self.listing.lines.push(format!("G_STORE {data}, {address} :: (store {access})"));
    }

    pub(super) fn atomic(&mut self, ty: Type) -> Option<GenericValue> {
        let space = [S32, S64].contains(&ty).then(|| self.dice.pick(&[AddressSpace::GLOBAL, AddressSpace::LOCAL]))?;
        let (address, data) =
            (self.argument(Type::pointer(space), self.dice.percent(30)), self.operand_or_constant(ty, Integer, 30));
        let operation = self.dice.pick(&["ADD", "SUB", "AND", "OR", "XOR", "MIN", "UMAX", "XCHG"]);
        let access = format!("(load store monotonic ({ty}), addrspace {})", space.0);
        Some(self.define(ty, &format!("G_ATOMICRMW_{operation} {address}, {data} :: {access}")))
    }

    pub(super) fn through_stack(&mut self, ty: Type, number: Number) -> Option<GenericValue> {
        let value = (ty.element().bits().is_multiple_of(8) && ty.bits() <= 128).then(|| self.operand(ty, number))?;
        let object = self.listing.new_stack_object();
        let address = self.temporary(Type::pointer(AddressSpace::PRIVATE), &format!("G_FRAME_INDEX %stack.{object}"));
        self.listing.lines.push(format!("G_STORE {value}, {address} :: (store ({ty}), align 4, addrspace 5)"));
        Some(self.define(ty, &format!("G_LOAD {address} :: (load ({ty}), align 4, addrspace 5)")))
    }

    /// A byte offset into a buffer.
    fn buffer_offset(&mut self) -> GenericValue {
        let constant = self.integer(S32, self.dice.pick(&[0, 4, 64, 4032, 4092, 4096, 5000]));
        if self.dice.percent(20) {
            return constant;
        }
        let variable = self.argument(S32, self.dice.percent(30));
        if self.dice.percent(40) { variable } else { self.temporary(S32, &format!("G_ADD {variable}, {constant}")) }
    }

    /// Writes a load of a type of its own choosing, and gives the result if that is the type asked for.
    pub(super) fn scalar_buffer_load(&mut self, wanted: Type) -> Option<GenericValue> {
        let ty = self.dice.pick(&[S32, S32.vector(2), S32.vector(4), S32.vector(8), S32.vector(16)]);
        let (descriptor, offset) = (self.argument(S32.vector(4), self.dice.percent(70)), self.buffer_offset());
        let access = format!("(dereferenceable invariant load (s{}), align 4)", ty.bits());
        Some(self.define(ty, &format!("G_AMDGPU_S_BUFFER_LOAD {descriptor}, {offset}, 0 :: {access}")))
            .filter(|_| ty == wanted)
    }

    /// Like `scalar_buffer_load`.
    pub(super) fn typed_buffer_load(&mut self, wanted: Type) -> Option<GenericValue> {
        let (suffix, element) = self.dice.pick(&[("", S32), ("_D16", S16)]);
        let ty = self.dice.pick(&[element, element.vector(2), element.vector(3), element.vector(4)]);
        let descriptor = self.argument(S32.vector(4), self.dice.percent(70));
        let (index, lanes, base) =
            (self.argument(S32, false), self.buffer_offset(), self.argument(S32, self.dice.percent(70)));
        let format = self.dice.pick(&[1, 2, 3, 5, 10, 12]) | self.dice.pick(&[0, 1, 4, 5]) << 4;
        let (offset, indexed) = (self.dice.pick(&[0, 4, 4080]), self.dice.pick(&[0, -1]));
        let operands = format!("{descriptor}, {index}, {lanes}, {base}, {offset}, {format}, 0, {indexed}");
        let load = format!("G_AMDGPU_TBUFFER_LOAD_FORMAT{suffix} {operands} :: (dereferenceable load ({ty}), align 1)");
        Some(self.define(ty, &load)).filter(|_| ty == wanted)
    }
}
