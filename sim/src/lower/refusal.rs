//! Why a function cannot be run.

use std::fmt;

use wavecheck_isa::dpp::DppControl;
use wavecheck_isa::mir::{BlockId, Instruction};
use wavecheck_isa::valu::Field;
use wavecheck_isa::{AddressSpace, PhysReg, Target, Type};

/// A [`Refusal`] as text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LowerError {
    /// Starts with the opcode or intrinsic.
    #[error("{0}")]
    Unsupported(String),
    /// LLVM's verifier would reject it too.
    #[error("{0}")]
    Invalid(String),
}

impl From<Refusal> for LowerError {
    fn from(refusal: Refusal) -> Self {
        if refusal.is_invalid() { Self::Invalid(refusal.to_string()) } else { Self::Unsupported(refusal.to_string()) }
    }
}

/// Why a function cannot be run, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Refusal {
    /// The instruction's position in the function, if one instruction is the cause.
    pub position: Option<usize>,
    /// Its opcode, or the intrinsic that it calls.
    pub opcode: Option<String>,
    pub obstacle: Obstacle,
}

impl Refusal {
    pub(super) fn at(position: usize, instruction: &Instruction, obstacle: Obstacle) -> Self {
        let opcode = instruction.intrinsic().unwrap_or(&instruction.opcode).to_owned();
        Self { position: Some(position), opcode: Some(opcode), obstacle }
    }

    /// Whether LLVM's verifier would reject the function too.
    pub fn is_invalid(&self) -> bool {
        matches!(self.obstacle, Obstacle::Malformed(_) | Obstacle::MissingBlock(_) | Obstacle::ReadsOwnResult)
    }
}

impl From<Obstacle> for Refusal {
    fn from(obstacle: Obstacle) -> Self {
        Self { position: None, opcode: None, obstacle }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.opcode, &self.obstacle) {
            (Some(opcode), Obstacle::UnknownOpcode) => f.write_str(opcode),
            (Some(opcode), Obstacle::LackedOpcode(target)) => {
                write!(f, "{opcode}, which {} does not have", in_its_wave(*target))
            }
            (Some(opcode), Obstacle::ReadsOwnResult) => write!(f, "{opcode} that reads its own result"),
            (Some(opcode), obstacle) => write!(f, "{opcode} with {obstacle}"),
            (None, obstacle) => obstacle.fmt(f),
        }
    }
}

impl std::error::Error for Refusal {}

/// What is wrong with an instruction. Its text completes "OPCODE with ...".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Obstacle {
    #[error("an opcode that is not modelled")]
    UnknownOpcode,
    #[error("an opcode that {} does not have", in_its_wave(*.0))]
    LackedOpcode(Target),
    #[error("{control}, which {target} does not have")]
    LackedControl { control: DppControl, target: Target },
    #[error("{results} results and {operands} operands")]
    Shape { results: usize, operands: usize },
    #[error("a {0}-bit type")]
    Width(u32),
    #[error("the type {0}")]
    Type(Type),
    #[error("{0}")]
    Register(PhysReg),
    #[error("a {bits}-bit register; the limit is {limit}")]
    WideRegister { bits: u32, limit: u32 },
    /// A value of a modifier or a control that is not modelled.
    #[error("the {} {value}", name_of(*.field))]
    Immediate { field: Field, value: i64 },
    #[error("the operand {0}")]
    Operand(String),
    #[error("a pointer in address space {}", .0.0)]
    AddressSpace(AddressSpace),
    #[error("hardware register {0}")]
    HardwareRegister(u32),
    #[error("the unknown symbol @{0}")]
    UnknownSymbol(String),
    #[error("@{0}, whose initialiser cannot be evaluated")]
    Initializer(String),
    #[error("@{0}, which is LDS that only a kernel can allocate")]
    UnplacedLds(String),
    #[error("the relocation {0}")]
    Relocation(String),
    #[error("a callee, @{0}, that the module does not define")]
    UndefinedCallee(String),
    #[error("a callee, @{name}, that has {refusal}")]
    Callee { name: String, refusal: Box<Refusal> },
    /// Anything else that is not modelled.
    #[error("{0}")]
    Unmodelled(&'static str),
    #[error("a block, bb.{}, that does not exist", .0.0)]
    MissingBlock(BlockId),
    #[error("its own result as an operand")]
    ReadsOwnResult,
    /// Anything else that LLVM's verifier rejects.
    #[error("{0}")]
    Malformed(&'static str),
}

fn in_its_wave(target: Target) -> String {
    match target.in_each_wave_size().count() {
        1 => target.to_string(),
        _ => format!("{target} in wave{}", target.wave_size()),
    }
}

fn name_of(field: Field) -> &'static str {
    match field {
        Field::Modifiers(_) => "source modifiers",
        Field::SourceSel(_) | Field::DstSel => "SDWA selector",
        Field::DstUnused => "dst_unused",
        Field::DppControl => "dpp_ctrl",
        Field::Predicate => "predicate",
        Field::SubRegister => "subregister index",
        Field::BroadcastSize => "cbsz",
        Field::BroadcastBlock => "abid",
        Field::LanePattern => "blgp",
        Field::FetchInactive => "fi",
        Field::Gds => "gds",
        Field::TextureFail => "tfe",
        _ => "immediate",
    }
}

pub(super) type Lowered<T = ()> = Result<T, Obstacle>;

pub(super) fn unmodelled<T>(what: &'static str) -> Lowered<T> {
    Err(Obstacle::Unmodelled(what))
}

pub(super) fn malformed<T>(what: &'static str) -> Lowered<T> {
    Err(Obstacle::Malformed(what))
}
