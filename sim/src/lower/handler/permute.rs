//! Instructions in which a lane reads another that it names, or that a pattern names for it.

use wavecheck_isa::Features;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::Row;
use wavecheck_isa::valu::Field;

use super::modifiers::Modifiers;
use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::{Lowered, Obstacle, unmodelled};
use crate::lower::registers::Registers;
use crate::micro::Uniformity;

/// DPP8's operand for `fi`.
const ONLY_ACTIVE: i64 = 233;
const ALSO_INACTIVE: i64 = 234;

/// The bit of a swizzle's pattern that keeps lanes within their quads. Without it, the pattern is three masks.
const QUAD_SWIZZLE: u32 = 0x8000;
const FIRST_ROTATING_SWIZZLE: u32 = 0xc000;

pub(super) fn dpp8<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, bits: u32) -> Lowered<Value<'a>> {
    let (stored, selectors) = (regs.stored_source(at.source(0)?, bits)?, at.immediate(Field::Selectors)? as u32);
    let lane = regs.b.per_lane(|lane| lane & !7 | selectors >> (3 * (lane & 7)) & 7);
    match at.immediate(Field::FetchInactive)? {
        0 | ONLY_ACTIVE => Ok(stored.gather(lane)),
        1 | ALSO_INACTIVE => Ok(stored.fetch(lane)),
        value => Err(Obstacle::Immediate { field: Field::FetchInactive, value }),
    }
}

pub(super) fn by_scalars<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, row: Row, bits: u32) -> Lowered<Value<'a>> {
    let mut half = |field| Lowered::Ok(regs.source(at.operand(field)?, 32)?.first_lane());
    let nibbles = half(Field::Selectors)?.concat(half(Field::HighSelectors)?);
    let nibble = nibbles >> regs.b.per_lane(|lane| 4 * (lane & 15));
    within_row(regs, at, row, nibble, bits)
}

pub(super) fn within_row<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    row: Row,
    nibble: Value<'a>,
    bits: u32,
) -> Lowered<Value<'a>> {
    let is_on =
        |field, modified| Lowered::Ok(at.is_set(field)? || !Modifiers::of(at, modified, Modifiers::OP_SEL)?.is_empty());
    let lane = regs.b.per_lane(|lane| lane & !15 ^ if row == Row::Other { 16 } else { 0 }) | nibble.zext(4);
    let stored = regs.stored_source(at.source(0)?, bits)?;
    Ok(match () {
        _ if is_on(Field::FetchInactive, 0)? => stored.fetch(lane),
        _ if is_on(Field::BoundControl, 1)? => stored.gather(lane),
        _ => regs.b.is_active(lane).select(stored.fetch(lane), regs.source(at.operand(Field::Old)?, bits)?),
    })
}

/// In wave32 it writes nothing, and the compiler does not know what an untied result register held.
pub(super) fn swap_halves<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, bits: u32) -> Lowered<Value<'a>> {
    if regs.b.has(Features::WAVE32) {
        return Ok(regs.b.junk(bits, Uniformity::Varying));
    }
    Ok(regs.stored_source(at.source(0)?, bits)?.fetch(regs.b.per_lane(|lane| lane ^ 32)))
}

/// The manual does not say what a lane gets from an inactive partner.
pub(super) fn trade_groups(regs: &mut Registers<'_>, at: &Decoded<'_>, size: u32) -> Lowered {
    let (b, results) = (regs.b, at.results::<2>()?);
    let [first, second] = [regs.stored_source(at.source(0)?, 32)?, regs.stored_source(at.source(1)?, 32)?];
    let (partner, is_odd) = (b.per_lane(|lane| lane ^ size), b.per_lane(|lane| lane / size % 2).bit(0));
    let [of_first, of_second] =
        [first, second].map(|stored| stored.fetch(partner).unspecified_if(!b.is_active(partner)));
    regs.write(&results[0], is_odd.select(of_second, first))?;
    regs.write(&results[1], is_odd.select(second, of_first))
}

/// The lane that the address of `DS_BPERMUTE_B32` or `DS_PERMUTE_B32` names.
pub(super) fn addressed_lane<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    let (b, address) = (regs.b, regs.source(at.operand(Field::Address)?, 32)? + at.immediate(Field::Offset)?);
    let stays_in_half = b.has(Features::HALF_WAVE_PERMUTE) || b.has(Features::WAVE32);
    Ok(if stays_in_half { address.slice(2, 5).concat(b.lane_id().bit(5)) } else { address.slice(2, 6) })
}

pub(super) fn swizzle<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>) -> Lowered<Value<'a>> {
    at.require_clear(Field::Gds)?;
    let pattern = at.immediate(Field::Control)? as u32 & 0xffff;
    if pattern >= FIRST_ROTATING_SWIZZLE && regs.b.has(Features::SWIZZLE_MODES) {
        return unmodelled("a rotating or FFT pattern");
    }
    let (moved, has_source) = regs.stored_source(at.source(0)?, 32)?.shuffle(|lane| {
        let in_quad = (lane & !3) + (pattern >> (2 * (lane & 3)) & 3);
        let by_masks = (lane & 32) + ((lane & pattern | pattern >> 5) ^ pattern >> 10) % 32;
        Some(if pattern & QUAD_SWIZZLE != 0 { in_quad } else { by_masks })
    });
    Ok(has_source.lane_bit().select(moved, moved.literal(0)))
}
