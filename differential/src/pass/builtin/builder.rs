//! Replacing instructions with code that is written as text.

use std::fmt::{self, Display};

use wavecheck_isa::mir::{Constraint, Function, Instruction, Operand, RegOperand, VReg};
use wavecheck_isa::{Bank, RegClass, Type};

use super::waterfall::{self, Loop};
use crate::pass::PassFailure;

/// A whole virtual register, which prints as its name.
#[derive(Clone)]
pub(super) struct Value {
    pub register: VReg,
    name: String,
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.name)
    }
}

pub(super) fn list(values: &[impl ToString]) -> String {
    values.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// The code that replaces one instruction.
pub(super) struct Builder<'a> {
    pub function: &'a mut Function,
    /// The bank of new generic registers. It starts as that of the replaced instruction's result.
    pub bank: Option<Bank>,
    pub lines: Vec<String>,
    /// The lines that repeat, if any.
    pub waterfall: Option<Loop>,
}

impl Builder<'_> {
    fn value(&self, register: VReg) -> Value {
        let name = self.function.registers.get(&register).and_then(|info| info.name.clone());
        Value { register, name: name.unwrap_or_else(|| register.0.to_string()) }
    }

    /// A generic register and its type.
    pub fn generic(&self, operand: &RegOperand) -> Option<(Value, Type)> {
        let register = operand.as_virtual().filter(|_| operand.subreg.is_none())?;
        Some((self.value(register), self.function.registers.get(&register)?.ty?))
    }

    /// A generic register that is read, if it has this many bits.
    pub fn source(&self, operand: &Operand, bits: u32) -> Option<Value> {
        let (value, ty) = self.generic(operand.as_register()?)?;
        (ty.bits() == bits).then_some(value)
    }

    pub fn emit(&mut self, line: impl Display) {
        self.lines.push(line.to_string());
    }

    fn fresh(&mut self, constraint: Constraint, ty: Option<Type>) -> Value {
        let register = self.function.new_register(constraint, ty);
        self.value(register)
    }

    fn fresh_generic(&mut self, ty: Type) -> Value {
        self.fresh(self.bank.map_or(Constraint::None, Constraint::Bank), Some(ty))
    }

    /// Emits a generic instruction, given from its opcode on.
    pub fn define(&mut self, ty: Type, operation: impl Display) -> Value {
        let value = self.fresh_generic(ty);
        self.emit(format_args!("{value} = {operation}"));
        value
    }

    /// Emits an instruction whose result has a register class.
    pub fn define_in(&mut self, class: &str, operation: impl Display) -> Value {
        let value = self.fresh(RegClass::from_name(class).map_or(Constraint::None, Constraint::Class), None);
        self.emit(format_args!("{value} = {operation}"));
        value
    }

    pub fn constant(&mut self, bits: u32, value: u64) -> Value {
        self.define(Type::scalar(bits), format_args!("G_CONSTANT i{bits} {value}"))
    }

    /// The elements of a vector, or a scalar itself.
    pub fn elements(&mut self, value: Value, ty: Type) -> Vec<Value> {
        if !ty.is_vector() {
            return vec![value];
        }
        let elements: Vec<_> = (0..ty.length()).map(|_| self.fresh_generic(ty.element())).collect();
        self.emit(format_args!("{} = G_UNMERGE_VALUES {value}", list(&elements)));
        elements
    }

    /// Sets `result` from its elements, or from its one scalar.
    pub fn assemble(&mut self, result: &Value, elements: &[Value]) {
        let opcode = if elements.len() == 1 { "COPY" } else { "G_BUILD_VECTOR" };
        self.emit(format_args!("{result} = {opcode} {}", list(elements)));
    }
}

/// Offers each instruction to `expand`, which returns `None` to keep it.
pub(super) fn expand_each(
    function: &mut Function,
    expand: impl Fn(&mut Builder, &Instruction) -> Option<()>,
) -> Result<(), PassFailure> {
    let mut block = 0;
    while block < function.blocks.len() {
        let mut pending = std::mem::take(&mut function.blocks[block].instructions).into_iter();
        while let Some(instruction) = pending.next() {
            let result = instruction.defs.first().and_then(|def| function.registers.get(&def.as_virtual()?));
            let bank = result.and_then(|info| Bank::from_name(info.constraint.name()));
            let mut builder = Builder { function, bank, lines: Vec::new(), waterfall: None };
            if instruction.bundled || expand(&mut builder, &instruction).is_none() {
                function.blocks[block].instructions.push(instruction);
                continue;
            }
            let Builder { lines, waterfall, .. } = builder;
            let code: Result<Vec<_>, _> = lines.iter().map(|line| function.parse_instruction(line)).collect();
            let code = code.map_err(|error| PassFailure::Crashed(format!("{error}, in `{}`", error.source_line())))?;
            match waterfall {
                None => function.blocks[block].instructions.extend(code),
                Some(repeated) => block = waterfall::split_block(function, block, code, repeated, pending.as_slice())?,
            }
        }
        block += 1;
    }
    Ok(())
}
