//! Generic opcodes that only rearrange bits.

use wavecheck_isa::Type;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Operand, RegOperand};
use wavecheck_isa::opcode::Rearrange;
use wavecheck_isa::valu::Field;

use crate::emit::Value;
use crate::lower::fields::{Fields, wrong_shape};
use crate::lower::refusal::{Lowered, malformed};
use crate::lower::registers::Registers;
use crate::lower::storage::Held;
use crate::micro::Uniformity;

pub(super) fn lower<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, op: Rearrange) -> Lowered {
    let (b, operands) = (regs.b, &at.instruction.operands[..]);
    match op {
        Rearrange::Join => {
            let (bits, count) = (regs.bits_of(at.result()?)?, operands.len() as u32);
            if bits.checked_rem(count).ok_or_else(|| wrong_shape(at.instruction))? != 0 {
                return malformed("operands that do not fill the result");
            }
            arrange(regs, at.result()?, operands, |parts| b.join(parts.iter().map(|part| part.anyext(bits / count))))
        }
        Rearrange::Unmerge => {
            let mut offset = 0;
            for result in &at.instruction.defs {
                let bits = regs.bits_of(result)?;
                arrange(regs, result, operands, |whole| whole[0].slice(offset, bits))?;
                offset += bits;
            }
            Ok(())
        }
        Rearrange::Extract => {
            let (offset, bits) = (at.immediate(Field::Offset)? as u32, regs.bits_of(at.result()?)?);
            arrange(regs, at.result()?, &operands[..1], |whole| whole[0].slice(offset, bits))
        }
        Rearrange::Insert => {
            let offset = at.immediate(Field::Offset)? as u32;
            arrange(regs, at.result()?, &operands[..2], |parts| parts[0].insert(offset, parts[1]))
        }
        Rearrange::ExtractElement => {
            let (bits, index) = (element_bits(regs, at)?, regs.typed(at.operand(Field::Index)?)?);
            let element = arranged(regs, at.result()?, &operands[..1], |vector| element_at(vector[0], index, bits))?;
            write_indexed(regs, at, index, element)
        }
        Rearrange::InsertElement => {
            let (bits, index) = (element_bits(regs, at)?, regs.typed(at.operand(Field::Index)?)?);
            let insert = |parts: &[Value<'a>]| with_element_at(parts[0], index, parts[1].anyext(bits));
            let vector = arranged(regs, at.result()?, &operands[..2], insert)?;
            write_indexed(regs, at, index, vector)
        }
        Rearrange::Shuffle => {
            let Operand::ShuffleMask(mask) = at.operand(Field::Control)? else { return malformed("no mask") };
            let bits = element_bits(regs, at)?;
            arrange(regs, at.result()?, &operands[..2], |vectors| {
                let elements: Vec<_> = vectors.iter().flat_map(|vector| vector.split(bits)).collect();
                let picked = mask.iter().map(|index| elements.get((*index)? as usize).copied());
                b.join(picked.map(|element| element.unwrap_or_else(|| b.junk(bits, Uniformity::Uniform))))
            })
        }
    }
}

fn vector_type(regs: &mut Registers<'_>, at: &Decoded<'_>) -> Lowered<Type> {
    match at.register(Field::Source(0)) {
        Some(vector) => regs.type_of(vector),
        None => malformed("a vector that is not a register"),
    }
}

fn element_bits(regs: &mut Registers<'_>, at: &Decoded<'_>) -> Lowered<u32> {
    Ok(vector_type(regs, at)?.element().bits())
}

/// An index beyond the last element makes poison, which only an audit tells from undefined bits.
fn write_indexed<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, index: Value<'a>, result: Held<'a>) -> Lowered {
    let length = vector_type(regs, at)?.length();
    let is_beyond = regs.scope().is_audited().then(|| !index.is_below(length));
    regs.write_typed(at.result()?, result.inherit_if(is_beyond))
}

fn arrange<'a>(
    regs: &mut Registers<'a>,
    result: &RegOperand,
    operands: &[Operand],
    place: impl Fn(&[Value<'a>]) -> Value<'a>,
) -> Lowered {
    let held = arranged(regs, result, operands, place)?;
    regs.write_typed(result, held)
}

/// A result that is made of the operands' bits.
///
/// An element that gets a bit of poison is poison. Only an audit follows that, because the legalizer freely packs
/// poison beside other elements and takes them out again.
fn arranged<'a>(
    regs: &mut Registers<'a>,
    result: &RegOperand,
    operands: &[Operand],
    place: impl Fn(&[Value<'a>]) -> Value<'a>,
) -> Lowered<Held<'a>> {
    let held = operands.iter().map(|operand| regs.held(operand)).collect::<Lowered<Vec<_>>>()?;
    let value = place(&held.iter().map(|one| one.value).collect::<Vec<_>>());
    if !regs.scope().is_audited() || held.iter().all(|one| one.poison.is_none()) {
        return Ok(value.into());
    }
    let poison = place(&held.iter().map(|one| one.poison_bits()).collect::<Vec<_>>());
    let bits = regs.type_of(result)?.element().bits();
    let elements = value.split(bits).zip(poison.split(bits));
    let elements: Vec<_> =
        elements.map(|(one, poison)| Held::from(one).inherit_if(Some(poison.is_nonzero()))).collect();
    Ok(Held::join(regs.b, &elements))
}

/// Whether an index of any width is this number.
fn is_index(index: Value<'_>, number: usize) -> Value<'_> {
    index.zext(index.bits().max(32)).is(number as i64)
}

/// The element at an index, or an undefined one beyond the last.
pub(super) fn element_at<'b>(vector: Value<'b>, index: Value<'b>, bits: u32) -> Value<'b> {
    let beyond = index.builder().junk(bits, Uniformity::Uniform);
    let elements = vector.split(bits).enumerate();
    elements.fold(beyond, |picked, (number, element)| is_index(index, number).select(element, picked))
}

/// The vector with one element replaced, or all undefined for an index beyond the last.
pub(super) fn with_element_at<'b>(vector: Value<'b>, index: Value<'b>, new: Value<'b>) -> Value<'b> {
    let replaced = vector.split(new.bits()).enumerate().map(|(number, old)| is_index(index, number).select(new, old));
    index.builder().join(replaced).spoiled_if(!index.is_below(vector.bits() / new.bits()))
}
