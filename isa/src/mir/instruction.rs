//! Instructions, their flags and their memory operands.

use std::sync::Arc;

use super::{Operand, RegOperand};
use crate::opcode::{Control, Descriptor, Operation, Properties};
use crate::ordering::Ordering;
use crate::ty::{AddressSpace, Type};

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Instruction {
    pub opcode: String,
    pub flags: Flags,
    /// The registers before `=`.
    pub defs: Vec<RegOperand>,
    /// The operands after the opcode, up to the last explicit one.
    pub operands: Vec<Operand>,
    /// The implicit uses and definitions that follow.
    pub implicit: Vec<RegOperand>,
    /// Trailers such as `debug-location !5`, as written.
    pub attributes: Vec<String>,
    pub memory: Vec<MemoryOperand>,
    /// It is bundled with the instruction before it.
    pub bundled: bool,
    /// The line of LLVM IR that it was translated from.
    #[doc(hidden)]
    pub source: Option<Arc<str>>,
    /// The line of the user's source, where a dump or a translation gives it.
    #[doc(hidden)]
    pub location: Option<Arc<SourceLine>>,
}

/// A line of the program that was compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLine {
    pub file: String,
    pub line: u32,
}

impl std::fmt::Display for SourceLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

impl Instruction {
    pub fn new(opcode: impl Into<String>) -> Self {
        Self { opcode: opcode.into(), ..Self::default() }
    }

    /// Every register operand: results, explicit operands, then implicit ones.
    pub fn registers(&self) -> impl Iterator<Item = &RegOperand> {
        self.defs.iter().chain(self.operands.iter().filter_map(Operand::as_register)).chain(&self.implicit)
    }

    pub fn registers_mut(&mut self) -> impl Iterator<Item = &mut RegOperand> {
        let explicit = self.operands.iter_mut().filter_map(|operand| match operand {
            Operand::Register(register) => Some(register),
            _ => None,
        });
        self.defs.iter_mut().chain(explicit).chain(&mut self.implicit)
    }

    /// The register operands that are read, explicitly or not.
    pub fn uses(&self) -> impl Iterator<Item = &RegOperand> {
        self.registers().filter(|operand| !operand.is_def())
    }

    /// The name of the intrinsic that this calls, without `llvm.`.
    pub fn intrinsic(&self) -> Option<&str> {
        match self.operands.first()? {
            Operand::Intrinsic(name) => Some(name.strip_prefix("llvm.").unwrap_or(name)),
            _ => None,
        }
    }

    /// The operands without the name of an intrinsic.
    #[doc(hidden)]
    pub fn arguments(&self) -> &[Operand] {
        &self.operands[usize::from(self.intrinsic().is_some())..]
    }

    /// `None` for an opcode or intrinsic that has no row.
    #[doc(hidden)]
    pub fn descriptor(&self) -> Option<&'static Descriptor> {
        Descriptor::of(&self.opcode, self.intrinsic())
    }

    #[doc(hidden)]
    pub fn operation(&self) -> Option<Operation> {
        self.descriptor().map(|descriptor| descriptor.operation)
    }

    #[doc(hidden)]
    pub fn does(&self, operation: impl Into<Operation>) -> bool {
        self.operation() == Some(operation.into())
    }

    #[doc(hidden)]
    pub fn properties(&self) -> Properties {
        Properties::of(&self.opcode, self.intrinsic())
    }

    /// Whether it has all of these.
    #[doc(hidden)]
    pub fn is(&self, properties: Properties) -> bool {
        self.properties().contains(properties)
    }

    /// Whether a memory operand names this address space.
    #[doc(hidden)]
    pub fn accesses(&self, space: AddressSpace) -> bool {
        self.memory.iter().any(|access| access.address_space == Some(space))
    }

    pub fn is_phi(&self) -> bool {
        self.does(Control::Phi)
    }

    pub fn is_generic(&self) -> bool {
        self.is(Properties::GENERIC)
    }

    /// Whether the function ends here.
    pub fn is_return(&self) -> bool {
        self.is(Properties::RETURN)
    }

    pub fn is_tail_call(&self) -> bool {
        self.is(Properties::CALL | Properties::RETURN)
    }

    /// Tail calls count too.
    pub fn is_call(&self) -> bool {
        self.is(Properties::CALL)
    }

    /// The function that a call names. `None` for an indirect call, and for any other instruction.
    #[doc(hidden)]
    pub fn callee(&self) -> Option<&str> {
        match self.operands.get(1)? {
            Operand::Symbol { name, .. } if self.is_call() => Some(name),
            _ => None,
        }
    }

    /// Whether this is an unconditional branch.
    pub fn is_jump(&self) -> bool {
        self.is(Properties::JUMP)
    }

    /// Whether only other terminators may follow this in its block.
    pub fn is_terminator(&self) -> bool {
        self.is(Properties::TERMINATOR)
    }
}

bitflags::bitflags! {
    /// The flags before an opcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const FRAME_SETUP = 1 << 0;
        const FRAME_DESTROY = 1 << 1;
        const NNAN = 1 << 2;
        const NINF = 1 << 3;
        const NSZ = 1 << 4;
        const ARCP = 1 << 5;
        const CONTRACT = 1 << 6;
        const AFN = 1 << 7;
        const REASSOC = 1 << 8;
        const NUW = 1 << 9;
        const NSW = 1 << 10;
        const EXACT = 1 << 11;
        const NOFPEXCEPT = 1 << 12;
        const NOMERGE = 1 << 13;
        const UNPREDICTABLE = 1 << 14;
        const NOCONVERGENT = 1 << 15;
        const NNEG = 1 << 16;
        const DISJOINT = 1 << 17;
        const NUSW = 1 << 18;
        const SAMESIGN = 1 << 19;
        const INBOUNDS = 1 << 20;
    }
}

/// What an instruction says about the memory it accesses. The fields are read from `text`, which is what is printed.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MemoryOperand {
    /// As written, without the outer parentheses.
    pub text: String,
    pub load: bool,
    pub store: bool,
    pub volatile: bool,
    /// It has a memory ordering.
    pub atomic: bool,
    /// For a compare-and-swap, that on success.
    #[doc(hidden)]
    pub ordering: Option<Ordering>,
    pub invariant: bool,
    /// The address can be read whether or not the program gets here.
    pub dereferenceable: bool,
    /// `None` for `unknown-size`.
    pub ty: Option<Type>,
    /// The promised alignment of the accessed address, in bytes.
    pub align: u64,
    /// `None` unless `addrspace` is written.
    pub address_space: Option<AddressSpace>,
    /// The number of its `!tbaa` node.
    pub tbaa: Option<u32>,
    /// Likewise of its `!alias.scope`.
    #[doc(hidden)]
    pub alias_scope: Option<u32>,
    /// The number of its `!range` node.
    pub range: Option<u32>,
}
