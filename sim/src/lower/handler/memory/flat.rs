//! FLAT, GLOBAL and SCRATCH instructions.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::{FlatAction, FlatOp, FlatSegment};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{AddressSpace, Features};

use super::access::{
    Address, atomic, atomic_operands, deliver_to_lds, in_global_memory, load, require_aligned, store, stored,
    write_loaded, write_old,
};
use crate::lower::fields::Fields;
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::machine::fault::Fault;
use crate::machine::layout::{PRIVATE_APERTURE, SHARED_APERTURE};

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
            write_old(regs, &at.instruction.defs, atomic(in_global_memory(regs.b, how), address, &operands)?)
        }
    }
}

fn address<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, segment: FlatSegment) -> Lowered<Address<'a>> {
    let (offset, none) = (at.immediate(Field::Offset)?, regs.b.constant(64, 0));
    let (own, base) = match (segment, at.get(Field::Base)) {
        // A private address wraps at 32 bits.
        (FlatSegment::Scratch, base) => {
            let terms = at.get(Field::Address).into_iter().chain(base).map(|term| regs.source(term, 32));
            let terms = terms.collect::<Lowered<Vec<_>>>()?;
            if !regs.b.has(Features::SIGNED_SCRATCH_BASES) && (terms.len() > 1 || offset != 0) {
                terms.iter().for_each(|term| regs.b.require(!term.sign(), Fault::NegativeScratchBase));
            }
            let sum = terms.into_iter().fold(regs.b.constant(32, 0), |sum, term| sum + term);
            (regs.scope().flat_address(sum + offset, AddressSpace::PRIVATE)?, none)
        }
        (FlatSegment::Flat | FlatSegment::Global, Some(base)) => {
            (regs.source(at.operand(Field::Address)?, 32)?.zext(64), regs.source(base, 64)?.uniform() + offset)
        }
        (FlatSegment::Flat | FlatSegment::Global, None) => {
            (regs.source(at.operand(Field::Address)?, 64)?, none + offset)
        }
    };
    // The hardware picks the kind of memory before it adds the offset.
    if segment == FlatSegment::Flat && offset > 0 {
        let is_just_below = |aperture: u32| own.slice(32, 32).is((aperture - 1).into());
        regs.b.require(!(is_just_below(SHARED_APERTURE) | is_just_below(PRIVATE_APERTURE)), Fault::CrossesAperture);
    }
    Ok(Address { own, base, is_promised: true, is_in_buffer: false })
}
