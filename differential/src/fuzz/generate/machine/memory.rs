//! Loads and stores, in runs near one address.

use wavecheck_isa::opcode::{
    Atomic, AtomicOp, BufferAction, BufferAddressing, BufferOp, Descriptor, FlatAction, FlatAddressing, FlatOp,
    FlatSegment, FormatSource, LocalOp, Operation, Properties, ScalarAction, ScalarBase, ScalarMemoryOp, ScalarOffset,
    Transfer,
};
use wavecheck_isa::valu::{Field, Form};
use wavecheck_isa::{AddressSpace, Features, PhysReg, RegFile};

use super::value::{Class, I32, MachineValue};
use super::writer::{Base, Writer};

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

#[derive(Clone, Copy)]
struct Access {
    family: Family,
    stores: bool,
    dwords: u32,
    /// In bytes.
    offset: u32,
}

const FAMILIES: [Family; 9] = {
    use Family::*;
    [Local, Local, Flat, Global, GlobalScalarBase, Buffer, BufferPerLane, Scalar, ScalarBuffer]
};

impl Access {
    fn operation(self) -> Operation {
        let transfer = Transfer::of(4 * self.dwords);
        let flat = |segment, addressing| {
            let action = if self.stores { FlatAction::Store(transfer) } else { FlatAction::Load(transfer) };
            Operation::Flat(FlatOp { segment, addressing, action })
        };
        let buffer = |addressing| {
            let action = if self.stores { BufferAction::Store(transfer) } else { BufferAction::Load(transfer) };
            Operation::Buffer(BufferOp { action, addressing, format: FormatSource::Descriptor })
        };
        let scalar = |base| {
            Operation::ScalarMemory(ScalarMemoryOp {
                action: ScalarAction::Load(transfer),
                base,
                offset: ScalarOffset::Immediate,
            })
        };
        match self.family {
            Family::Local if self.stores => Operation::Local(LocalOp::Write(transfer)),
            Family::Local => Operation::Local(LocalOp::Read(transfer)),
            Family::Flat => flat(FlatSegment::Flat, FlatAddressing::Vector),
            Family::Global => flat(FlatSegment::Global, FlatAddressing::Vector),
            Family::GlobalScalarBase => flat(FlatSegment::Global, FlatAddressing::Both),
            Family::Buffer => buffer(BufferAddressing::Neither),
            Family::BufferPerLane => buffer(BufferAddressing::Offset),
            Family::Scalar => scalar(ScalarBase::Pointer),
            Family::ScalarBuffer => scalar(ScalarBase::Buffer),
        }
    }
}

impl Family {
    fn is_scalar(self) -> bool {
        matches!(self, Self::Scalar | Self::ScalarBuffer)
    }

    fn space(self) -> AddressSpace {
        match self {
            Self::Local => AddressSpace::LOCAL,
            Self::Flat => AddressSpace::FLAT,
            Self::Global | Self::GlobalScalarBase | Self::Buffer | Self::BufferPerLane => AddressSpace::GLOBAL,
            Self::Scalar | Self::ScalarBuffer => AddressSpace::CONSTANT,
        }
    }

    /// The argument that an operand of this name gets.
    fn base(self, field: Field) -> Option<Base> {
        Some(match (field, self) {
            (Field::Address, Self::Local) => Base::Local,
            (Field::Address, Self::Flat | Self::Global) => Base::Pointer,
            (Field::Address, _) => Base::Offset,
            (Field::Base, Self::Scalar) => Base::ConstantPointer,
            (Field::Base, _) => Base::ScalarPointer,
            (Field::Resource, Self::ScalarBuffer) => Base::ConstantDescriptor,
            (Field::Resource, _) => Base::Descriptor,
            _ => return None,
        })
    }
}

impl Writer<'_> {
    pub(super) fn accesses(&mut self) {
        let load = |family| Access { family, stores: false, dwords: 1, offset: 0 }.operation();
        let exists = |&family: &Family| self.menu.find(load(family), Form::Bare).is_some();
        let family = self.dice.pick(&FAMILIES.into_iter().filter(exists).collect::<Vec<_>>());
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
            let stores = !family.is_scalar() && stores != self.dice.percent(15);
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

    /// On LDS or through a pointer, at the base that other accesses have.
    pub(super) fn atomic(&mut self) -> Option<MachineValue> {
        use AtomicOp::{Add, And, Increment, Or, SignedMin, Sub, UnsignedMax, Xor};
        let how = Atomic { op: self.dice.pick(&[Add, Sub, And, Or, Xor, SignedMin, UnsignedMax, Increment]), bits: 32 };
        let flat = |segment| {
            Operation::Flat(FlatOp { segment, addressing: FlatAddressing::Vector, action: FlatAction::Atomic(how) })
        };
        let (family, operation) = self.dice.pick(&[
            (Family::Local, Operation::Local(LocalOp::Atomic(how))),
            (Family::Flat, flat(FlatSegment::Flat)),
            (Family::Global, flat(FlatSegment::Global)),
        ]);
        let opcode = Descriptor::doing(operation, Form::Bare)
            .find(|one| one.results == Some(1) && one.is_available(self.menu.target))?;
        self.allow_all_lds(opcode);
        let text = opcode.spell(self.menu.dialect, |field| match (field, family.base(field)) {
            (_, Some(base)) => self.base(base).to_string(),
            (Field::Data, _) => self.operand(Class::V32, I32).to_string(),
            (Field::CachePolicy, _) => "1".to_owned(),
            _ => "0".to_owned(),
        });
        Some(
            self.define(Class::V32, &format!("{text} :: (load store monotonic (s32), addrspace {})", family.space().0)),
        )
    }

    fn allow_all_lds(&mut self, opcode: &Descriptor) {
        if opcode.is(Properties::READS_M0) && !self.listing.arguments.iter().any(|line| line.starts_with("$m0")) {
            self.listing.arguments.push("$m0 = S_MOV_B32 -1".into());
        }
    }

    fn base(&mut self, base: Base) -> MachineValue {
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
    fn displaced(&mut self, pointer: MachineValue) -> MachineValue {
        let distance = self.dice.pick(&[2048, 4096, 6144, 8192, 12288, -4096, -2048]);
        let addend = self.temporary(Class::S32, &format!("S_MOV_B32 {distance}"));
        let [low, high] = [0, 1].map(|index| pointer.part(Class::V32, index));
        let [sum, carry, unused, upper] =
            [Class::V32, self.mask(), self.mask(), Class::V32].map(|class| self.fresh(class));
        let results = |writer: &Self, value, mask| format!("{}, {}", writer.definition(value), writer.definition(mask));
        self.emit(format!("{} = V_ADD_CO_U32_e64 {low}, {addend}, 0, implicit $exec", results(self, sum, carry)));
        let carry = if self.dice.percent(5) { self.existing(self.mask()) } else { carry };
        let extension = distance >> 31;
        self.emit(format!(
            "{} = V_ADDC_U32_e64 {high}, {extension}, {carry}, 0, implicit $exec",
            results(self, upper, unused)
        ));
        let address = self.join(Class::V64, &[sum, upper]);
        self.scope.mark_used(address)
    }

    fn access(&mut self, access: Access, computes_address: bool) {
        let (Access { family, stores, dwords, offset }, target) = (access, self.menu.target);
        let Some(opcode) = self.menu.find(access.operation(), Form::Bare) else { return };
        self.allow_all_lds(opcode);
        let class = Class::of(if family.is_scalar() { RegFile::Sgpr } else { RegFile::Vgpr }, 32 * dwords);
        let offset = match family {
            Family::Local => offset & 0xffff,
            Family::Flat | Family::Global if computes_address || !target.has(Features::FLAT_OFFSETS) => 0,
            Family::Scalar | Family::ScalarBuffer if target.has(Features::DWORD_SCALAR_OFFSETS) => offset / 4,
            _ => offset,
        };
        let operation = opcode.spell(self.menu.dialect, |field| match (field, family.base(field)) {
            (_, Some(Base::Pointer)) if computes_address => {
                let pointer = self.base(Base::Pointer);
                self.displaced(pointer).to_string()
            }
            (_, Some(base)) => self.base(base).to_string(),
            (Field::Data, _) => self.operand(class, I32).to_string(),
            (Field::ScalarOffset, _) if target.has(Features::RESTRICTED_SCALAR_OFFSET) => PhysReg::NULLS[0].to_string(),
            (Field::Offset, _) => offset.to_string(),
            (Field::CachePolicy, _) if !family.is_scalar() => u8::from(self.dice.percent(5)).to_string(),
            _ => "0".to_owned(),
        });
        let promise = if family.is_scalar() { "dereferenceable invariant " } else { "" };
        let (verb, space) = (if stores { "store" } else { "load" }, family.space().0);
        let align = if family == Family::Local { 4 * dwords } else { 4 };
        let operation =
            format!("{operation} :: ({promise}{verb} (s{}), align {align}, addrspace {space})", 32 * dwords);
        if stores {
            return self.emit(operation);
        }
        let result = self.fresh(class);
        let class_name = if class == Class::S32 { "sreg_32_xm0_xexec" } else { class.name(target) };
        self.emit(format!("{} = {operation}", result.definition(class_name)));
        self.scope.add(result);
    }
}
