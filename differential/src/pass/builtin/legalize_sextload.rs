//! Lowers `G_SEXTLOAD` of any shape to aligned loads of one, two or four bytes into 32 bits.

use std::cmp::Ordering;

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Function, Instruction};
use wavecheck_isa::opcode::{Extension, GenericMemoryOp, Sign};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{AddressSpace, Target, Type};

use super::builder::{Builder, NamedRegister};
use super::expansion::expand_each;
use crate::failure::PassFailure;

const DWORD: Type = Type::scalar(32);

pub(super) fn run(function: &mut Function, _: Target) -> Result<(), PassFailure> {
    expand_each(function, expand)
}

struct Access {
    base: NamedRegister,
    space: AddressSpace,
    /// The alignment of `base`.
    align: u64,
}

fn expand(code: &mut Builder, instruction: &Instruction) -> Option<()> {
    if !instruction.does(GenericMemoryOp::Load(Extension::By(Sign::Signed))) {
        return None;
    }
    let (load, [memory]) = (Decoded::new(instruction, None).ok()?, &instruction.memory[..]) else { return None };
    let (result, ty) = code.generic(instruction.defs.first()?)?;
    let (base, pointer) = code.generic(load.register(Field::Address)?)?;
    let stored = memory.ty.filter(|stored| stored.length() == ty.length() && stored.bits() > 0)?;
    let bits = stored.element().bits();

    let is_legal = ty == DWORD && matches!(bits, 8 | 16) && memory.align >= u64::from(bits / 8);
    let shares_bytes = stored.is_vector() && bits % 8 != 0;
    // A volatile or atomic access must stay one access.
    if is_legal || shares_bytes || memory.volatile || memory.atomic {
        return None;
    }
    let access = Access { base, space: pointer.address_space()?, align: memory.align };
    let elements: Vec<_> =
        (0..ty.length()).map(|index| access.element(code, (index * bits / 8).into(), bits, ty.element())).collect();
    code.assemble(&result, &elements);
    Some(())
}

impl Access {
    /// Loads `bits` bits from byte `start`, and extends their sign to the width of `ty`.
    fn element(&self, code: &mut Builder, start: u64, bits: u32, ty: Type) -> NamedRegister {
        let wide = Type::scalar(bits.next_multiple_of(32));
        let end = start + u64::from(bits.div_ceil(8));
        let (mut value, mut offset) = self.piece(code, start, end, wide);
        while offset < end {
            let (piece, next) = self.piece(code, offset, end, wide);
            let distance = code.constant(32, (offset - start) * 8);
            let shifted = code.define(wide, format_args!("G_SHL {piece}, {distance}"));
            (value, offset) = (code.define(wide, format_args!("G_OR {value}, {shifted}")), next);
        }
        if bits < wide.bits() {
            value = code.define(wide, format_args!("G_SEXT_INREG {value}, {bits}"));
        }
        match ty.bits().cmp(&wide.bits()) {
            Ordering::Less => code.define(ty, format_args!("G_TRUNC {value}")),
            Ordering::Equal => value,
            Ordering::Greater => code.define(ty, format_args!("G_SEXT {value}")),
        }
    }

    /// Loads as much from `offset` as one aligned access can, with zeros above it. Also gives the offset after it.
    fn piece(&self, code: &mut Builder, offset: u64, end: u64, wide: Type) -> (NamedRegister, u64) {
        let size = 1u64 << (self.align | offset | 4).trailing_zeros().min((end - offset).ilog2());
        let mut address = self.base.clone();
        if offset > 0 {
            let distance = code.constant(self.space.pointer_bits(), offset);
            address = code.define(Type::pointer(self.space), format_args!("G_PTR_ADD {address}, {distance}"));
        }
        let opcode = if size == 4 { "G_LOAD" } else { "G_ZEXTLOAD" };
        let mut piece = code
            .define(DWORD, format_args!("{opcode} {address} :: (load (s{}), addrspace {})", size * 8, self.space.0));
        if wide != DWORD {
            piece = code.define(wide, format_args!("G_ZEXT {piece}"));
        }
        (piece, offset + size)
    }
}
