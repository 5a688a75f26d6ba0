//! The value of an operand, which may be a register, a constant or a symbol.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Operand;
use wavecheck_isa::opcode::{Properties, Pseudo, Sign};
use wavecheck_isa::valu::Kind;

use super::refusal::{Lowered, Obstacle, unmodelled};
use super::registers::Registers;
use super::storage::Held;
use crate::emit::{Mask, Value, Word};
use crate::machine::layout::{PROGRAM_COUNTER, SCRATCH_BASE, scratch_descriptor, whole_program_counter};

impl<'a> Registers<'a> {
    /// An operand of a selected instruction, cut or extended to `bits`. A condition that fills a mask's place is one.
    pub fn source(&mut self, operand: &Operand, bits: u32) -> Lowered<Value<'a>> {
        let value = match operand {
            Operand::Register(register) => self.read(register)?.value,
            Operand::Immediate(value) => self.b.signed(bits, *value),
            Operand::Symbol { flags, .. } => self.relocation(operand, self.distance_to_literal(flags.as_deref()))?,
            _ => self.typed(operand)?,
        };
        Ok(if (value.bits(), bits) == (1, self.b.wave_size()) {
            value.to_mask().as_value()
        } else {
            value.anyext(bits)
        })
    }

    pub fn mask(&mut self, operand: &Operand) -> Lowered<Mask<'a>> {
        self.source(operand, self.b.wave_size()).map(Value::as_mask)
    }

    /// A boolean of each lane, however it is held.
    pub fn condition(&mut self, operand: &Operand) -> Lowered<Value<'a>> {
        let value = self.typed(operand)?;
        Ok(if value.bits() == 1 { value } else { value.as_mask().lane_bit() })
    }

    /// Like [`Self::source`], for a real opcode, whose literal has only 32 bits.
    pub fn encoded_source(&mut self, at: &Decoded<'_>, operand: &Operand, kind: Kind) -> Lowered<Value<'a>> {
        let value = self.source(operand, kind.bits())?;
        match *operand {
            Operand::Immediate(-16..=64) => Ok(value),
            Operand::Immediate(literal) if kind.bits() == 64 && !is_inline_double(literal) => match kind.is_float() {
                true if literal as u32 == 0 => Ok(value),
                true => unmodelled("an f64 literal that cannot be encoded"),
                false => {
                    let sign = if at.descriptor.is(Properties::SIGNED_LITERAL) { Sign::Signed } else { Sign::Unsigned };
                    let encoded = value.zext(32).extend(64, sign);
                    // People write such literals and mean them as written, so a pass may read them either way.
                    let is_doubtful = self.scope().is_audited() && encoded.as_constant() != value.as_constant();
                    Ok(if is_doubtful { encoded.undefine(encoded.literal(-1 << 32), 0) } else { encoded })
                }
            },
            _ => Ok(value),
        }
    }

    /// A register whose inactive lanes matter, or an immediate.
    pub fn stored_source(&mut self, operand: &Operand, bits: u32) -> Lowered<Value<'a>> {
        match operand {
            Operand::Register(register) => Ok(self.read_stored(register)?.value.anyext(bits)),
            _ => self.source(operand, bits),
        }
    }

    /// An operand of a generic instruction, at its own width.
    pub fn typed(&mut self, operand: &Operand) -> Lowered<Value<'a>> {
        self.held(operand).map(|held| held.value)
    }

    /// Like [`Self::typed`], with its poison.
    pub fn held(&mut self, operand: &Operand) -> Lowered<Held<'a>> {
        let value = match operand {
            Operand::Register(register) => return self.read_typed(register),
            Operand::Immediate(value) => self.b.signed(64, *value),
            Operand::Integer(bits) if !bits.is_empty() => {
                self.b.value(bits.len() as u32, bits.as_raw_slice().iter().map(|&word| Word::Const(word)))
            }
            Operand::Float { width, bits } => self.b.constant(*width, *bits),
            Operand::Frame(index) => self.scope().frame_address(*index)?,
            Operand::Symbol { name, offset, .. } => {
                self.b.constant(64, self.scope().symbol(name)?.address.wrapping_add_signed(*offset))
            }
            Operand::Other(text) => return Err(Obstacle::Operand(text.clone())),
            _ => return unmodelled("an operand that is not a value"),
        };
        Ok(value.into())
    }

    /// The elements of a vector, or any other operand by itself. There is at least one.
    pub fn elements(&mut self, operand: &Operand) -> Lowered<Vec<Held<'a>>> {
        let whole = self.held(operand)?;
        Ok(match operand.as_register().map(|register| self.type_of(register)).transpose()? {
            Some(ty) if ty.is_vector() => {
                let bits = ty.element().bits();
                (0..ty.length()).map(|index| whole.slice(index * bits, bits)).collect()
            }
            _ => vec![whole],
        })
    }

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
    fn distance_to_literal(&self, flags: Option<&str>) -> i64 {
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

/// The doubles that can be encoded without a literal: ±0.5, ±1, ±2, ±4 and 1/2π.
fn is_inline_double(bits: i64) -> bool {
    [0.5, 1.0, 2.0, 4.0].contains(&f64::from_bits(bits as u64).abs()) || bits == 0x3fc4_5f30_6dc9_c882
}
