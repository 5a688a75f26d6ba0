//! Generic opcodes that only rearrange bits.

use wavecheck_isa::mir::{Operand, RegOperand};

use super::operand::{immediate, shape, wrong_count};
use super::{Instrumentation, Lowered, Lowerer, invalid};
use crate::Family;
use crate::catalog::Catalog;
use crate::emit::Value;

pub(super) fn register(catalog: &mut Catalog) {
    artifacts(catalog);
    vectors(catalog);
}

fn artifacts(catalog: &mut Catalog) {
    let joins = "G_BITCAST G_MERGE_VALUES G_CONCAT_VECTORS G_BUILD_VECTOR G_BUILD_VECTOR_TRUNC";
    catalog.add_all(joins, Family::Generic, |l, instruction| {
        let ([result], parts @ [_, ..]) = (&instruction.defs[..], &instruction.operands[..]) else {
            return wrong_count(instruction);
        };
        let (b, bits, count) = (l.b, l.type_of(result)?.bits(), parts.len() as u32);
        if bits % count != 0 {
            return invalid("operands that do not fill the result");
        }
        l.rearrange(result, parts, |parts| b.join(parts.iter().map(|part| part.anyext(bits / count))))
    });
    catalog.add("G_UNMERGE_VALUES", Family::Generic, |l, instruction| {
        let (whole @ [_], mut offset) = (&instruction.operands[..], 0) else { return wrong_count(instruction) };
        instruction.defs.iter().try_for_each(|result| {
            let bits = l.type_of(result)?.bits();
            offset += bits;
            l.rearrange(result, whole, |whole| whole[0].slice(offset - bits, bits))
        })
    });
    catalog.add("G_EXTRACT", Family::Generic, |l, instruction| {
        let ([result], [whole @ .., offset]) = shape::<1, 2>(instruction)?;
        let (offset, bits) = (immediate(offset)? as u32, l.type_of(result)?.bits());
        l.rearrange(result, whole, |whole| whole[0].slice(offset, bits))
    });
    catalog.add("G_INSERT", Family::Generic, |l, instruction| {
        let ([result], [parts @ .., offset]) = shape::<1, 3>(instruction)?;
        let offset = immediate(offset)? as u32;
        l.rearrange(result, parts, |parts| parts[0].insert(offset, parts[1]))
    });
}

fn vectors(catalog: &mut Catalog) {
    catalog.add("G_EXTRACT_VECTOR_ELT", Family::Generic, |l, instruction| {
        let ([result], [vector @ .., index]) = shape::<1, 2>(instruction)?;
        let (bits, index) = (l.element_bits(&vector[0])?, l.typed(index)?);
        l.rearrange(result, vector, |vector| element_at(vector[0].split(bits), index, bits))
    });
    catalog.add("G_INSERT_VECTOR_ELT", Family::Generic, |l, instruction| {
        let ([result], [parts @ .., index]) = shape::<1, 3>(instruction)?;
        let (bits, index) = (l.element_bits(&parts[0])?, l.typed(index)?);
        l.rearrange(result, parts, |parts| with_element_at(parts[0].split(bits).collect(), index, parts[1]))
    });
    catalog.add("G_SHUFFLE_VECTOR", Family::Generic, |l, instruction| {
        let ([result], [vectors @ .., Operand::ShuffleMask(mask)]) = shape::<1, 3>(instruction)? else {
            return invalid("no mask");
        };
        let (b, bits) = (l.b, l.element_bits(&vectors[0])?);
        l.rearrange(result, vectors, |vectors| {
            let elements: Vec<_> = vectors.iter().flat_map(|vector| vector.split(bits)).collect();
            let picked = mask.iter().map(|index| elements.get((*index)? as usize).copied());
            b.join(picked.map(|element| element.unwrap_or_else(|| b.junk(bits, false))))
        })
    });
}

/// Whether an index of any width is this number.
fn is_index(index: Value<'_>, number: usize) -> Value<'_> {
    index.zext(index.bits().max(32)).is(number as i64)
}

/// The element at an index, or an undefined one beyond the last.
pub(super) fn element_at<'b>(elements: impl Iterator<Item = Value<'b>>, index: Value<'b>, bits: u32) -> Value<'b> {
    let beyond = index.builder().junk(bits, false);
    elements.enumerate().fold(beyond, |picked, (number, element)| is_index(index, number).select(element, picked))
}

/// The elements with one replaced, or all undefined for an index beyond the last.
pub(super) fn with_element_at<'b>(elements: Vec<Value<'b>>, index: Value<'b>, new: Value<'b>) -> Value<'b> {
    let beyond = !index.is_below(elements.len() as u32);
    let replaced = elements
        .into_iter()
        .enumerate()
        .map(|(number, old)| is_index(index, number).select(new.anyext(old.bits()), old));
    index.builder().join(replaced).poison_if(beyond)
}

impl<'a> Lowerer<'a> {
    fn element_bits(&mut self, operand: &Operand) -> Lowered<u32> {
        match operand.as_register() {
            Some(register) => Ok(self.type_of(register)?.element().bits()),
            None => invalid("a vector that is not a register"),
        }
    }

    /// Writes a result that is made of the operands' bits.
    ///
    /// An element that gets a bit of poison is poison. Only an audit follows that, because the legalizer freely packs
    /// poison beside other elements and takes them out again.
    fn rearrange(
        &mut self,
        result: &RegOperand,
        operands: &[Operand],
        arrange: impl Fn(&[Value<'a>]) -> Value<'a>,
    ) -> Lowered {
        let values = operands.iter().map(|operand| self.typed(operand)).collect::<Lowered<Vec<_>>>()?;
        let value = arrange(&values);
        if self.extra != Instrumentation::Audit
            || operands.iter().all(|operand| self.poison_of(operand).as_constant() == Some(0))
        {
            return self.write_typed(result, value);
        }
        let mut poisoned_bits = Vec::new();
        for operand in operands {
            let (flags, elements) = (self.poison_of(operand), self.elements(operand)?);
            poisoned_bits
                .push(self.b.join((0..).zip(elements).map(|(index, one)| (flags >> index).bit(0).sext(one.bits()))));
        }
        let bits = self.type_of(result)?.element().bits();
        let flags: Vec<_> = arrange(&poisoned_bits).split(bits).map(Value::is_nonzero).collect();
        self.write_typed(result, value.undefine(self.b.join(flags.iter().map(|flag| flag.sext(bits))), 0))?;
        self.note_poison(result, self.b.join(flags).zext(32));
        Ok(())
    }
}
