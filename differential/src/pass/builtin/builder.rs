//! The code that replaces one instruction, written as text.

use std::fmt::{self, Display};

use wavecheck_isa::mir::{BlockId, Constraint, Function, Operand, RegOperand, VReg};
use wavecheck_isa::{Bank, RegClass, Type};

/// A whole virtual register, which prints as its name.
#[derive(Clone)]
pub(super) struct NamedRegister {
    pub register: VReg,
    name: String,
}

impl Display for NamedRegister {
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
    fn value(&self, register: VReg) -> NamedRegister {
        let name = self.function.registers.get(&register).and_then(|info| info.name.clone());
        NamedRegister { register, name: name.unwrap_or_else(|| register.0.to_string()) }
    }

    /// A generic register and its type.
    pub fn generic(&self, operand: &RegOperand) -> Option<(NamedRegister, Type)> {
        let register = operand.as_virtual().filter(|_| operand.subreg.is_none())?;
        Some((self.value(register), self.function.registers.get(&register)?.ty?))
    }

    /// A generic register that is read, if it has this many bits.
    pub fn source(&self, operand: &Operand, bits: u32) -> Option<NamedRegister> {
        let (value, ty) = self.generic(operand.as_register()?)?;
        (ty.bits() == bits).then_some(value)
    }

    pub fn emit(&mut self, line: impl Display) {
        self.lines.push(line.to_string());
    }

    fn fresh(&mut self, constraint: Constraint, ty: Option<Type>) -> NamedRegister {
        let register = self.function.new_register(constraint, ty);
        self.value(register)
    }

    fn fresh_generic(&mut self, ty: Type) -> NamedRegister {
        self.fresh(self.bank.map_or(Constraint::None, Constraint::Bank), Some(ty))
    }

    /// Emits a generic instruction, given from its opcode on.
    pub fn define(&mut self, ty: Type, operation: impl Display) -> NamedRegister {
        let value = self.fresh_generic(ty);
        self.emit(format_args!("{value} = {operation}"));
        value
    }

    /// Emits an instruction whose result has a register class.
    pub fn define_in(&mut self, class: &str, operation: impl Display) -> NamedRegister {
        let value = self.fresh(RegClass::from_name(class).map_or(Constraint::None, Constraint::Class), None);
        self.emit(format_args!("{value} = {operation}"));
        value
    }

    pub fn constant(&mut self, bits: u32, value: u64) -> NamedRegister {
        self.define(Type::scalar(bits), format_args!("G_CONSTANT i{bits} {value}"))
    }

    /// The elements of a vector, or a scalar itself.
    pub fn elements(&mut self, value: NamedRegister, ty: Type) -> Vec<NamedRegister> {
        if !ty.is_vector() {
            return vec![value];
        }
        let elements: Vec<_> = (0..ty.length()).map(|_| self.fresh_generic(ty.element())).collect();
        self.emit(format_args!("{} = G_UNMERGE_VALUES {value}", list(&elements)));
        elements
    }

    /// Sets `result` from its elements, or from its one scalar.
    pub fn assemble(&mut self, result: &NamedRegister, elements: &[NamedRegister]) {
        let opcode = if elements.len() == 1 { "COPY" } else { "G_BUILD_VECTOR" };
        self.emit(format_args!("{result} = {opcode} {}", list(elements)));
    }
}

/// Where a loop is among the lines of a [`Builder`]. It ends with its branch, and the next line restores EXEC.
#[derive(Clone, Copy)]
pub(super) struct Loop {
    pub start: usize,
    pub end: usize,
    pub id: BlockId,
}
