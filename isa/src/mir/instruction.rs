//! Instructions, their flags and their memory operands.

use super::{Operand, RegOperand};
use crate::{AddressSpace, Type};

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

    pub fn is_phi(&self) -> bool {
        matches!(self.opcode.as_str(), "PHI" | "G_PHI")
    }

    pub fn is_generic(&self) -> bool {
        self.opcode.starts_with("G_")
    }

    /// Whether the function ends here.
    pub fn is_return(&self) -> bool {
        let opcode = self.opcode.as_str();
        matches!(opcode, "SI_RETURN" | "SI_RETURN_TO_EPILOG" | "S_SETPC_B64_return" | "S_SETPC_B64" | "ENDPGM_TRAP")
            || opcode.starts_with("S_ENDPGM")
            || self.is_tail_call()
    }

    pub fn is_tail_call(&self) -> bool {
        self.opcode.starts_with("SI_TCRETURN")
    }

    /// Tail calls count too.
    pub fn is_call(&self) -> bool {
        matches!(self.opcode.as_str(), "SI_CALL" | "SI_CALL_ISEL" | "G_SI_CALL" | "S_SWAPPC_B64") || self.is_tail_call()
    }

    /// Whether this is an unconditional branch.
    pub fn is_jump(&self) -> bool {
        matches!(self.opcode.as_str(), "S_BRANCH" | "G_BR")
    }

    /// Whether only other terminators may follow this in its block.
    pub fn is_terminator(&self) -> bool {
        let opcode = self.opcode.as_str();
        self.is_return()
            || matches!(opcode, "SI_IF" | "SI_ELSE" | "SI_LOOP" | "SI_WATERFALL_LOOP" | "SI_BR_UNDEF")
            || matches!(opcode, "G_BR" | "G_BRCOND" | "G_BRINDIRECT" | "G_BRJT" | "SI_NON_UNIFORM_BRCOND_PSEUDO")
            || ["S_BRANCH", "S_CBRANCH_"].iter().any(|prefix| opcode.starts_with(prefix))
            || ["_term", "_TERMINATOR"].iter().any(|suffix| opcode.ends_with(suffix))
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
    pub invariant: bool,
    /// `None` for `unknown-size`.
    pub ty: Option<Type>,
    /// The promised alignment of the accessed address, in bytes.
    pub align: u64,
    /// `None` unless `addrspace` is written.
    pub address_space: Option<AddressSpace>,
    /// The number of its `!tbaa` node.
    pub tbaa: Option<u32>,
    /// The number of its `!range` node.
    pub range: Option<u32>,
}
