//! The sources of a vector instruction, as its row sees them.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Operand;
use wavecheck_isa::opcode::{Half, Properties, Sign, VectorRow, VectorTraits};
use wavecheck_isa::valu::{Encoding, Field, Halves, Kind, Signature};
use wavecheck_isa::{Dialect, PhysReg};

use crate::emit::Value;
use crate::lower::fields::Fields;
use crate::lower::handler::dpp::Dpp;
use crate::lower::handler::modifiers::{Modifiers, SdwaPart};
use crate::lower::refusal::Lowered;
use crate::lower::registers::Registers;
use crate::lower::scope::Scope;
use crate::machine::assumption::Assumption;
use crate::semantics::{Arguments, arguments};

pub(super) fn sources<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    row: &VectorRow,
) -> Lowered<(Arguments<'a>, Option<Dpp<'a>>)> {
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
    if row.has(VectorTraits::SIGNED_BY_NEG) {
        let is_signed = |side| Lowered::Ok(regs.b.signed(1, at.immediate(Field::Modifiers(side))?));
        all[row.sources.len()] = is_signed(0)?.concat(is_signed(1)?);
    }
    Ok((all, dpp))
}

/// Those of each half of a packed operation.
pub(super) fn packed_sources<'a>(
    regs: &mut Registers<'a>,
    at: &Decoded<'_>,
    row: &VectorRow,
) -> Lowered<[Arguments<'a>; 2]> {
    let signs = (Modifiers::NEG | Modifiers::NEG_HIGH).only_if(row.result.is_float());
    let [mut low, mut high] = [arguments(regs.b, &[]); 2];
    for (position, kind) in row.sources.iter().enumerate() {
        let modifiers = Modifiers::of(at, position, Modifiers::SELECTS | signs)?;
        let whole = match at.source(position)? {
            constant @ Operand::Immediate(_) if kind.bits() == 32 => regs.source(constant, 32)?.zext(64),
            operand => regs.source(operand, 2 * kind.bits())?,
        };
        [low[position], high[position]] = Half::BOTH.map(|half| modifiers.packed_element(whole, half));
    }
    Ok([low, high])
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
    let is_half_register = operand.as_register().map(|register| regs.bits_of(register)).transpose()? == Some(16);
    let whole = match kind.bits() {
        ..32 if is_half_register => Kind::Int(16),
        ..32 => Kind::Int(32),
        _ => kind,
    };
    let is_reversed = row.has(VectorTraits::REVERSED);
    if at.descriptor.form.is_dpp() && position == usize::from(is_reversed) {
        if is_reversed {
            regs.b.assume(Assumption::ReversedDpp);
        }
        Ok(dpp.insert(Dpp::new(at, regs.stored_source(operand, whole.bits())?)?).moved)
    } else if at.descriptor.is(Properties::PSEUDO) {
        regs.source(operand, whole.bits())
    } else {
        regs.encoded_source(at, operand, whole)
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
        _ if kind.bits() == 8 && at.get(Field::ByteSel).is_some() => {
            (whole.slice(8 * (at.immediate(Field::ByteSel)? as u32 % 4), 8), M::empty())
        }
        Encoding::Mix => {
            let modifiers = modifiers(M::NEG | M::ABS | M::OP_SEL | M::OP_SEL_HIGH)?;
            let is_half = modifiers.contains(M::OP_SEL_HIGH);
            (if is_half { modifiers.selected_half(whole).convert(32) } else { whole }, modifiers)
        }
        Encoding::Dot if position < 2 => {
            let modifiers = modifiers((M::NEG | M::NEG_HIGH).only_if(row.result.is_float()) | M::SELECTS)?;
            (scope.b.join(Half::BOTH.map(|half| modifiers.packed_element(whole, half))), M::empty())
        }
        Encoding::Dot | Encoding::NarrowDot if row.has(VectorTraits::SIGNED_BY_NEG) => {
            (whole, modifiers(M::OP_SEL_HIGH | M::NEG.only_if(position < 2))? & signs)
        }
        Encoding::Dot => (whole, modifiers(M::OP_SEL_HIGH | signs & M::NEG)?),
        Encoding::NarrowDot => (whole, modifiers(M::OP_SEL_HIGH | signs)?),
        _ if has_op_sel(at) => {
            let of_result = M::DST_OP_SEL.only_if(position == 0 && row.result.bits() <= 16);
            let picks_byte = position == 2 && row.result.bits() == 8;
            let picks_half = kind.bits() == 16 && whole.bits() == 32;
            let modifiers = modifiers(signs | M::OP_SEL.only_if(picks_half || picks_byte) | of_result)?;
            (if picks_half { modifiers.selected_half(whole) } else { whole }, modifiers)
        }
        _ => (whole, modifiers(signs)?),
    };
    Ok(modifiers.signed(part.zext(kind.bits())))
}

/// Whether its modifiers can pick the halves of whole registers.
pub(super) fn has_op_sel(at: &Decoded<'_>) -> bool {
    let picks = |(row, signature): (&VectorRow, &Signature)| {
        row.encoding == Encoding::OpSel || signature.halves != Halves::Unnamed && row.encoding != Encoding::Mix
    };
    at.descriptor.vector().is_some_and(picks)
}
