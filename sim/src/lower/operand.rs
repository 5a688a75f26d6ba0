//! Reading an instruction's operands.

use wavecheck_isa::AddressSpace;
use wavecheck_isa::ir::{CallingConvention, Global, Initializer};
use wavecheck_isa::mir::{BlockId, FrameIndex, Instruction, Operand, RegOperand};
use wavecheck_isa::valu::Kind;

use super::{Lowered, Lowerer, invalid, unsupported};
use crate::emit::{Value, Word};
use crate::machine::layout::{PROGRAM_COUNTER, SCRATCH_WAVE_OFFSET, WAVE_SCRATCH, scratch_descriptor};
use crate::micro::Label;

/// The operands without the name of an intrinsic.
pub(super) fn arguments(instruction: &Instruction) -> &[Operand] {
    &instruction.operands[usize::from(instruction.intrinsic().is_some())..]
}

pub(super) fn wrong_count<T>(instruction: &Instruction) -> Lowered<T> {
    unsupported(format!("{} results and {} operands", instruction.defs.len(), arguments(instruction).len()))
}

/// The results and operands of an instruction that must have so many.
pub(super) fn shape<const R: usize, const N: usize>(
    instruction: &Instruction,
) -> Lowered<(&[RegOperand; R], &[Operand; N])> {
    match (instruction.defs[..].try_into(), arguments(instruction).try_into()) {
        (Ok(results), Ok(operands)) => Ok((results, operands)),
        _ => wrong_count(instruction),
    }
}

pub(super) fn immediate(operand: &Operand) -> Lowered<i64> {
    operand.as_immediate().map_or_else(|| unsupported("an operand that should be an immediate"), Ok)
}

pub(super) fn register(operand: &Operand) -> Lowered<&RegOperand> {
    operand.as_register().map_or_else(|| unsupported("an operand that should be a register"), Ok)
}

/// The doubles that can be encoded without a literal: ±0.5, ±1, ±2, ±4 and 1/2π.
fn is_inline_double(bits: i64) -> bool {
    [0.5, 1.0, 2.0, 4.0].contains(&f64::from_bits(bits as u64).abs()) || bits == 0x3fc4_5f30_6dc9_c882
}

fn is_unplaced_lds(global: &Global) -> bool {
    global.address_space == AddressSpace::LOCAL && global.address.is_none() && !global.name.starts_with("llvm.amdgcn.")
}

impl<'a> Lowerer<'a> {
    /// An operand of a selected instruction, cut or extended to `bits`.
    pub(super) fn source(&mut self, operand: &Operand, bits: u32) -> Lowered<Value<'a>> {
        let value = match operand {
            Operand::Register(register) => self.read(register)?,
            Operand::Immediate(value) => self.b.signed(bits, *value),
            Operand::Symbol { .. } => self.relocation(operand, 0)?,
            _ => self.typed(operand)?,
        };
        Ok(match (value.bits(), bits) {
            (1, 64) => value.to_mask(),
            (64, 1) => value.lane_bit(),
            _ => value.anyext(bits),
        })
    }

    /// Like [`Self::source`], for a real opcode, whose literal has only 32 bits.
    pub(super) fn encoded_source(&mut self, operand: &Operand, kind: Kind) -> Lowered<Value<'a>> {
        let value = self.source(operand, kind.bits())?;
        match *operand {
            Operand::Immediate(-16..=64) => Ok(value),
            Operand::Immediate(literal) if kind.bits() == 64 && !is_inline_double(literal) => match kind.is_float() {
                true if literal as u32 == 0 => Ok(value),
                true => unsupported("an f64 literal that cannot be encoded"),
                false if (i32::MIN.into()..=u32::MAX.into()).contains(&literal) => Ok(value),
                false => Ok(value.zext(32).anyext(64)),
            },
            _ => Ok(value),
        }
    }

    /// An operand that instruction selection knew to be uniform, though it may be in a vector register for now.
    pub(super) fn uniform_source(&mut self, operand: &Operand, bits: u32) -> Lowered<Value<'a>> {
        self.source(operand, bits).map(|value| self.uniform(value))
    }

    /// A register whose inactive lanes matter, or an immediate.
    pub(super) fn stored_source(&mut self, operand: &Operand, bits: u32) -> Lowered<Value<'a>> {
        match operand {
            Operand::Register(register) => Ok(self.read_stored(register)?.anyext(bits)),
            _ => self.source(operand, bits),
        }
    }

    /// An operand of a generic instruction, at its own width.
    pub(super) fn typed(&mut self, operand: &Operand) -> Lowered<Value<'a>> {
        match operand {
            Operand::Register(register) => self.read_typed(register),
            Operand::Immediate(value) => Ok(self.b.signed(64, *value)),
            Operand::Integer(bits) if !bits.is_empty() => {
                Ok(self.b.value(bits.len() as u32, bits.as_raw_slice().iter().map(|&word| Word::Const(word))))
            }
            Operand::Float { width, bits } => Ok(self.b.constant(*width, *bits)),
            Operand::Frame(index) => self.frame_address(*index),
            Operand::Symbol { name, offset, .. } => {
                Ok(self.b.constant(64, self.symbol(name)?.0.wrapping_add_signed(*offset)))
            }
            Operand::Other(text) => unsupported(format!("the operand {text}")),
            _ => unsupported("an operand that is not a value"),
        }
    }

    pub(super) fn label(&self, block: BlockId) -> Lowered<Label> {
        self.scope
            .labels
            .get(&block)
            .copied()
            .map_or_else(|| invalid(format!("a block, bb.{}, that does not exist", block.0)), Ok)
    }

    fn frame_address(&mut self, index: FrameIndex) -> Lowered<Value<'a>> {
        let frame = self.scope.frame.as_ref().unwrap_or(&self.env.frame);
        let Some(offset) = frame.offset(self.scope.function, index) else {
            return invalid("an undeclared frame object");
        };
        Ok(self.b.exact(32, [self.scope.frame_base]) + i64::from(offset))
    }

    /// A symbol's address, and that of its entry in the offset table.
    fn symbol(&self, name: &str) -> Lowered<(u64, u64)> {
        match self.env.symbols.get(name) {
            Some(symbol) if symbol.global.is_some_and(|global| global.initializer == Initializer::Unreadable) => {
                unsupported(format!("@{name}, whose initialiser cannot be evaluated"))
            }
            Some(symbol)
                if self.env.convention == CallingConvention::Callable && symbol.global.is_some_and(is_unplaced_lds) =>
            {
                unsupported(format!("@{name}, which is LDS that only a kernel can allocate"))
            }
            Some(symbol) => Ok((symbol.address, symbol.table_entry)),
            None => unsupported(format!("the unknown symbol @{name}")),
        }
    }

    /// What the linker puts in a 32-bit literal. `correction` stands for the distance from `S_GETPC_B64` to the
    /// literal, where the operand's offset does not yet include it.
    pub(super) fn relocation(&mut self, operand: &Operand, correction: i64) -> Lowered<Value<'a>> {
        let Operand::Symbol { name, offset, flags, .. } = operand else { return self.source(operand, 32) };
        if let Some(dword) = name.strip_prefix("SCRATCH_RSRC_DWORD") {
            let base = WAVE_SCRATCH - u64::from(SCRATCH_WAVE_OFFSET);
            return Ok(self.b.constant(32, scratch_descriptor(base)[usize::from(dword == "1")].into()));
        }
        let (address, table_entry) = self.symbol(name)?;
        let relative = |target: u64, literal_at: i64| {
            target.wrapping_add_signed(offset.wrapping_add(correction - literal_at)).wrapping_sub(PROGRAM_COUNTER)
        };
        let dword = match flags.as_deref().map(|flags| flags.trim_start_matches("amdgpu-")) {
            Some("abs32-lo") => address.wrapping_add_signed(*offset),
            Some("abs32-hi") => address.wrapping_add_signed(*offset) >> 32,
            None if address < PROGRAM_COUNTER => address.wrapping_add_signed(*offset),
            Some("rel32-lo") | None => relative(address, 4),
            Some("rel32-hi") => relative(address, 12) >> 32,
            Some("gotprel32-lo") => relative(table_entry, 4),
            Some("gotprel32-hi") => relative(table_entry, 12) >> 32,
            Some(other) => return unsupported(format!("the relocation {other}")),
        };
        Ok(self.b.constant(32, dword))
    }
}
