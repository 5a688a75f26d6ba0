//! Indexing into a tuple of registers. An index beyond the tuple reads, or leaves, undefined values.

use wavecheck_isa::PhysReg;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{RegOperand, Register};
use wavecheck_isa::opcode::{IndexIn, Indirect};
use wavecheck_isa::valu::Field;

use super::rearrange::{element_at, with_element_at};
use crate::emit::Value;
use crate::lower::fields::{Fields, register, subregister};
use crate::lower::refusal::{Lowered, unmodelled};
use crate::lower::registers::Registers;

pub(super) fn lower(regs: &mut Registers<'_>, at: &Decoded<'_>, op: Indirect) -> Lowered {
    match op {
        Indirect::Read(place) => {
            let element = read_at(regs.typed(at.source(0)?)?, index_of_pseudo(regs, at, place)?, 32);
            regs.write(at.result()?, element)
        }
        Indirect::Write(place, bits) => {
            let (tuple, index) = (regs.typed(at.source(0)?)?, index_of_pseudo(regs, at, place)?);
            let written = write_at(tuple, index, regs.source(at.operand(Field::Data)?, bits)?);
            regs.write(at.result()?, written)
        }
        Indirect::ReadRelative(place) => {
            let (tuple, index) = indexed_tuple(regs, at, place)?;
            let element = read_at(regs.read(&tuple)?.value, index, regs.bits_of(at.result()?)?);
            regs.write(at.result()?, element)
        }
        Indirect::WriteRelative(place) => {
            let (tuple, index) = indexed_tuple(regs, at, place)?;
            let bits = regs.bits_of(register(at.operand(Field::Base)?)?)?;
            let written = write_at(regs.read(&tuple)?.value, index, regs.source(at.operand(Field::Data)?, bits)?);
            regs.write(&tuple, written)
        }
        Indirect::IndexModeOn => {
            let (index, mode) =
                (regs.source(at.operand(Field::Index)?, 8)?, regs.source(at.operand(Field::Control)?, 4)?);
            let m0 = regs.read_physical(PhysReg::M0).insert(0, index).insert(12, mode);
            regs.write_physical(PhysReg::M0, m0);
            regs.is_indexing = true;
            Ok(())
        }
        Indirect::IndexModeOff => {
            regs.is_indexing = false;
            Ok(())
        }
    }
}

fn index_of_pseudo<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, place: IndexIn) -> Lowered<Value<'a>> {
    let first_dword = || subregister(at.operand(Field::SubRegister)?).map(|part| i64::from(part.offset() / 32));
    Ok(match place {
        IndexIn::Operand => regs.source(at.operand(Field::Index)?, 32)? + at.immediate(Field::Offset)?,
        IndexIn::M0 => regs.read_physical(PhysReg::M0) + first_dword()?,
        IndexIn::IndexMode => regs.source(at.operand(Field::Index)?, 8)?.zext(32) + first_dword()?,
    })
}

/// The tuple that a real indexing instruction names as an implicit operand, and the index into it.
fn indexed_tuple<'a>(regs: &mut Registers<'a>, at: &Decoded<'_>, place: IndexIn) -> Lowered<(RegOperand, Value<'a>)> {
    let base = register(at.operand(Field::Base)?)?;
    let first_in = |tuple: &RegOperand| match (tuple.register, base.register) {
        (Register::Physical(whole), Register::Physical(part)) => {
            whole.units().position(|unit| unit == part.first()).map(|first| first as u32)
        }
        (whole, part) => (whole == part).then(|| base.subreg.map_or(0, |part| part.offset() / 32)),
    };
    let mut tuples = at.instruction.implicit.iter().filter(|tuple| tuple.subreg.is_none());
    let Some((tuple, first)) = tuples.find_map(|tuple| Some((*tuple, first_in(tuple)?))) else {
        return unmodelled("no implicit operand for the whole tuple");
    };
    let m0 = regs.read_physical(PhysReg::M0);
    let index = match place {
        IndexIn::IndexMode if regs.is_indexing => m0 & 0xff,
        IndexIn::IndexMode => m0.literal(0),
        IndexIn::M0 | IndexIn::Operand => m0,
    };
    Ok((tuple, index + i64::from(first)))
}

/// The index counts dwords, whatever the width.
fn read_at<'b>(tuple: Value<'b>, index: Value<'b>, bits: u32) -> Value<'b> {
    index.builder().join((0..bits.div_ceil(32)).map(|dword| element_at(tuple, index + i64::from(dword), 32)))
}

fn write_at<'b>(tuple: Value<'b>, index: Value<'b>, element: Value<'b>) -> Value<'b> {
    element.split(32).zip(0..).fold(tuple, |tuple, (dword, offset)| with_element_at(tuple, index + offset, dword))
}
