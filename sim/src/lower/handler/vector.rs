//! The forms and modifiers of vector rows: what surrounds the function of one lane.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Operand;
use wavecheck_isa::opcode::{Half, HighHalf, Properties, Sign, VectorOp, VectorRow, VectorTraits};
use wavecheck_isa::valu::{Encoding, Field, Form, Kind};
use wavecheck_isa::{Dialect, Features, PhysReg};

use super::dpp::Dpp;
use super::fast_math::fast_math;
use super::modifiers::{Modifiers, SdwaPart};
use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::refusal::{Lowered, Obstacle, unmodelled};
use crate::lower::registers::Registers;
use crate::lower::scope::Scope;
use crate::machine::assumption::Assumption;
use crate::micro::Uniformity;
use crate::semantics::{self, Arguments, arguments};

pub(super) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: VectorOp) -> Lowered {
    let row = op.row();
    if regs.is_indexing {
        return unmodelled("register indexing turned on");
    }
    if row.encoding == Encoding::Packed {
        return packed(regs, at, op);
    }
    let (mut all, mut dpp) = (arguments(regs.b, &[]), None);
    for (position, &kind) in row.sources.iter().enumerate() {
        all[position] = match at.get(Field::Source(position)) {
            None => regs.physical_mask(PhysReg::VCC).lane_bit(),
            Some(operand) if kind == Kind::BIT => regs.condition(operand)?,
            Some(operand) => {
                let whole = whole_source(regs, at, row, position, operand, &mut dpp)?;
                modified(regs.scope(), at, row, position, whole)?
            }
        };
    }
    let (value, carry) = evaluate(regs.scope(), at, op, all)?;

    let is_compare = row.result == Kind::BIT;
    if let Some(bit) = if is_compare { Some(value) } else { carry } {
        let mask = dpp.as_ref().map_or_else(|| bit.ballot(), |dpp| dpp.carries(bit.ballot()));
        match at.instruction.defs.get(usize::from(!is_compare)) {
            Some(result) => regs.write_mask(result, mask)?,
            None => regs.set_physical_mask(PhysReg::VCC, mask),
        }
        if row.has(VectorTraits::WRITES_EXEC) {
            regs.set_exec(mask);
        }
    }
    if is_compare {
        return Ok(());
    }
    let mut value = fill_register(regs, at, row, value)?;
    if at.descriptor.form == Form::Sdwa {
        value = place_by_sdwa(regs, at, value)?;
    }
    if let Some(dpp) = dpp {
        value = dpp.merge(value, old(regs, at, row, value.bits())?);
    }
    regs.write(&at.instruction.defs[0], value)
}

/// A source's whole register, from the lane that DPP names if it applies to this one.
fn whole_source<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    row: &VectorRow,
    position: usize,
    operand: &Operand,
    dpp: &mut Option<Dpp<'a>>,
) -> Lowered<Value<'a>> {
    let kind = row.sources[position];
    let whole = if kind.bits() < 32 { Kind::Int(32) } else { kind };
    let is_reversed = row.has(VectorTraits::REVERSED);
    if at.descriptor.form == Form::Dpp && position == usize::from(is_reversed) {
        if is_reversed {
            regs.b.assume(Assumption::ReversedDpp);
        }
        Ok(dpp.insert(Dpp::new(at, regs.stored_source(operand, whole.bits())?)?).moved)
    } else if at.descriptor.is(Properties::PSEUDO) {
        regs.source(operand, whole.bits())
    } else {
        regs.encoded_source(operand, whole)
    }
}

/// The part of a source that its modifiers select, with the sign that they give it.
fn modified<'a>(
    scope: &Scope<'a>,
    at: &Decoded<'_>,
    row: &VectorRow,
    position: usize,
    whole: Value<'a>,
) -> Lowered<Value<'a>> {
    use Modifiers as M;
    let kind = row.sources[position];
    let signs = (M::NEG | M::ABS).only_if(kind.is_float());
    let modifiers = |allowed| M::of(at, position, allowed);
    let (part, modifiers) = match row.encoding {
        _ if at.get(Field::SourceSel(position)).is_some() => {
            let extension = scope.environment.context.dialect.map_or(1 | 16, Dialect::sdwa_sign_extend);
            let modifiers = modifiers(signs | M::from_bits_retain(extension))?;
            // The encoder drops a float's request for sign extension.
            let sign = if kind.is_float() || modifiers.is_empty() { Sign::Unsigned } else { Sign::Signed };
            let SdwaPart { offset, bits } = SdwaPart::of(at, Field::SourceSel(position))?;
            (whole.slice(offset, bits).extend(32, sign), modifiers & signs)
        }
        Encoding::OpSel => {
            let of_result = M::DST_OP_SEL.only_if(position == 0 && row.result.bits() == 16);
            let modifiers = modifiers(signs | M::OP_SEL.only_if(kind.bits() == 16) | of_result)?;
            (if kind.bits() == 16 { modifiers.selected_half(whole) } else { whole }, modifiers)
        }
        Encoding::Mix => {
            let modifiers = modifiers(M::NEG | M::ABS | M::OP_SEL | M::OP_SEL_HIGH)?;
            let is_half = modifiers.contains(M::OP_SEL_HIGH);
            (if is_half { modifiers.selected_half(whole).convert(32) } else { whole }, modifiers)
        }
        Encoding::Dot if row.result.is_float() && position < 2 => {
            let modifiers = modifiers(M::NEG | M::NEG_HIGH | M::OP_SEL | M::OP_SEL_HIGH)?;
            (scope.b.join(Half::BOTH.map(|half| modifiers.packed_element(whole, half))), M::empty())
        }
        Encoding::Dot | Encoding::NarrowDot => (whole, modifiers(M::OP_SEL_HIGH | signs & M::NEG)?),
        _ => (whole, modifiers(signs)?),
    };
    Ok(modifiers.signed(part.zext(kind.bits())))
}

/// The row's result with its output modifiers applied, and its carry.
fn evaluate<'a>(
    scope: &Scope<'a>,
    at: &Decoded<'_>,
    op: VectorOp,
    all: Arguments<'a>,
) -> Lowered<(Value<'a>, Option<Value<'a>>)> {
    let (row, clamps) = (op.row(), at.is_set(Field::Clamp)?);
    let computed = if clamps && !row.result.is_float() && row.result != Kind::BIT {
        let saturated = semantics::vector::saturated(op, all).filter(|_| scope.b.has(Features::INTEGER_CLAMP));
        saturated.ok_or(Obstacle::Unmodelled("clamp"))?
    } else {
        semantics::vector::compute(op, all)
    };
    let mut value = computed.zext(row.result.bits());
    match at.immediate(Field::Omod)? {
        0 => {}
        omod @ 1..=3 if row.result.is_float() => value = scaled(value, [2.0, 4.0, 0.5][omod as usize - 1]),
        _ => return unmodelled("omod"),
    }
    if row.result.is_float() {
        let floats = all.into_iter().zip(row.sources).filter(|(_, kind)| kind.is_float());
        value = fast_math(scope, at, floats.map(|(argument, _)| argument), value).value;
        value = if clamps { value.clamp() } else { value };
    }
    Ok((value, row.has(VectorTraits::CARRIES).then(|| computed.sign())))
}

/// The hardware ignores omod in IEEE mode, and where denormal results are kept. It loses the sign of a zero.
fn scaled(value: Value<'_>, factor: f64) -> Value<'_> {
    let b = value.builder();
    let is_ignored = b.keeps_denormal_results(value.bits()) | i64::from(b.mode().ieee);
    is_ignored.select(value, value.fmul(value.real(factor)).fadd(value.real(0.0)))
}

/// What the lanes and bits that an instruction does not write are left holding.
fn old<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, row: &VectorRow, bits: u32) -> Lowered<Value<'a>> {
    let accumulator = at.get(Field::Source(row.sources.len() - 1)).filter(|_| row.has(VectorTraits::ACCUMULATES));
    match at.get(Field::Old).or(accumulator) {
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
    if value.bits() != 16 {
        return Ok(value);
    }
    let selects_high =
        row.encoding == Encoding::OpSel && Modifiers::of(at, 0, Modifiers::all())?.contains(Modifiers::DST_OP_SEL);
    let may_keep = regs.b.has(Features::KEPT_HIGH_HALVES);
    Ok(match if selects_high { HighHalf::Written } else { row.high_half } {
        HighHalf::Written => old(regs, at, row, 32)?.insert(16, value),
        HighHalf::KeptOnGfx9 if may_keep => old(regs, at, row, 32)?.insert(0, value),
        HighHalf::UnspecifiedOnGfx9 if may_keep => value.anyext(32),
        HighHalf::Zeroed | HighHalf::KeptOnGfx9 | HighHalf::UnspecifiedOnGfx9 => value.zext(32),
    })
}

fn place_by_sdwa<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, whole: Value<'a>) -> Lowered<Value<'a>> {
    let SdwaPart { offset, bits } = SdwaPart::of(at, Field::DstSel)?;
    let part = whole.zext(bits);
    match at.immediate(Field::DstUnused)? {
        0 => Ok(part.zext(32) << offset),
        1 => Ok(part.sext(32) << offset),
        2 => {
            let mut uses = at.instruction.implicit.iter().filter(|operand| !operand.is_def());
            let tied = uses.rfind(|operand| operand.as_physical().is_none_or(|register| register.file().is_vector()));
            Ok(regs.read(tied.unwrap_or(&at.instruction.defs[0]))?.value.anyext(32).insert(offset, part))
        }
        value => Err(Obstacle::Immediate { field: Field::DstUnused, value }),
    }
}

fn packed(regs: &mut Registers<'_>, at: &Decoded<'_>, op: VectorOp) -> Lowered {
    let row = op.row();
    let signs = (Modifiers::NEG | Modifiers::NEG_HIGH).only_if(row.result.is_float());
    let [mut low, mut high] = [arguments(regs.b, &[]); 2];
    for (position, kind) in row.sources.iter().enumerate() {
        let modifiers = Modifiers::of(at, position, Modifiers::OP_SEL | Modifiers::OP_SEL_HIGH | signs)?;
        let whole = match at.source(position)? {
            constant @ Operand::Immediate(_) if kind.bits() == 32 => regs.source(constant, 32)?.zext(64),
            operand => regs.source(operand, 2 * kind.bits())?,
        };
        [low[position], high[position]] = Half::BOTH.map(|half| modifiers.packed_element(whole, half));
    }
    let (low, high) = (evaluate(regs.scope(), at, op, low)?.0, evaluate(regs.scope(), at, op, high)?.0);
    regs.write(at.result()?, low.concat(high))
}
