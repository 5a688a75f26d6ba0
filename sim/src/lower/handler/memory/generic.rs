//! Generic loads, stores and atomics.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Instruction, Operand};
use wavecheck_isa::opcode::{Atomic, AtomicOp, Extension, GenericMemoryOp, Sign, Transfer};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{AddressSpace, Features, Type};

use super::access::{
    atomic, atomic_operands, deliver_to_lds, load, load_once, require_aligned, stated_transfer, store,
};
use super::descriptor::BufferDescriptor;
use super::scalar::buffer_load;
use crate::emit::Value;
use crate::lower::fields::{Fields, register};
use crate::lower::refusal::{Lowered, Obstacle, malformed, unmodelled};
use crate::lower::registers::Registers;
use crate::lower::scope::Scope;
use crate::lower::storage::Held;
use crate::machine::fault::Fault;
use crate::micro::Uniformity;

/// The longest `G_MEMCPY` or `G_MEMSET` that is lowered, in bytes.
const LONGEST_COPY: u64 = 1 << 12;

pub(in crate::lower) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: GenericMemoryOp) -> Lowered {
    match op {
        GenericMemoryOp::Load(extension) => generic_load(regs, at, extension),
        GenericMemoryOp::Store => generic_store(regs, at),
        GenericMemoryOp::Copy | GenericMemoryOp::Move | GenericMemoryOp::Fill => copy_or_fill(regs, at, op),
        GenericMemoryOp::Atomic(op) => {
            let (address, ty) = (promised_address(regs, at)?, regs.type_of(at.result()?)?);
            let operands = atomic_operands(regs, at, Atomic { op, bits: ty.bits() })?;
            // Any loop of compare-and-swap that stands in for it would branch on what another lane stored.
            if let (true, Some(is_poison)) =
                (regs.scope().is_audited(), regs.held(at.operand(Field::Data)?)?.is_poison())
            {
                regs.b.require(!is_poison, Fault::PoisonedAtomic);
            }
            regs.write_typed(at.result()?, atomic(for_type(regs.scope(), op, ty)?, address, &operands)?)
        }
        GenericMemoryOp::CompareExchange => {
            let address = promised_address(regs, at)?;
            let (expected, new) = (regs.typed(at.operand(Field::Expected)?)?, regs.typed(at.operand(Field::Data)?)?);
            let old = atomic(AtomicOp::CompareSwap, address, &[new, expected])?;
            let mut results = at.instruction.defs.iter().zip([old, old.equals(expected)]);
            results.try_for_each(|(result, value)| regs.write_typed(result, value))
        }
        GenericMemoryOp::LoadToLds => {
            let (how, from) = (stated_transfer(at)?, address(regs, at.operand(Field::Address)?)?);
            deliver_to_lds(regs, at, how, load(at.instruction, from + at.immediate(Field::Offset)?, how.bytes))
        }
        GenericMemoryOp::ScalarBufferLoad(narrow) => {
            let (bits, descriptor) = (regs.bits_of(at.result()?)?, BufferDescriptor::of(regs, at)?);
            let how = match bits {
                32.. => narrow.unwrap_or(Transfer::of(bits.div_ceil(32) * 4)),
                8 | 16 if regs.b.has(Features::GFX12_OPCODES) => Transfer::of(bits / 8),
                _ => return Err(Obstacle::Width(bits)),
            };
            let offset = regs.source(at.operand(Field::ScalarOffset)?, 32)?;
            regs.write_typed(
                at.result()?,
                buffer_load(regs.scope(), at.instruction, descriptor, offset, how.bytes).extend(bits, how.sign),
            )
        }
    }
}

/// A float addition of a pair of halves is an operation of its own. One of f32s may or may not flush, so an audit tries
/// the other way.
pub(super) fn for_type(scope: &Scope<'_>, op: AtomicOp, ty: Type) -> Lowered<AtomicOp> {
    match op {
        AtomicOp::FloatAdd if ty == Type::scalar(32) && scope.is_audited() => Ok(AtomicOp::FlushingFloatAdd),
        AtomicOp::FloatAdd if ty == Type::scalar(16).vector(2) => Ok(AtomicOp::PackedHalfAdd),
        AtomicOp::FloatAdd | AtomicOp::FloatSub | AtomicOp::FloatMin | AtomicOp::FloatMax if ty.is_vector() => {
            Err(Obstacle::Type(ty))
        }
        _ => Ok(op),
    }
}

fn memory_type(instruction: &Instruction) -> Lowered<Type> {
    match instruction.memory.first().and_then(|operand| operand.ty) {
        Some(ty) if (1..=1 << 14).contains(&ty.bits()) => Ok(ty),
        _ => malformed("no memory operand of a usable size"),
    }
}

fn address_space(regs: &mut Registers<'_>, pointer: &Operand) -> Lowered<AddressSpace> {
    let ty = regs.type_of(register(pointer)?)?;
    ty.address_space().filter(|_| !ty.is_vector()).ok_or(Obstacle::Malformed("an address that is not a pointer"))
}

fn address<'a>(regs: &mut Registers<'a>, pointer: &Operand) -> Lowered<Value<'a>> {
    let (space, pointer) = (address_space(regs, pointer)?, regs.typed(pointer)?);
    regs.scope().flat_address(pointer, space)
}

fn promised_address<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    let pointer = at.operand(Field::Address)?;
    let address = address(regs, pointer)?;
    require_aligned(at.instruction, address);
    if regs.scope().is_audited()
        && let Ok(accessed) = memory_type(at.instruction)
    {
        // No object ends at the top of its address space or beyond, which is why a pass may split an access.
        let pointer = regs.typed(pointer)?;
        regs.b.require(pointer.ult(pointer + i64::from(accessed.bits().div_ceil(8))), Fault::WrappingAccess);
    }
    Ok(address)
}

fn generic_load<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, extension: Extension) -> Lowered {
    let (instruction, result) = (at.instruction, at.result()?);
    let (address, in_memory, ty) = (promised_address(regs, at)?, memory_type(instruction)?, regs.type_of(result)?);
    let space = address_space(regs, at.operand(Field::Address)?)?;
    let may_be_private = matches!(space, AddressSpace::FLAT | AddressSpace::PRIVATE);
    let bytes = match regs.uniformity_of(result)? {
        Uniformity::Uniform if !may_be_private => load_once(instruction, address, in_memory.bits().div_ceil(8)),
        _ => load(instruction, address, in_memory.bits().div_ceil(8)),
    };
    let value = bytes.zext(in_memory.bits());
    let has_stray_bits = (bytes.bits() > value.bits()).then(|| !bytes.fits(value.bits(), Sign::Unsigned));
    let range = instruction.memory[0].range.and_then(|node| regs.scope().ir.ranges.get(&node));
    let is_outside =
        |&(low, high): &(i128, i128)| !(value - low as i64).ult(value.literal(high.wrapping_sub(low) as i64));
    let is_out_of_range = range.filter(|_| value.bits() <= 64 && !in_memory.is_vector()).map(is_outside);

    let extend = |value: Value<'a>, bits| match extension {
        Extension::Any => value.anyext(bits),
        Extension::By(sign) => value.extend(bits, sign),
    };
    let value = match ty.is_vector() && in_memory.length() == ty.length() {
        true => regs.b.join(value.split(in_memory.element().bits()).map(|one| extend(one, ty.element().bits()))),
        false => extend(value, ty.bits()),
    };
    regs.write_typed(result, Held::from(value).poison_if(Value::any(has_stray_bits.into_iter().chain(is_out_of_range))))
}

fn generic_store(regs: &mut Registers<'_>, at: &Decoded<'_>) -> Lowered {
    let (address, in_memory) = (promised_address(regs, at)?, memory_type(at.instruction)?);
    let elements = regs.elements(at.operand(Field::Data)?)?.into_iter().map(|element| element.value);
    let value = match in_memory.is_vector() && in_memory.length() as usize == elements.len() {
        true => regs.b.join(elements.map(|element| element.anyext(in_memory.element().bits()))),
        false => regs.b.join(elements).anyext(in_memory.bits()),
    };
    store(at.instruction, address, value.zext(value.bits().next_multiple_of(8)));
    Ok(())
}

fn copy_or_fill(regs: &mut Registers<'_>, at: &Decoded<'_>, op: GenericMemoryOp) -> Lowered {
    let (to, from) = (at.operand(Field::Address)?, at.source(0)?);
    let Some(bytes @ 0..=LONGEST_COPY) = regs.typed(at.operand(Field::Length)?)?.as_constant() else {
        return unmodelled("a long or variable length");
    };
    let value = match op {
        GenericMemoryOp::Fill => regs.b.join(vec![regs.source(from, 8)?; bytes as usize]),
        _ => load(at.instruction, address(regs, from)?, bytes as u32),
    };
    if op == GenericMemoryOp::Copy && regs.scope().is_audited() {
        let distance = address(regs, to)? - address(regs, from)?;
        let length = distance.literal(bytes as i64);
        let overlaps = distance.ult(length) | (distance.literal(0) - distance).ult(length);
        regs.b.require(distance.is(0) | !overlaps, Fault::OverlappingCopy);
    }
    for operand in at.instruction.memory.iter().filter(|operand| operand.align > 1) {
        let pointer = regs.typed(if operand.store { to } else { from })?;
        regs.b.require(pointer.zext(operand.align.ilog2().min(32)).is(0), Fault::Misaligned);
    }
    store(at.instruction, address(regs, to)?, value);
    Ok(())
}
