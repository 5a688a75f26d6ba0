//! One instruction on one line.

use std::collections::HashSet;
use std::fmt::{self, Display, Formatter, Write};

use crate::literal::{format_float, format_integer, format_name};
use crate::mir::keyword::{INSTRUCTION_FLAGS, REGISTER_FLAGS};
use crate::mir::{Constraint, FrameIndex, Function, Instruction, Operand, RegFlags, RegOperand, Register, VReg};

pub(super) struct Line<'a> {
    pub function: &'a Function,
    pub instruction: &'a Instruction,
    /// The registers that the function defines, where known. A use of any other states its class and type.
    pub defined: Option<&'a HashSet<VReg>>,
}

impl Display for Line<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let instruction = self.instruction;
        for (position, def) in instruction.defs.iter().enumerate() {
            self.register(f, def, true)?;
            f.write_str(if position + 1 == instruction.defs.len() { " = " } else { ", " })?;
        }
        for (word, _) in INSTRUCTION_FLAGS.iter().filter(|(_, flag)| instruction.flags.contains(*flag)) {
            write!(f, "{word} ")?;
        }
        f.write_str(&instruction.opcode)?;
        let mut first = true;
        let mut separator = || if std::mem::take(&mut first) { " " } else { ", " };
        for operand in &instruction.operands {
            f.write_str(separator())?;
            self.operand(f, operand)?;
        }
        for register in &instruction.implicit {
            f.write_str(separator())?;
            self.register(f, register, false)?;
        }
        for attribute in &instruction.attributes {
            write!(f, "{}{attribute}", separator())?;
        }
        for (position, memory) in instruction.memory.iter().enumerate() {
            write!(f, "{}({})", if position == 0 { " :: " } else { ", " }, memory.text)?;
        }
        Ok(())
    }
}

impl Line<'_> {
    fn register(&self, f: &mut Formatter<'_>, operand: &RegOperand, is_result: bool) -> fmt::Result {
        let mut flags = operand.flags;
        if is_result && !flags.contains(RegFlags::IMPLICIT) {
            flags.remove(RegFlags::DEF);
        }
        for (word, spelled) in REGISTER_FLAGS {
            if flags.contains(spelled) {
                flags.remove(spelled);
                write!(f, "{word} ")?;
            }
        }
        match operand.register {
            Register::None => f.write_str("$noreg")?,
            Register::Physical(register) => register.fmt(f)?,
            Register::Virtual(register) => self.virtual_register(f, register, operand, is_result)?,
        }
        operand.tied_def.map_or(Ok(()), |position| write!(f, "(tied-def {position})"))
    }

    fn virtual_register(&self, f: &mut Formatter<'_>, id: VReg, operand: &RegOperand, is_result: bool) -> fmt::Result {
        let info = self.function.registers.get(&id);
        match info.and_then(|info| info.name.as_ref()) {
            Some(name) => write!(f, "%{name}")?,
            None => write!(f, "%{}", id.0)?,
        }
        if let Some(subreg) = operand.subreg {
            write!(f, ".{subreg}")?;
        }
        let declares = is_result || operand.is_def() || self.defined.is_some_and(|defined| !defined.contains(&id));
        let Some(info) = info.filter(|_| declares) else { return Ok(()) };
        if info.constraint != Constraint::None || info.ty.is_some() {
            write!(f, ":{}", info.constraint.name())?;
        }
        info.ty.map_or(Ok(()), |ty| write!(f, "({ty})"))
    }

    fn operand(&self, f: &mut Formatter<'_>, operand: &Operand) -> fmt::Result {
        match operand {
            Operand::Register(register) => self.register(f, register, false),
            Operand::Immediate(value) => write!(f, "{value}"),
            Operand::Integer(bits) => write!(f, "i{} {}", bits.len(), format_integer(bits)),
            Operand::Float { width, bits } => f.write_str(&format_float(*width, *bits)),
            Operand::Block(id) => write!(f, "%bb.{}", id.0),
            Operand::SubReg(subreg) => write!(f, "%subreg.{subreg}"),
            Operand::Frame(FrameIndex::Stack(id)) => write!(f, "%stack.{id}"),
            Operand::Frame(FrameIndex::Fixed(id)) => write!(f, "%fixed-stack.{id}"),
            Operand::Symbol { name, external, offset, flags } => {
                if let Some(flags) = flags {
                    write!(f, "target-flags({flags}) ")?;
                }
                write!(f, "{}{}", if *external { '&' } else { '@' }, format_name(name))?;
                match offset {
                    0 => Ok(()),
                    1.. => write!(f, " + {offset}"),
                    _ => write!(f, " - {}", offset.unsigned_abs()),
                }
            }
            Operand::Intrinsic(name) => write!(f, "intrinsic(@{})", format_name(name)),
            Operand::IntPredicate(word) => write!(f, "intpred({word})"),
            Operand::FloatPredicate(word) => write!(f, "floatpred({word})"),
            Operand::ShuffleMask(elements) => {
                f.write_str("shufflemask(")?;
                for (position, element) in elements.iter().enumerate() {
                    f.write_str(if position == 0 { "" } else { ", " })?;
                    match element {
                        Some(index) => write!(f, "{index}")?,
                        None => f.write_str("undef")?,
                    }
                }
                f.write_char(')')
            }
            Operand::Other(text) => f.write_str(text),
        }
    }
}
