//! The operands that a handler counts on.

use wavecheck_isa::SubReg;
use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::{Instruction, Operand, RegOperand};
use wavecheck_isa::valu::Field;

use super::refusal::{Lowered, Obstacle, unmodelled};

pub(super) trait Fields<'i> {
    fn operand(&self, field: Field) -> Lowered<&'i Operand>;

    /// Zero for a field that the opcode lacks.
    fn immediate(&self, field: Field) -> Lowered<i64>;

    fn results<const N: usize>(&self) -> Lowered<&'i [RegOperand; N]>;

    fn result(&self) -> Lowered<&'i RegOperand> {
        self.results().map(|[only]| only)
    }

    fn source(&self, position: usize) -> Lowered<&'i Operand> {
        self.operand(Field::Source(position))
    }

    fn is_set(&self, field: Field) -> Lowered<bool> {
        self.immediate(field).map(|value| value != 0)
    }

    /// Refuses any value but zero.
    fn require_clear(&self, field: Field) -> Lowered {
        match self.immediate(field)? {
            0 => Ok(()),
            value => Err(Obstacle::Immediate { field, value }),
        }
    }
}

impl<'i> Fields<'i> for Decoded<'i> {
    fn operand(&self, field: Field) -> Lowered<&'i Operand> {
        self.get(field).ok_or_else(|| wrong_shape(self.instruction))
    }

    fn immediate(&self, field: Field) -> Lowered<i64> {
        self.get(field).map_or(Ok(0), immediate)
    }

    fn results<const N: usize>(&self) -> Lowered<&'i [RegOperand; N]> {
        self.instruction.defs[..].try_into().map_err(|_| wrong_shape(self.instruction))
    }
}

pub(super) fn wrong_shape(instruction: &Instruction) -> Obstacle {
    Obstacle::Shape { results: instruction.defs.len(), operands: instruction.arguments().len() }
}

fn immediate(operand: &Operand) -> Lowered<i64> {
    operand.as_immediate().map_or_else(|| unmodelled("an operand that should be an immediate"), Ok)
}

pub(super) fn register(operand: &Operand) -> Lowered<&RegOperand> {
    operand.as_register().map_or_else(|| unmodelled("an operand that should be a register"), Ok)
}

pub(super) fn subregister(operand: &Operand) -> Lowered<SubReg> {
    if let Operand::SubReg(part) = operand {
        return Ok(*part);
    }
    let value = immediate(operand)?;
    SubReg::from_number(value).ok_or(Obstacle::Immediate { field: Field::SubRegister, value })
}
