//! DS instructions, which access LDS and GDS.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::{AtomicOp, LocalOp, Pair, Transfer};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{AddressSpace, Features, PhysReg};

use super::access::{atomic, load, only_if, require_aligned, store, stored, write_loaded, write_old};
use crate::emit::Value;
use crate::lower::fields::{Fields, register};
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;

pub(in crate::lower) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: LocalOp) -> Lowered {
    let instruction = at.instruction;
    match op {
        LocalOp::Read(transfer) => {
            let bytes = load(instruction, aligned_address(regs, at)?, transfer.bytes);
            write_loaded(regs, at, transfer, bytes)?;
        }
        LocalOp::Write(transfer) => store(instruction, aligned_address(regs, at)?, stored(regs, at, transfer)?),
        LocalOp::ReadByLane => {
            let dword = load(instruction, lane_address(regs, at)?, 4);
            regs.write(at.result()?, dword)?;
        }
        LocalOp::WriteByLane => store(instruction, lane_address(regs, at)?, stored(regs, at, Transfer::of(4))?),
        LocalOp::ReadPair(pair) => {
            let [first, second] =
                paired_addresses(regs, at, pair)?.map(|address| load(instruction, address, pair.bytes));
            regs.write(at.result()?, first.concat(second))?;
        }
        LocalOp::WritePair(pair) => {
            let count = if at.immediate(Field::Offset)? == at.immediate(Field::SecondOffset)? { 1 } else { 2 };
            for (address, data) in
                paired_addresses(regs, at, pair)?.into_iter().zip(paired_data(regs, at, pair)?).take(count)
            {
                store(instruction, address, data);
            }
        }
        LocalOp::SwapPair(pair) => {
            let ([first, second], [a, b]) = (paired_addresses(regs, at, pair)?, paired_data(regs, at, pair)?);
            regs.write(
                at.result()?,
                atomic(AtomicOp::Swap, first, &[a])?.concat(atomic(AtomicOp::Swap, second, &[b])?),
            )?;
        }
        LocalOp::Atomic(how) | LocalOp::CompareStore(how) => {
            let operands = how.op.fields().iter().map(|&field| regs.source(at.operand(field)?, how.bits));
            let operands = operands.collect::<Lowered<Vec<_>>>()?;
            let old = atomic(how.op, aligned_address(regs, at)?, &operands)?;
            write_old(regs, &instruction.defs, old)?;
        }
        LocalOp::CountLanes(op) => {
            let address = regs.read_physical(PhysReg::M0) + at.immediate(Field::Offset)?;
            count_lanes(regs, at, op, address, space(at)?)?;
        }
        LocalOp::CountLanesAt(op) => {
            let pointer = at.operand(Field::Address)?;
            let space = regs.type_of(register(pointer)?)?.address_space().unwrap_or(AddressSpace::LOCAL);
            let address = regs.source(pointer, 32)?.first_lane();
            count_lanes(regs, at, op, address, space)?;
        }
    }
    Ok(())
}

fn space(at: &Decoded<'_>) -> Lowered<AddressSpace> {
    Ok(if at.is_set(Field::Gds)? { AddressSpace::REGION } else { AddressSpace::LOCAL })
}

/// Adds or subtracts the number of active lanes, and gives them all the old value.
fn count_lanes<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    op: AtomicOp,
    address: Value<'a>,
    space: AddressSpace,
) -> Lowered {
    let old = atomic(op, regs.scope().flat_address(address, space)?, &[regs.b.constant(32, 1)])?;
    regs.write(at.result()?, old.first_lane())
}

fn address<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, offset: i64) -> Lowered<Value<'a>> {
    let (local, space) = (regs.source(at.operand(Field::Address)?, 32)? + offset, space(at)?);
    let flat = regs.scope().flat_address(local, space)?;
    if space == AddressSpace::REGION || !regs.b.has(Features::LDS_LIMIT_IN_M0) {
        return Ok(flat);
    }
    let limit = regs.read_physical(PhysReg::M0);
    Ok(only_if(local.ult(limit) | limit.is(-1), flat))
}

fn aligned_address<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    let address = address(regs, at, at.immediate(Field::Offset)? & 0xffff)?;
    require_aligned(at.instruction, address);
    Ok(address)
}

fn paired_addresses<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, pair: Pair) -> Lowered<[Value<'a>; 2]> {
    let mut one = |field| address(regs, at, (at.immediate(field)? & 0xff) * i64::from(pair.bytes * pair.stride));
    Ok([one(Field::Offset)?, one(Field::SecondOffset)?])
}

fn paired_data<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, pair: Pair) -> Lowered<[Value<'a>; 2]> {
    let mut one = |field| regs.source(at.operand(field)?, 8 * pair.bytes);
    Ok([one(Field::Data)?, one(Field::SecondData)?])
}

fn lane_address<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    let local = (regs.b.lane_id() << 2) + regs.read_physical(PhysReg::M0).zext(16) + at.immediate(Field::Offset)?;
    regs.scope().flat_address(local, space(at)?)
}
