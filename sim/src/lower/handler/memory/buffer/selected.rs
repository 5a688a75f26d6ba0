//! MUBUF and MTBUF instructions.

use wavecheck_isa::AddressSpace;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::{BufferAction, BufferAddressing, BufferOp, FormatSource};
use wavecheck_isa::valu::Field;

use super::access::access;
use super::place::Place;
use crate::lower::fields::Fields;
use crate::lower::handler::memory::access::{
    atomic_operands, deliver_to_lds, require_aligned, stored, write_loaded, write_old,
};
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::primitive::BufferMode;

pub(in crate::lower) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: BufferOp) -> Lowered {
    at.require_clear(Field::TextureFail)?;
    let place = place(regs, at, op)?;
    let is_private = at.instruction.memory.iter().any(|operand| operand.address_space == Some(AddressSpace::PRIVATE));
    if place.mode == BufferMode::Addr64 && !is_private {
        require_aligned(at.instruction, place.descriptor.zext(32) + place.offset + place.soffset);
    }
    let data = match op.action {
        BufferAction::Store(transfer) => vec![stored(regs, at, transfer)?],
        BufferAction::StoreFormat(parts) => vec![regs.source(at.operand(Field::Data)?, parts.count * parts.stride)?],
        BufferAction::Atomic(how) => atomic_operands(regs, at, how)?,
        BufferAction::Load(_) | BufferAction::LoadToLds(_) | BufferAction::LoadFormat(_) => Vec::new(),
    };
    match (access(at.instruction, place, op.action, &data)?, op.action) {
        (Some(bytes), BufferAction::Load(transfer)) => write_loaded(regs, at, transfer, bytes),
        (Some(bytes), BufferAction::LoadToLds(transfer)) => deliver_to_lds(regs, at, transfer, bytes),
        (Some(value), _) => write_old(regs, &at.instruction.defs, value),
        (None, _) => Ok(()),
    }
}

fn place<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, op: BufferOp) -> Lowered<Place<'a>> {
    let zero = regs.b.constant(32, 0);
    let mut address = |bits| regs.source(at.operand(Field::Address)?, bits);
    let (mode, index, offset) = match op.addressing {
        BufferAddressing::Neither => (BufferMode::Offset, zero, zero),
        BufferAddressing::Offset => (BufferMode::Offset, zero, address(32)?),
        BufferAddressing::Index => (BufferMode::Indexed, address(32)?, zero),
        BufferAddressing::Both => address(64).map(|both| (BufferMode::Indexed, both.zext(32), both.slice(32, 32)))?,
        BufferAddressing::Addr64 => (BufferMode::Addr64, zero, address(64)?),
    };
    Ok(Place {
        descriptor: regs.source(at.operand(Field::Resource)?, 128)?,
        mode,
        index,
        offset: offset + at.immediate(Field::Offset)?,
        soffset: regs.source(at.operand(Field::ScalarOffset)?, 32)?,
        format: (op.format == FormatSource::Instruction).then(|| at.immediate(Field::Format)).transpose()?,
    })
}
