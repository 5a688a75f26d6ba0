//! The result of a vector instruction: its output modifiers, and where in its register it goes.

use wavecheck_isa::Features;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::opcode::{HighHalf, VectorOp, VectorRow, VectorTraits};
use wavecheck_isa::valu::{Field, Kind};

use super::sources::has_op_sel;
use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::handler::dpp::Dpp;
use crate::lower::handler::fast_math::fast_math;
use crate::lower::handler::modifiers::{Modifiers, SdwaPart};
use crate::lower::refusal::{Lowered, Obstacle, unmodelled};
use crate::lower::registers::Registers;
use crate::lower::scope::Scope;
use crate::machine::assumption::Assumption;
use crate::micro::Uniformity;
use crate::semantics::{self, Arguments};

/// What SDWA's `dst_unused` leaves in the rest of the register.
const UNUSED_PAD: i64 = 0;
const UNUSED_SEXT: i64 = 1;
const UNUSED_PRESERVE: i64 = 2;

pub(super) struct Computed<'a> {
    pub value: Value<'a>,
    pub carry: Option<Value<'a>>,
}

/// The row's result with its output modifiers applied.
pub(super) fn evaluate<'a>(
    scope: &Scope<'a>,
    at: &Decoded<'_>,
    op: VectorOp,
    all: Arguments<'a>,
) -> Lowered<Computed<'a>> {
    let (row, clamps) = (op.row(), at.is_set(Field::Clamp)?);
    let computed = if clamps && !row.result.is_float() && row.result != Kind::BIT {
        let saturated = semantics::vector::saturated(op, all).filter(|_| scope.b.has(Features::INTEGER_CLAMP));
        saturated.ok_or(Obstacle::Unmodelled("clamp"))?
    } else if at.is_set(Field::Omod)? && !scope.b.has(Features::IEEE_MODE) {
        scope.b.flushing_results(|| semantics::vector::compute(op, all))
    } else {
        semantics::vector::compute(op, all)
    };
    let mut value = computed.zext(row.result.bits());
    match at.immediate(Field::Omod)? {
        0 => {}
        omod @ 1..=3 if row.result.is_float() => value = scaled(row, value, [2.0, 4.0, 0.5][omod as usize - 1]),
        _ => return unmodelled("omod"),
    }
    if row.result.is_float() {
        let floats = all.into_iter().zip(row.sources).filter(|(_, kind)| kind.is_float());
        value = fast_math(scope, at, floats.map(|(argument, _)| argument), value).value;
        value = if clamps { value.clamp() } else { value };
    }
    Ok(Computed { value, carry: row.has(VectorTraits::CARRIES).then(|| computed.sign()) })
}

/// Where MODE has an IEEE bit, omod is ignored under that, and where the instruction keeps denormal results.
fn scaled<'a>(row: &VectorRow, value: Value<'a>, factor: f64) -> Value<'a> {
    let b = value.builder();
    let keeps_denormals = b.keeps_denormal_results(value.bits());
    if !b.has(Features::MEASURED_FLUSHING) {
        b.assume(Assumption::OutputScaling);
        let scaled = value.fmul(value.real(factor)).fadd(value.real(0.0));
        return (keeps_denormals | b.is_in_ieee_mode()).select(value, scaled);
    }
    let always_flushes = !b.has(Features::IEEE_MODE) || row.has(VectorTraits::TRANSCENDENTAL) && value.bits() == 32;
    let (zero, exponent) = (value.literal(0), value.exponent());
    let underflows = exponent.is(1) & i64::from(factor < 1.0);
    let multiply = || value.fmul(value.real(factor));
    let product = if row.has(VectorTraits::TRANSCENDENTAL) { b.rounding_to_nearest(multiply) } else { multiply() };
    let scaled = exponent.is(0).select(zero, underflows.select(zero.copysign(value), product));
    (keeps_denormals & i64::from(!always_flushes) | b.is_in_ieee_mode()).select(value, scaled)
}

/// All that the result's register is left holding.
pub(super) fn place_in_register<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    row: &VectorRow,
    value: Value<'a>,
    dpp: Option<&Dpp<'a>>,
) -> Lowered<Value<'a>> {
    let whole = match value.bits() {
        _ if at.get(Field::DstSel).is_some() => place_by_sdwa(regs, at, value)?,
        8 => old(regs, at, row, 32)?.insert(8 * chosen_byte(at)?, value),
        16 if regs.bits_of(&at.instruction.defs[0])? > 16 => fill_register(regs, at, row, value)?,
        _ => value,
    };
    dpp.map_or(Ok(whole), |dpp| Ok(dpp.merge(whole, old(regs, at, row, whole.bits())?)))
}

fn chosen_byte(at: &Decoded<'_>) -> Lowered<u32> {
    let is_odd = Modifiers::of(at, 2, Modifiers::all())?.contains(Modifiers::OP_SEL);
    Ok((at.immediate(Field::ByteSel)? as u32 % 4) | u32::from(is_odd) | (2 * u32::from(selects_high_half(at)?)))
}

fn selects_high_half(at: &Decoded<'_>) -> Lowered<bool> {
    Ok(has_op_sel(at) && Modifiers::of(at, 0, Modifiers::all())?.contains(Modifiers::DST_OP_SEL))
}

/// What the lanes and bits that an instruction does not write are left holding.
fn old<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, row: &VectorRow, bits: u32) -> Lowered<Value<'a>> {
    let accumulator = at.get(Field::Source(row.sources.len() - 1)).filter(|_| row.has(VectorTraits::ACCUMULATES));
    // A mixed opcode has two in its DPP form, and its result is tied to the later.
    let stated = at.operands().filter(|&(field, _)| field == Field::Old).last();
    match stated.map(|(_, operand)| operand).or(accumulator) {
        Some(operand) => regs.source(operand, bits),
        // The compiler does not know what an untied result register held.
        None => Ok(regs.b.junk(bits, Uniformity::Varying)),
    }
}

/// Makes a whole register of a result of 16 bits.
fn fill_register<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    row: &VectorRow,
    value: Value<'a>,
) -> Lowered<Value<'a>> {
    let may_keep = regs.b.has(Features::KEPT_HIGH_HALVES);
    Ok(match if selects_high_half(at)? { HighHalf::Written } else { row.high_half } {
        HighHalf::Written => old(regs, at, row, 32)?.insert(16, value),
        HighHalf::KeptOnGfx9 if may_keep => old(regs, at, row, 32)?.insert(0, value),
        HighHalf::UnspecifiedOnGfx9 if may_keep => value.anyext(32),
        HighHalf::Zeroed if !regs.b.has(Features::ZEROED_HIGH_HALVES) => value.anyext(32),
        HighHalf::Zeroed | HighHalf::KeptOnGfx9 | HighHalf::UnspecifiedOnGfx9 => value.zext(32),
    })
}

fn place_by_sdwa<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, value: Value<'a>) -> Lowered<Value<'a>> {
    let SdwaPart { offset, bits } = SdwaPart::of(at, Field::DstSel)?;
    let part = value.zext(bits);
    match at.immediate(Field::DstUnused)? {
        UNUSED_PAD => Ok(part.zext(32) << offset),
        UNUSED_SEXT => Ok(part.sext(32) << offset),
        UNUSED_PRESERVE => {
            let mut uses = at.instruction.implicit.iter().filter(|operand| !operand.is_def());
            let tied = uses.rfind(|operand| operand.as_physical().is_none_or(|register| register.file().is_vector()));
            Ok(regs.read(tied.unwrap_or(&at.instruction.defs[0]))?.value.anyext(32).insert(offset, part))
        }
        value => Err(Obstacle::Immediate { field: Field::DstUnused, value }),
    }
}
