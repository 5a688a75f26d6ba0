//! MUBUF and MTBUF instructions.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::{Atomic, BufferAction, BufferAddressing, BufferOp, FormatSource};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{AddressSpace, BufferRules};

use super::access::access;
use super::place::Place;
use crate::lower::fields::Fields;
use crate::lower::handler::memory::access::{
    atomic_operands, deliver_to_lds, in_global_memory, require_aligned, stored, write_loaded, write_old,
};
use crate::lower::handler::memory::descriptor::BufferDescriptor;
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::machine::fault::Fault;
use crate::machine::layout::PRIVATE_SIZE;
use crate::primitive::BufferMode;

pub(in crate::lower) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: BufferOp) -> Lowered {
    at.require_clear(Field::TextureFail)?;
    let place = place(regs, at, op)?;
    let is_private = at.instruction.accesses(AddressSpace::PRIVATE);
    if place.mode == BufferMode::Addr64 && !is_private {
        require_aligned(at.instruction, place.descriptor.0.zext(32) + place.offset + place.soffset);
    }
    if place.mode == BufferMode::Offset && is_private && regs.scope().is_audited() {
        // The range check catches a negative offset, and not one that is merely too large.
        let fits = place.offset.sign() | place.offset.ult(place.offset.literal(PRIVATE_SIZE.into()));
        regs.b.require(fits | !place.descriptor.adds_lane(), Fault::OutsideScratch);
    }
    let data = match op.action {
        BufferAction::Store(transfer) => vec![stored(regs, at, transfer)?],
        BufferAction::StoreFormat(parts) => vec![regs.source(at.operand(Field::Data)?, parts.count * parts.stride)?],
        BufferAction::Atomic(how) => atomic_operands(regs, at, how)?,
        BufferAction::Load(_) | BufferAction::LoadToLds(_) | BufferAction::LoadFormat(_) => Vec::new(),
    };
    let action = match op.action {
        BufferAction::Atomic(how) => BufferAction::Atomic(Atomic { op: in_global_memory(regs.b, how), ..how }),
        other => other,
    };
    match (access(at.instruction, place, action, &data)?, action) {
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
    let (descriptor, mut sum) = (BufferDescriptor::of(regs, at)?, offset + at.immediate(Field::Offset)?);
    // Before gfx9, scratch is out of range for a negative register whatever is added to it.
    if matches!(regs.b.target().buffer_rules(), BufferRules::Gfx6 | BufferRules::Gfx8)
        && op.addressing == BufferAddressing::Offset
        && at.instruction.memory.iter().all(|operand| operand.address_space == Some(AddressSpace::PRIVATE))
    {
        sum = (offset.sign() & descriptor.adds_lane()).select(offset, sum);
    }
    Ok(Place {
        descriptor,
        mode,
        index,
        is_unaligned: regs.scope().environment.switches.unaligned_access,
        offset: sum,
        soffset: regs.source(at.operand(Field::ScalarOffset)?, 32)?,
        format: (op.format == FormatSource::Instruction).then(|| at.immediate(Field::Format)).transpose()?,
    })
}
