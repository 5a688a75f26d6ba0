//! Every supported opcode and intrinsic, as the public interface shows it.

use std::sync::LazyLock;

use wavecheck_isa::Target;
use wavecheck_isa::opcode::{
    Descriptor, ExecEffect, GenericTraits, Indirect, Operation, Output, Properties, Pseudo, ScalarRow, SccResult,
    descriptors,
};
use wavecheck_isa::valu::{Form, Signature};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Family {
    Scalar,
    Vector,
    CrossLane,
    Memory,
    Control,
    Pseudo,
    Generic,
    /// Named without `llvm.`.
    Intrinsic,
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Vector => "vector",
            Self::CrossLane => "cross-lane",
            Self::Memory => "memory",
            Self::Control => "control",
            Self::Pseudo => "pseudo",
            Self::Generic => "generic",
            Self::Intrinsic => "intrinsic",
        }
    }

    fn of(descriptor: &Descriptor) -> Self {
        use Pseudo::{Fence, PackedMove, ProgramCounter, ReadHardwareRegister, Swap, WriteHardwareRegister};
        match descriptor.operation {
            _ if descriptor.is(Properties::INTRINSIC) => Self::Intrinsic,
            _ if descriptor.is(Properties::GENERIC) => Self::Generic,
            Operation::Vector(_) | Operation::Dual(_) | Operation::Matrix(_) | Operation::Pseudo(Swap | PackedMove) => {
                Self::Vector
            }
            Operation::Scalar(_) if descriptor.is(Properties::TERMINATOR) => Self::Pseudo,
            Operation::Scalar(_)
            | Operation::Output(Output::Message)
            | Operation::Pseudo(ProgramCounter | ReadHardwareRegister | WriteHardwareRegister)
            | Operation::Indirect(Indirect::IndexModeOn | Indirect::IndexModeOff) => Self::Scalar,
            Operation::CrossLane(_) => Self::CrossLane,
            Operation::Flat(_)
            | Operation::Local(_)
            | Operation::Buffer(_)
            | Operation::ScalarMemory(_)
            | Operation::Pseudo(Fence)
            | Operation::Output(Output::Export | Output::LastExport) => Self::Memory,
            Operation::Output(Output::Pin)
            | Operation::Pseudo(_)
            | Operation::Indirect(_)
            | Operation::Unknown(_)
            | Operation::Intrinsic(_) => Self::Pseudo,
            Operation::Control(_) | Operation::Call | Operation::Ending(_) | Operation::Output(_) => Self::Control,
            Operation::Generic(_)
            | Operation::Fold(_)
            | Operation::Rearrange(_)
            | Operation::GenericMemory(_)
            | Operation::GenericBuffer(_) => Self::Generic,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SccEffect {
    Unchanged,
    /// Whether the result is not zero.
    NonZero,
    /// A carry, an overflow or the outcome of a comparison.
    Computed,
}

/// The operands of a scalar operation. Widths are in bits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ScalarSignature {
    /// `None` for a comparison.
    pub result: Option<u32>,
    /// A source of 16 bits is an immediate.
    pub sources: Vec<u32>,
    /// The source that is tied to the result.
    pub tied: Option<usize>,
    pub scc: SccEffect,
    pub reads_scc: bool,
    /// Where SCC is clear, the result keeps its old value.
    pub conditional: bool,
    /// The operation combines its source with EXEC, and writes EXEC. The result is the old EXEC or else the new one.
    pub saves_exec: Option<bool>,
}

impl ScalarSignature {
    fn of(row: &ScalarRow) -> Self {
        Self {
            result: row.result,
            sources: row.sources.to_vec(),
            tied: row.tied,
            scc: match row.scc {
                SccResult::Unchanged => SccEffect::Unchanged,
                SccResult::NonZero => SccEffect::NonZero,
                SccResult::Computed => SccEffect::Computed,
            },
            reads_scc: row.reads_scc,
            conditional: row.conditional,
            saves_exec: row.exec.map(|effect| effect == ExecEffect::Saves),
        }
    }
}

/// Enough about an opcode's operands to write an instruction with it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Operands<'a> {
    Vector(&'a Signature, Form),
    Scalar(&'a ScalarSignature),
    /// A generic opcode whose one result and `count` operands may all have the same type.
    SameType {
        count: usize,
        float: bool,
    },
    Other,
}

pub struct Opcode {
    descriptor: &'static Descriptor,
    scalar: Option<ScalarSignature>,
}

impl Opcode {
    pub fn name(&self) -> &str {
        &self.descriptor.name
    }

    pub fn family(&self) -> Family {
        Family::of(self.descriptor)
    }

    /// Whether the processor has it. Up to gfx90a most are interpreted either way, as LLVM's tests mix them freely.
    pub fn is_available(&self, target: Target) -> bool {
        self.descriptor.is_available(target)
    }

    pub fn operands(&self) -> Operands<'_> {
        match (self.descriptor.vector(), &self.scalar, self.descriptor.operation) {
            (Some((_, signature)), ..) => Operands::Vector(signature, self.descriptor.form),
            (_, Some(signature), _) => Operands::Scalar(signature),
            (.., Operation::Generic(op)) if op.row().has(GenericTraits::SAME_TYPE) => {
                Operands::SameType { count: op.row().operands, float: op.row().has(GenericTraits::FLOAT) }
            }
            _ => Operands::Other,
        }
    }
}

/// Everything that the interpreter supports.
pub fn opcodes() -> &'static [Opcode] {
    static OPCODES: LazyLock<Vec<Opcode>> = LazyLock::new(|| {
        let opcode = |descriptor: &'static Descriptor| Opcode {
            descriptor,
            scalar: descriptor.scalar().map(ScalarSignature::of),
        };
        descriptors().iter().map(opcode).collect()
    });
    &OPCODES
}
