//! What the linker puts in the place of a symbol, which may depend on where the instruction lies.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Operand;
use wavecheck_isa::opcode::{Properties, Pseudo};

use super::refusal::{Lowered, Obstacle};
use super::registers::Registers;
use crate::emit::Value;
use crate::machine::layout::{PROGRAM_COUNTER, SCRATCH_BASE, scratch_descriptor, whole_program_counter};

impl<'a> Registers<'a> {
    /// Counts the bytes of an instruction that has been lowered. Only scalar ones of four bytes, and their literals, come
    /// between `S_GETPC_B64` and the relocations that count from it.
    pub fn pass_over(&mut self, at: &Decoded<'_>) {
        let is_symbol = |operand: &&Operand| matches!(operand, Operand::Symbol { .. });
        if at.descriptor.operation == Pseudo::ProgramCounter.into() {
            self.since_program_counter = Some(0);
        } else if let Some(bytes) = self.since_program_counter.as_mut().filter(|_| at.descriptor.is(Properties::SCALAR))
        {
            *bytes += 4 + 4 * at.instruction.operands.iter().filter(is_symbol).count() as i64;
        }
    }

    /// From the program counter that was read, to the current instruction's literal.
    pub fn distance_to_literal(&self, flags: Option<&str>) -> i64 {
        let usual = if flags.is_some_and(|flags| flags.ends_with("-hi")) { 8 } else { 0 };
        self.since_program_counter.unwrap_or(usual) + 4
    }

    /// What the linker puts in a 32-bit literal that lies `distance` bytes after the program counter.
    pub fn relocation(&mut self, operand: &Operand, distance: i64) -> Lowered<Value<'a>> {
        let Operand::Symbol { name, offset, flags, .. } = operand else { return self.source(operand, 32) };
        if let Some(dword) = name.strip_prefix("SCRATCH_RSRC_DWORD") {
            return Ok(self
                .b
                .constant(32, scratch_descriptor(SCRATCH_BASE, self.b.target())[usize::from(dword == "1")].into()));
        }
        let symbol = self.scope().symbol(name)?;
        let absolute = symbol.address.wrapping_add_signed(*offset);
        let literal = whole_program_counter(self.b.target()).wrapping_add_signed(distance);
        let relative = |target: u64| target.wrapping_add_signed(*offset).wrapping_sub(literal);
        let dword = match flags.as_deref().map(|flags| flags.trim_start_matches("amdgpu-")) {
            Some("abs32-lo") => absolute,
            Some("abs32-hi") => absolute >> 32,
            None if symbol.address < PROGRAM_COUNTER => absolute,
            Some("rel32-lo") | None => relative(symbol.address),
            Some("rel32-hi") => relative(symbol.address) >> 32,
            Some("gotprel32-lo") => relative(symbol.table_entry),
            Some("gotprel32-hi") => relative(symbol.table_entry) >> 32,
            Some(other) => return Err(Obstacle::Relocation(other.to_owned())),
        };
        Ok(self.b.constant(32, dword))
    }
}
