//! The forms and modifiers of vector rows: what surrounds the function of one lane.

mod result;
mod sources;

use wavecheck_isa::PhysReg;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::{Half, VectorOp, VectorTraits};
use wavecheck_isa::valu::{Encoding, Field, Kind};

use self::result::{evaluate, place_in_register};
use self::sources::{packed_sources, sources};
use super::dpp::Dpp;
use super::scalar_float::{once_for_the_wave, write_result};
use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::{Lowered, unmodelled};
use crate::lower::registers::Registers;
use crate::semantics::{self, arguments};

pub(super) fn lower<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, op: VectorOp) -> Lowered {
    let row = op.row();
    if regs.is_indexing {
        return unmodelled("register indexing turned on");
    }
    if row.encoding == Encoding::Packed {
        let halves = packed_sources(regs, at, row)?;
        let [low, high] = Half::BOTH.map(|half| evaluate(regs.scope(), at, op, halves[half as usize]));
        return regs.write(at.result()?, low?.value.concat(high?.value));
    }
    if row.has(VectorTraits::SCALAR_RESULT) {
        let compute = |regs: &mut Registers<'a>| {
            let (all, _) = sources(regs, at, row)?;
            Ok(evaluate(regs.scope(), at, op, all)?.value)
        };
        return once_for_the_wave(regs, at, compute, write_result);
    }
    let (all, dpp) = sources(regs, at, row)?;
    let computed = evaluate(regs.scope(), at, op, all)?;
    if row.result == Kind::BIT {
        return write_comparison(regs, at, computed.value, dpp.as_ref());
    }
    if let Some(carry) = computed.carry {
        let mask = dpp.as_ref().map_or_else(|| carry.ballot(), |dpp| dpp.carries(carry.ballot()));
        match at.instruction.defs.get(1) {
            Some(result) => regs.write_mask(result, mask)?,
            None => regs.set_physical_mask(PhysReg::VCC, mask),
        }
    }
    let value = place_in_register(regs, at, row, computed.value, dpp.as_ref())?;
    regs.write(&at.instruction.defs[0], value)
}

fn write_comparison<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    holds: Value<'a>,
    dpp: Option<&Dpp<'a>>,
) -> Lowered {
    let mask = dpp.map_or(holds, |dpp| dpp.merge(holds, holds.literal(0))).ballot();
    let Some((row, signature)) = at.descriptor.vector() else { return Ok(()) };
    match at.instruction.defs.first() {
        Some(result) => regs.write_mask(result, mask)?,
        None if signature.only_exec => {}
        None => regs.set_physical_mask(PhysReg::VCC, mask),
    }
    if row.has(VectorTraits::WRITES_EXEC) {
        regs.set_exec(mask);
    }
    Ok(())
}

/// VOPD. The second operation's sources follow the first's, and neither has modifiers.
pub(super) fn lower_dual(regs: &mut Registers<'_>, at: &Decoded<'_>, ops: [VectorOp; 2]) -> Lowered {
    let mut next = 0;
    for (op, result) in ops.into_iter().zip(at.results::<2>()?) {
        let mut all = arguments(regs.b, &[]);
        for (argument, &kind) in all.iter_mut().zip(op.row().sources) {
            if kind == Kind::BIT {
                *argument = regs.physical_mask(PhysReg::VCC).lane_bit();
            } else {
                *argument = regs.source(at.operand(Field::Source(next))?, kind.bits())?;
                next += 1;
            }
        }
        regs.write(result, semantics::vector::compute(op, all))?;
    }
    Ok(())
}
