//! The generic opcodes and intrinsics that access buffers.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Instruction;
use wavecheck_isa::opcode::{
    Atomic, BufferAction, BufferIntent, Components, FormatSource, GenericBufferOp, Indexing, Transfer,
};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{Features, Type};

use super::access::access;
use super::place::Place;
use crate::lower::fields::{Fields, register, wrong_shape};
use crate::lower::handler::memory::access::{deliver_to_lds, stated_transfer};
use crate::lower::handler::memory::descriptor::BufferDescriptor;
use crate::lower::handler::memory::generic::for_type;
use crate::lower::refusal::{Lowered, Obstacle};
use crate::lower::registers::Registers;
use crate::lower::scope::Scope;
use crate::machine::fault::Fault;
use crate::primitive::BufferMode;

pub(in crate::lower) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: GenericBufferOp) -> Lowered {
    let results = &at.instruction.defs;
    if results.len() > 1 {
        return Err(wrong_shape(at.instruction));
    }
    let place = place(regs, at, op)?;
    if op.intent == BufferIntent::LoadToLds {
        let how = stated_transfer(at)?;
        let loaded = access(at.instruction, place, BufferAction::LoadToLds(how), &[])?;
        return loaded.into_iter().try_for_each(|bytes| deliver_to_lds(regs, at, how, bytes));
    }
    let ty = regs.type_of(at.get(Field::Data).map_or_else(|| at.result(), register)?)?;
    let action = action(regs.scope(), at.instruction, op.intent, ty)?;
    let data = op.intent.data().iter().map(|&field| regs.typed(at.operand(field)?));
    let mut data = data.collect::<Lowered<Vec<_>>>()?;
    if let BufferAction::Store(transfer) = action {
        data[0] = data[0].anyext(8 * transfer.bytes);
    }
    // LLVM takes a load with uniform operands for uniform, which it is not if the descriptor adds the lane.
    if data.is_empty() && regs.scope().is_audited() && !regs.scope().environment.has_given_input {
        let varies = place.index.concat(place.offset).differs_between_lanes();
        regs.b.require(varies | !place.descriptor.adds_lane(), Fault::NotUniform);
    }
    let mut value = access(at.instruction, place, action, &data)?;
    // Lanes with other descriptors take turns in a loop, and so reach a shared address in another order.
    if matches!(action, BufferAction::Atomic(_)) && regs.scope().is_audited() {
        let takes_turns = place.descriptor.0.concat(place.soffset).differs_between_lanes();
        value = value.map(|old| old.unspecified_if(takes_turns));
    }
    results.iter().zip(value).try_for_each(|(result, value)| match action {
        BufferAction::Load(transfer) => regs.write_typed(result, value.extend(ty.bits(), transfer.sign)),
        _ => regs.write_typed(result, value.anyext(ty.bits())),
    })
}

fn place<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, op: GenericBufferOp) -> Lowered<Place<'a>> {
    let is_indexed = match op.indexing {
        Indexing::Never => false,
        Indexing::Always => true,
        Indexing::ByOperand => at.is_set(Field::Indexed)?,
    };
    Ok(Place {
        is_unaligned: regs.scope().environment.switches.unaligned_access,
        descriptor: BufferDescriptor::of(regs, at)?,
        mode: if is_indexed { BufferMode::Indexed } else { BufferMode::Offset },
        index: if is_indexed { regs.source(at.operand(Field::Index)?, 32)? } else { regs.b.constant(32, 0) },
        offset: regs.source(at.operand(Field::Address)?, 32)? + at.immediate(Field::Offset)?,
        soffset: regs.source(at.operand(Field::ScalarOffset)?, 32)?,
        format: (op.format == FormatSource::Instruction).then(|| at.immediate(Field::Format)).transpose()?,
    })
}

fn action(scope: &Scope<'_>, instruction: &Instruction, intent: BufferIntent, ty: Type) -> Lowered<BufferAction> {
    let whole = || match ty.bits() {
        bits if matches!(bits, 8 | 16) || bits % 32 == 0 => Ok(Transfer::of(bits / 8)),
        _ => Err(Obstacle::Type(ty)),
    };
    let components = |d16: bool| {
        let bits = if d16 || ty.element().bits() == 16 { 16 } else { 32 };
        let stride = if d16 && scope.b.has(Features::UNPACKED_D16) { 32 } else { bits };
        // The legalizer widens three halves to four, and only the memory operand still tells.
        let in_memory =
            instruction.memory.first().and_then(|operand| operand.ty).map_or(4, |ty| ty.bits().div_ceil(bits));
        Components { count: ty.bits().div_ceil(stride).min(in_memory).clamp(1, 4), bits, stride }
    };
    Ok(match intent {
        BufferIntent::Load | BufferIntent::LoadToLds => BufferAction::Load(whole()?),
        BufferIntent::LoadNarrow(transfer) => BufferAction::Load(transfer),
        BufferIntent::Store => BufferAction::Store(whole()?),
        BufferIntent::StoreNarrow(transfer) => BufferAction::Store(transfer),
        BufferIntent::LoadFormat { d16 } => BufferAction::LoadFormat(components(d16)),
        BufferIntent::StoreFormat { d16 } => BufferAction::StoreFormat(components(d16)),
        BufferIntent::Atomic(op) => BufferAction::Atomic(Atomic { op: for_type(scope, op, ty)?, bits: ty.bits() }),
    })
}
