//! Indexing into a tuple of registers. An index beyond the tuple reads, or leaves, undefined values.

use wavecheck_isa::mir::{Instruction, Operand, RegOperand, Register};
use wavecheck_isa::{PhysReg, SubReg};

use super::operand::{immediate, register as register_operand, shape};
use super::rearrange::{element_at, with_element_at};
use super::{Lowered, Lowerer, unsupported};
use crate::Family;
use crate::catalog::Catalog;
use crate::emit::Value;

pub(super) fn register(catalog: &mut Catalog) {
    for length in [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32] {
        pseudos(catalog, length);
    }
    for (read, write, by_index_mode) in [
        ("V_MOVRELS_B32_e32 S_MOVRELS_B32 S_MOVRELS_B64", "V_MOVRELD_B32_e32 S_MOVRELD_B32 S_MOVRELD_B64", false),
        ("V_MOV_B32_indirect_read", "V_MOV_B32_indirect_write", true),
    ] {
        catalog.add_all(read, Family::Pseudo, move |l, instruction| {
            let ([result], [base]) = shape(instruction)?;
            let (tuple, index) = l.indexed_tuple(instruction, register_operand(base)?, by_index_mode)?;
            let (tuple, bits) = (l.read(&tuple)?, l.type_of(result)?.bits());
            l.write(result, read_at(tuple, index, bits))
        });
        catalog.add_all(write, Family::Pseudo, move |l, instruction| {
            let ([], [base, source]) = shape(instruction)?;
            let base = register_operand(base)?;
            let ((tuple, index), bits) = (l.indexed_tuple(instruction, base, by_index_mode)?, l.type_of(base)?.bits());
            let written = write_at(l.read(&tuple)?, index, l.source(source, bits)?);
            l.write(&tuple, written)
        });
    }
    catalog.add("S_SET_GPR_IDX_ON", Family::Scalar, |l, instruction| {
        let ([], [index, mode]) = shape(instruction)?;
        let m0 = l.read_physical(PhysReg::M0).insert(0, l.source(index, 8)?).insert(12, l.source(mode, 4)?);
        l.write_physical(PhysReg::M0, m0);
        l.indexing = true;
        Ok(())
    });
    catalog.add("S_SET_GPR_IDX_OFF", Family::Scalar, |l, _| {
        l.indexing = false;
        Ok(())
    });
}

fn pseudos(catalog: &mut Catalog, length: u32) {
    catalog.add(format!("SI_INDIRECT_SRC_V{length}"), Family::Pseudo, |l, instruction| {
        let ([result], [tuple, index, offset]) = shape(instruction)?;
        let element = read_at(l.typed(tuple)?, l.source(index, 32)? + immediate(offset)?, 32);
        l.write(result, element)
    });
    catalog.add(format!("SI_INDIRECT_DST_V{length}"), Family::Pseudo, |l, instruction| {
        let ([result], [tuple, index, offset, element]) = shape(instruction)?;
        let written = write_at(l.typed(tuple)?, l.source(index, 32)? + immediate(offset)?, l.source(element, 32)?);
        l.write(result, written)
    });
    catalog.add(format!("V_INDIRECT_REG_READ_GPR_IDX_B32_V{length}"), Family::Pseudo, |l, instruction| {
        let ([result], [tuple, index, base]) = shape(instruction)?;
        let element = read_at(l.typed(tuple)?, l.source(index, 8)?.zext(32) + first_dword(base)?, 32);
        l.write(result, element)
    });
    catalog.add(format!("V_INDIRECT_REG_WRITE_GPR_IDX_B32_V{length}"), Family::Pseudo, |l, instruction| {
        let ([result], [tuple, element, index, base]) = shape(instruction)?;
        let written =
            write_at(l.typed(tuple)?, l.source(index, 8)?.zext(32) + first_dword(base)?, l.source(element, 32)?);
        l.write(result, written)
    });
    for (unit, bits) in [('V', 32), ('S', 32), ('S', 64)] {
        catalog.add(
            format!("{unit}_INDIRECT_REG_WRITE_MOVREL_B{bits}_V{length}"),
            Family::Pseudo,
            move |l, instruction| {
                let ([result], [tuple, element, base]) = shape(instruction)?;
                let written = write_at(
                    l.typed(tuple)?,
                    l.read_physical(PhysReg::M0) + first_dword(base)?,
                    l.source(element, bits)?,
                );
                l.write(result, written)
            },
        );
    }
}

/// The dword that a subregister index starts at.
fn first_dword(operand: &Operand) -> Lowered<i64> {
    Ok((subregister(operand)?.offset() / 32).into())
}

pub(super) fn subregister(operand: &Operand) -> Lowered<SubReg> {
    match operand {
        Operand::SubReg(part) => Ok(*part),
        _ => SubReg::from_number(immediate(operand)?).map_or_else(|| unsupported("an unknown subregister index"), Ok),
    }
}

/// The index counts dwords, whatever the width.
fn read_at<'b>(tuple: Value<'b>, index: Value<'b>, bits: u32) -> Value<'b> {
    index.builder().join((0..bits.div_ceil(32)).map(|dword| element_at(tuple.split(32), index + i64::from(dword), 32)))
}

fn write_at<'b>(tuple: Value<'b>, index: Value<'b>, element: Value<'b>) -> Value<'b> {
    element
        .split(32)
        .zip(0..)
        .fold(tuple, |tuple, (dword, offset)| with_element_at(tuple.split(32).collect(), index + offset, dword))
}

impl<'a> Lowerer<'a> {
    /// The tuple that a real indexing instruction names as an implicit operand, and the index into it.
    fn indexed_tuple(
        &mut self,
        instruction: &Instruction,
        base: &RegOperand,
        by_index_mode: bool,
    ) -> Lowered<(RegOperand, Value<'a>)> {
        let found = instruction.implicit.iter().filter(|tuple| tuple.subreg.is_none()).find_map(|tuple| {
            match (tuple.register, base.register) {
                (Register::Physical(whole), Register::Physical(part)) => {
                    Some((*tuple, whole.units().position(|unit| unit == part.first())? as u32))
                }
                (whole, part) => (whole == part).then(|| (*tuple, base.subreg.map_or(0, |part| part.offset() / 32))),
            }
        });
        let Some((tuple, first)) = found else { return unsupported("no implicit operand for the whole tuple") };
        let m0 = self.read_physical(PhysReg::M0);
        let index = match (by_index_mode, self.indexing) {
            (false, _) => m0,
            (true, true) => m0 & 0xff,
            (true, false) => m0.literal(0),
        };
        Ok((tuple, index + i64::from(first)))
    }
}
