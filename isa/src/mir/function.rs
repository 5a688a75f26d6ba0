//! Modules, functions and blocks.

use std::collections::BTreeMap;

use super::instruction::Instruction;
use super::operand::{BlockId, VReg};
use super::yaml::Yaml;
use crate::register::{Bank, PhysReg, RegClass};
use crate::ty::Type;

/// The contents of a `.mir` file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Module {
    /// The text of the embedded LLVM IR module, without its indentation.
    pub ir: Option<String>,
    pub functions: Vec<Function>,
}

impl Module {
    pub fn new(ir: Option<String>, functions: Vec<Function>) -> Self {
        Self { ir, functions }
    }

    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Function {
    pub name: String,
    /// The function's YAML document, without `name`, `registers` and `body`.
    pub header: Yaml,
    /// Every virtual register that the body or the header names.
    pub registers: BTreeMap<VReg, VirtualInfo>,
    /// In layout order; the first is the entry.
    pub blocks: Vec<Block>,
}

impl Function {
    #[doc(hidden)]
    pub fn called_names(&self) -> impl Iterator<Item = &str> {
        self.instructions().filter_map(Instruction::callee)
    }

    /// Whether it stands for a function in LLVM IR.
    #[doc(hidden)]
    pub fn is_translated(&self) -> bool {
        self.instructions().next().is_some_and(|first| first.source.is_some())
    }

    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// Adds a register with an unused number.
    pub fn new_register(&mut self, constraint: Constraint, ty: Option<Type>) -> VReg {
        let last = self.registers.range(..VReg::FIRST_NAMED).next_back();
        let register = VReg(last.map_or(0, |(register, _)| register.0 + 1));
        self.registers.insert(register, VirtualInfo { constraint, ty, ..VirtualInfo::default() });
        register
    }
}

/// What a function says about one virtual register.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct VirtualInfo {
    /// The name of a register that has no number.
    pub name: Option<String>,
    pub constraint: Constraint,
    pub ty: Option<Type>,
    /// The non-empty keys of its entry under `registers`, other than `id` and `class`.
    pub extras: Vec<(String, Yaml)>,
}

/// Where a virtual register may live.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Constraint {
    /// Written `_`.
    #[default]
    None,
    Bank(Bank),
    Class(RegClass),
}

impl Constraint {
    /// As written after a register's colon.
    pub fn name(&self) -> &str {
        match self {
            Self::None => "_",
            Self::Bank(bank) => bank.name(),
            Self::Class(class) => class.name(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Block {
    pub id: BlockId,
    /// What stands between the number and the colon, such as `.entry (align 4)`.
    pub label: String,
    /// Each with its branch weight. `None` leaves llc to infer them from the terminators.
    pub successors: Option<Vec<(BlockId, Option<u32>)>>,
    /// Each with its lane mask.
    pub live_ins: Vec<(PhysReg, Option<u64>)>,
    pub instructions: Vec<Instruction>,
}

impl Block {
    /// Whether control can run past the last instruction.
    pub fn falls_through(&self) -> bool {
        !self.instructions.last().is_some_and(|last| last.is_jump() || last.is_return())
    }

    pub fn new(id: BlockId) -> Self {
        Self { id, ..Self::default() }
    }

    /// The position of the first terminator, or the length of a block without one.
    pub fn first_terminator(&self) -> usize {
        self.instructions.iter().position(Instruction::is_terminator).unwrap_or(self.instructions.len())
    }
}
