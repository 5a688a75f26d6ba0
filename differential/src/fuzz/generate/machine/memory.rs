//! Loads and stores, in runs near one address.

use wavecheck_isa::{Generation, RegFile};

use super::{Class, I32, Value, Writer};

/// An argument that addresses are made from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Base {
    Local,
    Pointer,
    ScalarPointer,
    ConstantPointer,
    Descriptor,
    ConstantDescriptor,
    Offset,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Local,
    Flat,
    Global,
    GlobalScalarBase,
    Buffer,
    BufferPerLane,
    Scalar,
    ScalarBuffer,
}

const FAMILIES: [(Family, Generation); 9] = [
    (Family::Local, Generation::Gfx6),
    (Family::Local, Generation::Gfx6),
    (Family::Flat, Generation::Gfx7),
    (Family::Global, Generation::Gfx9),
    (Family::GlobalScalarBase, Generation::Gfx9),
    (Family::Buffer, Generation::Gfx6),
    (Family::BufferPerLane, Generation::Gfx6),
    (Family::Scalar, Generation::Gfx6),
    (Family::ScalarBuffer, Generation::Gfx6),
];

#[derive(Clone, Copy)]
struct Access {
    family: Family,
    stores: bool,
    dwords: u32,
    /// In bytes.
    offset: u32,
}

impl Writer<'_> {
    pub(super) fn accesses(&mut self) {
        let exists = |(_, first): &&(Family, Generation)| *first <= self.menu.target.generation();
        let family = self.dice.pick(&FAMILIES.iter().filter(exists).map(|(family, _)| *family).collect::<Vec<_>>());
        let can_store = !matches!(family, Family::Scalar | Family::ScalarBuffer);
        let (stores, dwords) = (self.dice.percent(40), self.dice.pick(&[1, 1, 1, 2]));
        let (mut offset, stride) = match family {
            Family::Local => {
                (self.dice.pick(&[0, 8, 1016, 4096, 32768]), self.dice.pick(&[1, 1, 2, 64, 128, 255, 256]))
            }
            _ => (self.dice.pick(&[0, 4, 16, 500]), self.dice.pick(&[1, 1, 1, 1, 0, 2])),
        };
        let mut run = Vec::new();
        for _ in 0..self.dice.between(2..=4) {
            let dwords = if self.dice.percent(15) { 3 - dwords } else { dwords };
            let stores = can_store && stores != self.dice.percent(15);
            let aligned = if family == Family::Local { u32::next_multiple_of(offset, 4 * dwords) } else { offset };
            run.insert(
                self.dice.below(run.len() as u32 + 1) as usize,
                Access { family, stores, dwords, offset: aligned },
            );
            offset += 4 * dwords * stride;
        }
        let computes_addresses = !self.is_allocated() && self.dice.percent(40);
        for access in run {
            self.access(access, computes_addresses);
            if self.dice.percent(15) {
                self.arithmetic(None);
            }
        }
    }

    fn base(&mut self, base: Base) -> Value {
        if let Some(&(_, value)) = self.bases.iter().find(|(known, _)| *known == base) {
            return value;
        }
        let value = self.argument(match base {
            Base::Local | Base::Offset => Class::V32,
            Base::Pointer => Class::V64,
            Base::ScalarPointer | Base::ConstantPointer => Class::S64,
            Base::Descriptor | Base::ConstantDescriptor => Class::S128,
        });
        self.bases.push((base, value));
        value
    }

    /// The pointer plus a constant, added one half at a time.
    fn displaced(&mut self, pointer: Value) -> Value {
        let distance = self.dice.pick(&[2048, 4096, 6144, 8192, 12288, -4096, -2048]);
        let addend = self.temporary(Class::S32, &format!("S_MOV_B32 {distance}"));
        let [low, high] = [0, 1].map(|index| pointer.part(Class::V32, index));
        let [sum, carry, unused, upper] =
            [Class::V32, Class::Mask, Class::Mask, Class::V32].map(|class| self.fresh(class));
        let results = |writer: &Self, value, mask| format!("{}, {}", writer.definition(value), writer.definition(mask));
        self.emit(format!("{} = V_ADD_CO_U32_e64 {low}, {addend}, 0, implicit $exec", results(self, sum, carry)));
        let carry = if self.dice.percent(5) { self.existing(Class::Mask) } else { carry };
        let extension = distance >> 31;
        self.emit(format!(
            "{} = V_ADDC_U32_e64 {high}, {extension}, {carry}, 0, implicit $exec",
            results(self, upper, unused)
        ));
        let address = self.join(Class::V64, &[sum, upper]);
        self.scope.mark_used(address)
    }

    fn access(&mut self, Access { family, stores, dwords, offset }: Access, computes_address: bool) {
        let generation = self.menu.target.generation();
        let is_scalar = matches!(family, Family::Scalar | Family::ScalarBuffer);
        let class = Class::of(if is_scalar { RegFile::Sgpr } else { RegFile::Vgpr }, 32 * dwords);
        let data = if stores { format!("{}, ", self.operand(class, I32)) } else { String::new() };
        let verb = if stores { "STORE" } else { "LOAD" };
        let width = if dwords == 1 { "DWORD" } else { "DWORDX2" };
        let cache = u8::from(self.dice.percent(5));
        let (operation, space) = match family {
            Family::Local => {
                let (suffix, m0) = if generation < Generation::Gfx9 { ("", "implicit $m0, ") } else { ("_gfx9", "") };
                if !m0.is_empty() && !self.listing.arguments.iter().any(|line| line.starts_with("$m0")) {
                    self.listing.arguments.push("$m0 = S_MOV_B32 -1".into());
                }
                let (verb, address) = (if stores { "WRITE" } else { "READ" }, self.base(Base::Local));
                let (bits, offset) = (32 * dwords, offset & 0xffff);
                (format!("DS_{verb}_B{bits}{suffix} {address}, {data}{offset}, 0, {m0}implicit $exec"), 3)
            }
            Family::Flat | Family::Global => {
                let pointer = self.base(Base::Pointer);
                let address = if computes_address { self.displaced(pointer) } else { pointer };
                let offset = if computes_address || generation < Generation::Gfx9 { 0 } else { offset };
                let operands = format!("{address}, {data}{offset}, {cache}, implicit $exec");
                match family {
                    Family::Flat => (format!("FLAT_{verb}_{width} {operands}, implicit $flat_scr"), 0),
                    _ => (format!("GLOBAL_{verb}_{width} {operands}"), 1),
                }
            }
            Family::GlobalScalarBase => {
                let (pointer, lanes) = (self.base(Base::ScalarPointer), self.base(Base::Offset));
                let address = if stores { format!("{lanes}, {data}{pointer}") } else { format!("{pointer}, {lanes}") };
                (format!("GLOBAL_{verb}_{width}_SADDR {address}, {offset}, {cache}, implicit $exec"), 1)
            }
            Family::Buffer | Family::BufferPerLane => {
                let (mode, lanes) = match family {
                    Family::Buffer => ("OFFSET", String::new()),
                    _ => ("OFFEN", format!("{}, ", self.base(Base::Offset))),
                };
                let descriptor = self.base(Base::Descriptor);
                let swizzle_and_more = if self.menu.dialect.0 <= 15 { "0, 0" } else { "0" };
                let operands = format!("{data}{lanes}{descriptor}, 0, {offset}, {cache}, {swizzle_and_more}");
                (format!("BUFFER_{verb}_{width}_{mode} {operands}, implicit $exec"), 1)
            }
            Family::Scalar | Family::ScalarBuffer => {
                let (stem, base) = match family {
                    Family::Scalar => ("S_LOAD", self.base(Base::ConstantPointer)),
                    _ => ("S_BUFFER_LOAD", self.base(Base::ConstantDescriptor)),
                };
                let offset = if generation < Generation::Gfx8 { offset / 4 } else { offset };
                (format!("{stem}_{width}_IMM {base}, {offset}, 0"), 4)
            }
        };
        let promise = if is_scalar { "dereferenceable invariant " } else { "" };
        let (verb, align) = (verb.to_lowercase(), if family == Family::Local { 4 * dwords } else { 4 });
        let operation =
            format!("{operation} :: ({promise}{verb} (s{}), align {align}, addrspace {space})", 32 * dwords);
        if stores {
            return self.emit(operation);
        }
        let result = self.fresh(class);
        let class_name = if class == Class::S32 { "sreg_32_xm0_xexec" } else { class.name(self.menu.target) };
        self.emit(format!("{} = {operation}", result.definition(class_name)));
        self.scope.add(result);
    }
}
