//! Instructions and intrinsics that see other lanes, or inactive ones.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{FloatPredicate, IntPredicate, RegFlags};
use wavecheck_isa::opcode::{CrossLane, Reduction};
use wavecheck_isa::valu::Field;

use super::dpp::Dpp;
use super::permute::{self, addressed_lane};
use super::pseudo::copy;
use crate::emit::Value;
use crate::lower::fields::{Fields, register};
use crate::lower::refusal::{Lowered, malformed};
use crate::lower::registers::Registers;
use crate::machine::lanes::LaneMask;
use crate::micro::Uniformity;
use crate::semantics::compare;

pub(super) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: CrossLane) -> Lowered {
    let result = &at.instruction.defs[0];
    let bits = regs.bits_of(result)?;
    let value = match op {
        CrossLane::WriteLane => return write_lane(regs, at, bits),
        CrossLane::SetInactive => return set_inactive(regs, at, bits),
        CrossLane::WholeWaveCopy => return regs.on_all_lanes(|regs| copy(regs, at)),
        CrossLane::ReadFirstLane if bits == 1 => regs.condition(at.source(0)?)?.first_lane(),
        CrossLane::ReadFirstLane => regs.source(at.source(0)?, bits)?.first_lane(),
        CrossLane::ReadLane => regs.stored_source(at.source(0)?, bits)?.read_lane(lane_number(regs, at)?),
        CrossLane::DppMove => {
            let dpp = Dpp::new(at, regs.stored_source(at.source(0)?, bits)?)?;
            let old = at.get(Field::Old).map(|old| regs.source(old, bits)).transpose()?;
            dpp.merge(dpp.moved, old.unwrap_or_else(|| regs.b.junk(bits, Uniformity::Varying)))
        }
        CrossLane::Dpp8Move => permute::dpp8(regs, at, bits)?,
        CrossLane::Permute(row) => permute::by_scalars(regs, at, row, bits)?,
        CrossLane::PermuteByLane(row) => {
            let nibble = regs.source(at.operand(Field::Selectors)?, 4)?;
            permute::within_row(regs, at, row, nibble, bits)?
        }
        CrossLane::SwapHalves => permute::swap_halves(regs, at, bits)?,
        CrossLane::TradeGroups(size) => return permute::trade_groups(regs, at, size),
        CrossLane::Swizzle => permute::swizzle(regs, at)?,
        CrossLane::Gather => regs.source(at.operand(Field::Data)?, 32)?.gather(addressed_lane(regs, at)?),
        CrossLane::GatherAny => regs.stored_source(at.operand(Field::Data)?, 32)?.fetch(addressed_lane(regs, at)?),
        CrossLane::Scatter => regs.source(at.operand(Field::Data)?, 32)?.scatter(addressed_lane(regs, at)?),
        CrossLane::Ballot => regs.typed(at.operand(Field::Condition)?)?.bit(0).ballot().as_value().zext(bits),
        CrossLane::InverseBallot => regs.mask(at.operand(Field::Mask)?)?.first_lane().as_value(),
        CrossLane::Any => regs.typed(at.operand(Field::Condition)?)?.ballot().any().zext(32),
        CrossLane::Broadcast => regs.typed(at.source(0)?)?.is_nonzero(),
        CrossLane::QuadVote => regs.mask(at.operand(Field::Condition)?)?.whole_quads().as_value(),
        CrossLane::Compare => comparison(regs, at)?.ballot().as_value().zext(bits),
        CrossLane::Reduce(reduction) => reduce(regs.typed(at.source(0)?)?, reduction),
    };
    regs.write(result, value)
}

fn lane_number<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    Ok(regs.source(at.operand(Field::Lane)?, 32)?.first_lane() & i64::from(regs.b.wave_size() - 1))
}

fn write_lane(regs: &mut Registers<'_>, at: &Decoded<'_>, bits: u32) -> Lowered {
    let (result, old) = (at.result()?, at.operand(Field::Old)?);
    let (value, lane) = (regs.source(at.source(0)?, bits)?.first_lane(), lane_number(regs, at)?);
    let is_in_place =
        old.as_register().is_some_and(|old| old.as_physical().is_some() && old.register == result.register);
    if is_in_place && let Some(lane) = lane.as_constant() {
        return regs.with_lanes(regs.b.lanes(LaneMask(1 << lane)), |regs| regs.write(result, value));
    }
    regs.on_all_lanes(|regs| {
        let merged = regs.b.lane_id().equals(lane).select(value, regs.stored_source(old, bits)?);
        regs.write(result, merged)
    })
}

fn set_inactive<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, bits: u32) -> Lowered {
    at.require_clear(Field::Modifiers(0))?;
    at.require_clear(Field::Modifiers(1))?;
    let merge = |regs: &mut Registers<'a>, is_active: Value<'a>| {
        let value =
            is_active.select(regs.source(at.source(0)?, bits)?, regs.source(at.operand(Field::Inactive)?, bits)?);
        regs.write(at.result()?, value)
    };
    let Some(lanes) = at.get(Field::Mask).filter(|_| !regs.scope().facts.saved_execs.is_empty()) else {
        return regs.on_all_lanes(|regs| {
            let is_active = regs.exec().lane_bit();
            merge(regs, is_active)
        });
    };
    // The mask is really read, though it is marked `undef`.
    let mut lanes = *register(lanes)?;
    lanes.flags.remove(RegFlags::UNDEF);
    let was_active = regs.condition(&lanes.into())?;
    merge(regs, was_active)
}

fn comparison<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    let (a, b, number) = (regs.typed(at.source(0)?)?, regs.typed(at.source(1)?)?, at.immediate(Field::Predicate)?);
    match (IntPredicate::from_repr(number), FloatPredicate::from_repr(number)) {
        (Some(predicate), _) => Ok(compare::ints(predicate, a, b)),
        (_, Some(predicate)) => Ok(compare::floats(predicate, a, b)),
        _ => malformed("an unknown predicate"),
    }
}

fn reduce<'a>(value: Value<'a>, reduction: Reduction) -> Value<'a> {
    let combine = |a: Value<'a>, b: Value<'a>| match reduction {
        Reduction::Min(sign) => a.min(b, sign),
        Reduction::Max(sign) => a.max(b, sign),
        Reduction::Add => a + b,
        Reduction::Subtract => a - b,
        Reduction::And => a & b,
        Reduction::Or => a | b,
        Reduction::Xor => a ^ b,
    };
    let b = value.builder();
    let active = b.active().as_value();
    let first = active.trailing_zeros();
    let start = if reduction == Reduction::Subtract { -value.first_lane() } else { value.first_lane() };
    (0..b.wave_size()).fold(start, |total, lane| {
        let counts = active.bit(lane) & !first.is(lane.into());
        counts.select(combine(total, value.read_lane(b.constant(32, lane.into()))), total)
    })
}
