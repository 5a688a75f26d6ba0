//! FLAT, GLOBAL and SCRATCH instructions.

use wavecheck_isa::AddressSpace;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::{FlatAction, FlatOp, FlatSegment};
use wavecheck_isa::valu::Field;

use super::access::{
    Address, atomic, atomic_operands, deliver_to_lds, load, require_aligned, store, stored, write_loaded, write_old,
};
use crate::lower::fields::Fields;
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;

pub(in crate::lower) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: FlatOp) -> Lowered {
    let address = address(regs, at, op.segment)?;
    match op.action {
        FlatAction::Load(transfer) => write_loaded(regs, at, transfer, load(at.instruction, address, transfer.bytes)),
        FlatAction::LoadToLds(transfer) => {
            let bytes = load(at.instruction, Address { is_promised: false, ..address }, transfer.bytes);
            deliver_to_lds(regs, at, transfer, bytes)
        }
        FlatAction::Store(transfer) => {
            store(at.instruction, address, stored(regs, at, transfer)?);
            Ok(())
        }
        FlatAction::Atomic(how) => {
            let (operands, address) = (atomic_operands(regs, at, how)?, address.own + address.base);
            require_aligned(at.instruction, address);
            write_old(regs, &at.instruction.defs, atomic(how.op, address, &operands)?)
        }
    }
}

fn address<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, segment: FlatSegment) -> Lowered<Address<'a>> {
    let (offset, none) = (at.immediate(Field::Offset)?, regs.b.constant(64, 0));
    let (own, base) = match (segment, at.get(Field::Base)) {
        // A private address wraps at 32 bits.
        (FlatSegment::Scratch, base) => {
            let mut terms = at.get(Field::Address).into_iter().chain(base);
            let sum = terms.try_fold(regs.b.constant(32, 0), |sum, term| Lowered::Ok(sum + regs.source(term, 32)?))?;
            (regs.scope().flat_address(sum + offset, AddressSpace::PRIVATE)?, none)
        }
        (FlatSegment::Flat | FlatSegment::Global, Some(base)) => {
            (regs.source(at.operand(Field::Address)?, 32)?.zext(64), regs.source(base, 64)?.uniform() + offset)
        }
        (FlatSegment::Flat | FlatSegment::Global, None) => {
            (regs.source(at.operand(Field::Address)?, 64)?, none + offset)
        }
    };
    Ok(Address { own, base, is_promised: true })
}
