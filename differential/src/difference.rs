//! What two versions of a function do differently on one input.

use std::fmt;

use wavecheck_isa::PhysReg;
use wavecheck_isa::mir::Function;
use wavecheck_sim::{EventKind, Fault, LaneMask, Observed, Place};

/// The first thing that an observer of the two versions would see differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Difference {
    /// A value that is returned, exported or pinned.
    #[non_exhaustive]
    Register {
        first: RegisterDifference,
        /// `None` for a value that all lanes share.
        spread: Option<Spread>,
    },
    #[non_exhaustive]
    Memory {
        /// Of the first dword that differs.
        place: Place,
        values: DwordPair,
        differing_bytes: usize,
    },
    /// Only the second version faults.
    #[non_exhaustive]
    Fault { fault: Fault, at: Option<Quoted> },
    /// The first version executes this, and the second does not.
    MissingEvent(EventKind),
    /// The second version executes this, and the first does not.
    ExtraEvent(EventKind),
    /// The second version has nothing in the place of this operand.
    MissingOperand(RegisterName),
}

/// An instruction, and where it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Quoted {
    /// Counts [`Function::instructions`].
    pub position: usize,
    pub text: String,
}

impl Quoted {
    pub(crate) fn at(function: &Function, position: usize) -> Option<Self> {
        let instruction = function.instructions().nth(position)?;
        Some(Self { position, text: function.display(instruction).to_string() })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegisterName {
    Physical(PhysReg),
    /// A virtual register, or any other operand, as MIR writes it.
    Other(String),
}

impl RegisterName {
    pub(crate) fn of(operand: Observed<'_>) -> Self {
        operand.physical().map_or_else(|| Self::Other(operand.name().to_owned()), Self::Physical)
    }
}

/// One dword of a register, in one lane.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RegisterDifference {
    pub register: RegisterName,
    /// `None` if the register has only one.
    pub dword: Option<usize>,
    /// `None` for a value that all lanes share.
    pub lane: Option<usize>,
    pub values: DwordPair,
}

/// A dword in both versions. The bits that the first leaves undefined are zero in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DwordPair {
    pub before: u32,
    pub after: u32,
    /// The bits of `after` that hold junk.
    pub undefined_after: u32,
}

/// How far a difference goes across the wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Spread {
    pub differing: LaneMask,
    pub compared: LaneMask,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register { first, spread: None } => first.fmt(f),
            Self::Register { first, spread: Some(Spread { differing, compared }) } => {
                write!(f, "{first}; {} of {} lanes differ", differing.0.count_ones(), compared.0.count_ones())
            }
            Self::Memory { place, values, differing_bytes } => {
                write!(f, "{place}: {values}; {differing_bytes} bytes differ")
            }
            Self::Fault { fault, at: None } => write!(f, "only the second version {fault}"),
            Self::Fault { fault, at: Some(at) } => write!(f, "only the second version {fault}, at {}", at.text),
            Self::MissingEvent(kind) => write!(f, "the second version misses {} that the first executes", noun(*kind)),
            Self::ExtraEvent(kind) => write!(f, "the second version executes {} that the first does not", noun(*kind)),
            Self::MissingOperand(name) => write!(f, "the second version has no operand for {name}"),
        }
    }
}

fn noun(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Export(_) => "an export or message",
        EventKind::Pin => "an S_NOP with operands",
        _ => "a return",
    }
}

impl fmt::Display for RegisterName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Physical(register) => register.fmt(f),
            Self::Other(name) => f.write_str(name),
        }
    }
}

/// Such as `$vgpr0, lane 0: 0x00000005 before, 0x01000005 after`.
impl fmt::Display for RegisterDifference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = match &self.register {
            RegisterName::Physical(register) => self.dword.and_then(|dword| register.units().nth(dword)),
            RegisterName::Other(_) => None,
        };
        match (unit, self.dword) {
            (Some(unit), _) => write!(f, "{unit}")?,
            (None, Some(dword)) => write!(f, "{}, dword {dword}", self.register)?,
            (None, None) => write!(f, "{}", self.register)?,
        }
        if let Some(lane) = self.lane {
            write!(f, ", lane {lane}")?;
        }
        write!(f, ": {}", self.values)
    }
}

impl fmt::Display for DwordPair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let only_junk_differs = (self.before ^ self.after) & !self.undefined_after == 0;
        let remark = if only_junk_differs { " (undefined)" } else { "" };
        write!(f, "{:#010x} before, {:#010x} after{remark}", self.before, self.after)
    }
}
