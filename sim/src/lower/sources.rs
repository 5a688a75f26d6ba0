//! The value of an operand, which may be a register, a constant or a symbol.

use wavecheck_isa::decode::Decoded;
use wavecheck_isa::mir::Operand;
use wavecheck_isa::opcode::{Properties, Sign};
use wavecheck_isa::valu::Kind;

use super::refusal::{Lowered, Obstacle, unmodelled};
use super::registers::Registers;
use super::storage::Held;
use crate::emit::{Mask, Value, Word};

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
                    Ok(if is_doubtful { encoded.unspecified_in(encoded.literal(-1 << 32)) } else { encoded })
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
}

/// The doubles that can be encoded without a literal: ±0.5, ±1, ±2, ±4 and 1/2π.
fn is_inline_double(bits: i64) -> bool {
    [0.5, 1.0, 2.0, 4.0].contains(&f64::from_bits(bits as u64).abs()) || bits == 0x3fc4_5f30_6dc9_c882
}
