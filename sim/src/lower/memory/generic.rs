//! Generic loads, stores and atomics.

use wavecheck_isa::Type;
use wavecheck_isa::mir::{Instruction, Operand};

use crate::catalog::Catalog;
use crate::emit::Value;
use crate::lower::operand::{arguments, register as register_operand, shape, wrong_count};
use crate::lower::{Instrumentation, Lowered, Lowerer, invalid, unsupported};
use crate::rows::AtomicOp;
use crate::{Family, Fault};

/// The longest `G_MEMCPY` or `G_MEMSET` that is lowered, in bytes.
const LONGEST_COPY: u64 = 1 << 12;

type Extend = for<'b> fn(Value<'b>, u32) -> Value<'b>;

pub(super) fn register(catalog: &mut Catalog) {
    let loads: [(&str, Extend); 3] = [
        ("G_LOAD", |a, bits| a.anyext(bits)),
        ("G_ZEXTLOAD", |a, bits| a.zext(bits)),
        ("G_SEXTLOAD", |a, bits| a.sext(bits)),
    ];
    for (name, extend) in loads {
        catalog.add(name, Family::Generic, move |l, instruction| l.generic_load(instruction, extend));
    }
    catalog.add("G_STORE", Family::Generic, |l, instruction| {
        let ([], [data, pointer]) = shape(instruction)?;
        let (address, in_memory) = (l.promised_address(instruction, pointer)?, memory_type(instruction)?);
        let elements = l.elements(data)?;
        let value = match in_memory.is_vector() && in_memory.length() as usize == elements.len() {
            true => l.b.join(elements.into_iter().map(|element| element.anyext(in_memory.element().bits()))),
            false => l.b.join(elements).anyext(in_memory.bits()),
        };
        l.store_value(instruction, address, value.zext(value.bits().next_multiple_of(8)));
        Ok(())
    });
    catalog.add_all("G_MEMCPY G_MEMCPY_INLINE G_MEMMOVE G_MEMSET", Family::Generic, |l, instruction| {
        let [to, from, length, ..] = &instruction.operands[..] else { return wrong_count(instruction) };
        let Some(bytes @ 0..=LONGEST_COPY) = l.typed(length)?.as_constant() else {
            return unsupported("a long or variable length");
        };
        let value = match instruction.opcode.as_str() {
            "G_MEMSET" => l.b.join(vec![l.source(from, 8)?; bytes as usize]),
            _ => {
                let from = l.address(from)?;
                l.load(instruction, from, bytes as u32, false)
            }
        };
        let to = l.address(to)?;
        for (operand, pointer) in instruction
            .memory
            .iter()
            .map(|operand| (operand, if operand.store { &instruction.operands[0] } else { from }))
        {
            l.b.require(
                l.typed(pointer)?.zext(operand.align.max(1).ilog2().clamp(1, 32)).is(0) | i64::from(operand.align <= 1),
                Fault::Misaligned,
            );
        }
        l.store_value(instruction, to, value);
        Ok(())
    });
    atomics(catalog);
}

fn atomics(catalog: &mut Catalog) {
    use AtomicOp::*;
    for (names, op) in [
        ("G_ATOMICRMW_XCHG", Swap),
        ("G_ATOMICRMW_ADD", Add),
        ("G_ATOMICRMW_SUB", Sub),
        ("G_ATOMICRMW_AND", And),
        ("G_ATOMICRMW_NAND", Nand),
        ("G_ATOMICRMW_OR", Or),
        ("G_ATOMICRMW_XOR", Xor),
        ("G_ATOMICRMW_MIN", SignedMin),
        ("G_ATOMICRMW_MAX", SignedMax),
        ("G_ATOMICRMW_UMIN", UnsignedMin),
        ("G_ATOMICRMW_UMAX", UnsignedMax),
        ("G_ATOMICRMW_UINC_WRAP G_AMDGPU_ATOMIC_INC amdgcn.atomic.inc", Increment),
        ("G_ATOMICRMW_UDEC_WRAP G_AMDGPU_ATOMIC_DEC amdgcn.atomic.dec", Decrement),
        ("G_ATOMICRMW_FADD amdgcn.ds.fadd amdgcn.global.atomic.fadd amdgcn.flat.atomic.fadd", FloatAdd),
        ("G_ATOMICRMW_FSUB", FloatSub),
        (
            "G_ATOMICRMW_FMIN G_AMDGPU_ATOMIC_FMIN amdgcn.ds.fmin amdgcn.global.atomic.fmin amdgcn.flat.atomic.fmin",
            FloatMin,
        ),
        (
            "G_ATOMICRMW_FMAX G_AMDGPU_ATOMIC_FMAX amdgcn.ds.fmax amdgcn.global.atomic.fmax amdgcn.flat.atomic.fmax",
            FloatMax,
        ),
        ("G_AMDGPU_ATOMIC_CMPXCHG", CompareSwap),
    ] {
        catalog.add_all(names, Family::Generic, move |l, instruction| {
            let ([result], [pointer, data, ..]) = (&instruction.defs[..], arguments(instruction)) else {
                return wrong_count(instruction);
            };
            let (address, ty) = (l.promised_address(instruction, pointer)?, l.type_of(result)?);
            let operands = l.atomic_operands(op, ty.bits(), data)?;
            let old = l.atomic(for_type(op, ty)?, address, &operands)?;
            l.write_typed(result, old)
        });
    }
    catalog.add_all("G_ATOMIC_CMPXCHG G_ATOMIC_CMPXCHG_WITH_SUCCESS", Family::Generic, |l, instruction| {
        let ([result, success @ ..], [pointer, expected, new]) = (&instruction.defs[..], &instruction.operands[..])
        else {
            return wrong_count(instruction);
        };
        let (address, expected, new) = (l.promised_address(instruction, pointer)?, l.typed(expected)?, l.typed(new)?);
        let old = l.atomic(CompareSwap, address, &[new, expected])?;
        l.write_typed(result, old)?;
        success.iter().try_for_each(|success| l.write_typed(success, old.equals(expected)))
    });
}

/// A float addition of a pair of halves is an operation of its own.
pub(super) fn for_type(op: AtomicOp, ty: Type) -> Lowered<AtomicOp> {
    match op {
        AtomicOp::FloatAdd if ty == Type::scalar(16).vector(2) => Ok(AtomicOp::PackedHalfAdd),
        AtomicOp::FloatAdd | AtomicOp::FloatSub | AtomicOp::FloatMin | AtomicOp::FloatMax if ty.is_vector() => {
            unsupported(format!("the type {ty}"))
        }
        _ => Ok(op),
    }
}

fn memory_type(instruction: &Instruction) -> Lowered<Type> {
    match instruction.memory.first().and_then(|operand| operand.ty) {
        Some(ty) if (1..=1 << 14).contains(&ty.bits()) => Ok(ty),
        _ => invalid("no memory operand of a usable size"),
    }
}

impl<'a> Lowerer<'a> {
    fn address(&mut self, pointer: &Operand) -> Lowered<Value<'a>> {
        let ty = self.type_of(register_operand(pointer)?)?;
        let Some(space) = ty.address_space().filter(|_| !ty.is_vector()) else {
            return invalid("an address that is not a pointer");
        };
        let pointer = self.typed(pointer)?;
        self.flat_address(pointer, space)
    }

    fn promised_address(&mut self, instruction: &Instruction, pointer: &Operand) -> Lowered<Value<'a>> {
        let address = self.address(pointer)?;
        self.require_aligned(instruction, address);
        if let (Instrumentation::Audit, Ok(accessed)) = (self.extra, memory_type(instruction)) {
            // No object ends at the top of its address space or beyond, which is why a pass may split an access.
            let pointer = self.typed(pointer)?;
            self.b.require(pointer.ult(pointer + i64::from(accessed.bits().div_ceil(8))), Fault::WrappingAccess);
        }
        Ok(address)
    }

    fn generic_load(&mut self, instruction: &Instruction, extend: Extend) -> Lowered {
        let ([result], [pointer]) = shape(instruction)?;
        let (address, in_memory, ty) =
            (self.promised_address(instruction, pointer)?, memory_type(instruction)?, self.type_of(result)?);
        let is_private =
            self.type_of(register_operand(pointer)?)?.address_space().is_some_and(|space| [0, 5].contains(&space.0));
        let scalar = self.is_scalar(result)? && !is_private;
        let bytes = self.load(instruction, address, in_memory.bits().div_ceil(8), scalar);
        let value = bytes.zext(in_memory.bits());
        let mut poison =
            if bytes.bits() > value.bits() { !bytes.fits(value.bits(), false) } else { self.b.constant(1, 0) };
        let range = instruction.memory[0].range.and_then(|node| self.env.context.ir.ranges.get(&node));
        if let Some(&(low, high)) = range.filter(|_| value.bits() <= 64 && !in_memory.is_vector()) {
            poison = poison | !(value - low as i64).ult(value.literal(high.wrapping_sub(low) as i64));
        }
        let value = match ty.is_vector() && in_memory.length() == ty.length() {
            true => {
                self.b.join(value.split(in_memory.element().bits()).map(|element| extend(element, ty.element().bits())))
            }
            false => extend(value, ty.bits()),
        };
        self.write_typed(result, value.poison_if(poison))?;
        self.note_poison(result, poison.sext(32));
        Ok(())
    }
}
