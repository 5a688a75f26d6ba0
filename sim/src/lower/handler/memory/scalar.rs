//! Scalar memory instructions.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::ir::CallingConvention;
use wavecheck_isa::mir::Instruction;
use wavecheck_isa::opcode::{ScalarAction, ScalarBase, ScalarMemoryOp};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{BufferRules, Features};

use super::access::{atomic, atomic_operands, load_once, require_aligned, store, stored, write_loaded, write_old};
use super::descriptor::BufferDescriptor;
use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::lower::scope::Scope;
use crate::machine::assumption::Assumption;
use crate::machine::fault::Fault;
use crate::machine::lanes::LaneMask;
use crate::machine::layout::{SCRATCH_BASE, scratch_descriptor};

pub(in crate::lower) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: ScalarMemoryOp) -> Lowered {
    let one_lane = regs.b.lanes(LaneMask(1));
    match op.action {
        ScalarAction::Load(transfer) => {
            let value = match (descriptor_from_driver(regs.scope(), at.instruction), op.base) {
                (Some(descriptor), _) => descriptor.zext(8 * transfer.bytes),
                (None, ScalarBase::Pointer) => {
                    load_once(at.instruction, pointer_address(regs, at, transfer.bytes)?, transfer.bytes)
                }
                (None, ScalarBase::Buffer) => {
                    let descriptor = BufferDescriptor(BufferDescriptor::of(regs, at)?.0.uniform());
                    let offset = offset(regs, at)?.zext(32);
                    buffer_load(regs.scope(), at.instruction, descriptor, offset, transfer.bytes)
                }
            };
            write_loaded(regs, at, transfer, value)
        }
        ScalarAction::Store(transfer) => regs.with_lanes(one_lane, |regs| {
            store(at.instruction, written_address(regs, at, op.base, transfer.bytes)?, stored(regs, at, transfer)?);
            Ok(())
        }),
        ScalarAction::Atomic(how) => regs.with_lanes(one_lane, |regs| {
            let address = written_address(regs, at, op.base, how.bits / 8)?;
            let old = atomic(how.op, address, &atomic_operands(regs, at, how)?)?;
            write_old(regs, &at.instruction.defs, old.first_lane())
        }),
    }
}

/// The driver's table is not in the emulated memory: its address comes in a register that may be an argument too.
fn descriptor_from_driver<'a>(scope: &Scope<'a>, load: &Instruction) -> Option<Value<'a>> {
    let is_entry = scope.is_outermost() && scope.environment.convention != CallingConvention::Callable;
    (is_entry && std::ptr::eq(scope.facts.driver_load?, load)).then(|| {
        scope.b.join(scratch_descriptor(SCRATCH_BASE, scope.b.target()).map(|dword| scope.b.constant(32, dword.into())))
    })
}

fn offset<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    offsets(regs, at).map(|[in_register, immediate]| in_register + immediate)
}

/// That in a register and the immediate one, in bytes, as 64 bits.
fn offsets<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<[Value<'a>; 2]> {
    let scale = if regs.b.has(Features::DWORD_SCALAR_OFFSETS) { 4 } else { 1 };
    let in_register =
        at.get(Field::ScalarOffset).map_or(Ok(regs.b.constant(32, 0)), |offset| regs.source(offset, 32))?;
    Ok([in_register.uniform().zext(64), regs.b.signed(64, at.immediate(Field::Offset)?.wrapping_mul(scale))])
}

/// The bits of each part of an address that an access of this size keeps.
fn alignment(bytes: u32) -> i64 {
    -i64::from(bytes.min(4))
}

fn pointer_address<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, bytes: u32) -> Lowered<Value<'a>> {
    let (base, [in_register, immediate]) = (regs.source(at.operand(Field::Base)?, 64)?.uniform(), offsets(regs, at)?);
    require_aligned(at.instruction, base + in_register + immediate);
    Ok((base & alignment(bytes)) + (in_register & alignment(bytes)) + (immediate & alignment(bytes)))
}

fn written_address<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, base: ScalarBase, bytes: u32) -> Lowered<Value<'a>> {
    if base == ScalarBase::Pointer {
        return pointer_address(regs, at, bytes);
    }
    let (descriptor, offset) = (BufferDescriptor::of(regs, at)?, offset(regs, at)?.zext(32));
    regs.b.require(is_in_range(descriptor, offset, bytes - 4), Fault::DisputedRange);
    Ok(raw_buffer_address(descriptor, offset, bytes))
}

fn raw_buffer_address<'a>(descriptor: BufferDescriptor<'a>, offset: Value<'a>, bytes: u32) -> Value<'a> {
    let (stride, swizzled, adds_lane) = (descriptor.stride(), descriptor.swizzles(), descriptor.adds_lane());
    offset.builder().require(stride.is(0) & !swizzled & !adds_lane, Fault::NotRawBuffer);
    (descriptor.base().zext(64) + offset) & alignment(bytes)
}

pub(super) fn buffer_load<'a>(
    scope: &Scope<'a>,
    load: &Instruction,
    descriptor: BufferDescriptor<'a>,
    offset: Value<'a>,
    bytes: u32,
) -> Value<'a> {
    let b = offset.builder();
    b.assume(Assumption::ScalarBufferRange);
    // LLVM turns this into a vector load at will, and that reads nothing through a descriptor without a format.
    if scope.is_audited() && !scope.environment.has_given_input {
        let format = if matches!(b.target().buffer_rules(), BufferRules::Gfx10 | BufferRules::Gfx11) {
            // Its other ways to check a range are not a scalar load's.
            b.require(descriptor.has_raw_range() & !descriptor.second_swizzle_bit(), Fault::NotRawBuffer);
            // A vector load there wants all of a dword in range, and a scalar one its first byte.
            let is_cut = is_in_range(descriptor, offset & -4, 0) & !is_in_range(descriptor, offset, bytes - 1);
            b.require(!is_cut, Fault::DisputedRange);
            descriptor.unified_format()
        } else {
            descriptor.data_format()
        };
        b.require(!format.is(0), Fault::NotRawBuffer);
    }
    let loaded = load_once(load, raw_buffer_address(descriptor, offset, bytes), bytes).split(8 * bytes.min(4)).zip(0..);
    b.join(loaded.map(|(dword, index)| dword.spoiled_if(!is_in_range(descriptor, offset, 4 * index))))
}

fn is_in_range<'b>(descriptor: BufferDescriptor<'b>, offset: Value<'b>, extra: u32) -> Value<'b> {
    (offset.zext(64) + i64::from(extra)).ult(descriptor.records())
}
