//! What two versions of a function do differently on one input.

use std::fmt;

use wavecheck_isa::PhysReg;
use wavecheck_isa::mir::Function;
use wavecheck_isa::timing::Shortfall;
use wavecheck_sim::{EventKind, Fault, LaneMask, Observed, Outcome, Place, Promise, UnknownFunction};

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
    Fault {
        fault: Fault,
        at: Option<Quoted>,
    },
    /// The first version executes this, and the second does not.
    MissingEvent(EventKind),
    /// The second version executes this, and the first does not.
    ExtraEvent(EventKind),
    /// The second version has nothing in the place of this operand.
    MissingOperand(RegisterName),
    /// In some lane, the first version runs this unknown function where the second does not.
    MissingCall(UnknownFunction),
    ExtraCall(UnknownFunction),
    #[non_exhaustive]
    Volatile {
        change: VolatileChange,
        place: Place,
    },
    /// Only the second version breaks this promise to its caller.
    #[non_exhaustive]
    Breach {
        promise: Promise,
        at: Option<Quoted>,
    },
    /// The second version loads from a page of memory that the first does not touch, and that need not exist.
    #[non_exhaustive]
    StrayLoad {
        place: Place,
        at: Option<Quoted>,
    },
    Exposure(Exposure),
    /// Only the second version has it.
    Race(WaveRace),
    /// An instruction of the second version comes too early after another, or after the call of the function.
    #[non_exhaustive]
    Timing {
        shortfall: Shortfall,
        at: Quoted,
        after: Option<Quoted>,
    },
}

/// Two waves access a byte with no barrier between, and one changes it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("two waves race at `{}` and `{}`", .accesses[0].text, .accesses[1].text)]
#[non_exhaustive]
pub struct WaveRace {
    /// The earlier first.
    pub accesses: [Quoted; 2],
}

impl WaveRace {
    pub(crate) fn of(outcome: &Outcome, function: &Function) -> Option<Self> {
        let [first, second] = outcome.race()?.positions.map(|position| Quoted::at(function, position));
        Some(Self { accesses: [first?, second?] })
    }
}

/// What another wave could notice. Its text completes "the second version ...".
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Exposure {
    #[error("has no barrier, in a workgroup of several waves")]
    LostBarrier,
    #[error("updates shared memory without an atomic")]
    LostAtomic,
    #[error("drops or weakens an atomic access to {0}")]
    WeakenedAtomic(Place),
    #[error("does not release its store to {0} as the first does")]
    UnreleasedStore(Place),
    #[error("does not acquire before its load from {0} as the first does")]
    UnacquiredLoad(Place),
    #[error("stores to {0}, which the first leaves to other waves")]
    InventedStore(Place),
}

/// What the second version does with a volatile access of the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VolatileChange {
    #[error("drops")]
    Dropped,
    #[error("repeats")]
    Repeated,
    #[error("reorders")]
    Reordered,
}

/// The versions do not observe the same things.
pub(crate) struct Unpaired {
    pub difference: Difference,
    /// That of the first version's instruction which the second lacks.
    pub position: Option<usize>,
}

/// An instruction, and where it stands.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
            Self::Fault { fault, at } => write!(f, "only the second version {fault}{}", where_it_is(at)),
            Self::Breach { promise, at } => write!(f, "the second version does not {promise}{}", where_it_is(at)),
            Self::StrayLoad { place, at } => {
                write!(f, "only the second version reads {place}, which need not exist{}", where_it_is(at))
            }
            Self::Exposure(exposure) => write!(f, "the second version {exposure}"),
            Self::Race(race) => write!(f, "in the second version only, {race}"),
            Self::Timing { shortfall, at, after } => {
                write!(f, "the second version {shortfall}, at {}", at.text)?;
                after.iter().try_for_each(|earlier| write!(f, ", after {}", earlier.text))
            }
            Self::Volatile { change, place } => write!(f, "the second version {change} a volatile access to {place}"),
            Self::MissingCall(function) => write!(f, "the second version misses {function} where the first runs it"),
            Self::ExtraCall(function) => write!(f, "the second version runs {function} where the first does not"),
            Self::MissingEvent(kind) => write!(f, "the second version misses {} that the first executes", noun(*kind)),
            Self::ExtraEvent(kind) => write!(f, "the second version executes {} that the first does not", noun(*kind)),
            Self::MissingOperand(name) => write!(f, "the second version has no operand for {name}"),
        }
    }
}

fn where_it_is(at: &Option<Quoted>) -> String {
    at.iter().map(|at| format!(", at {}", at.text)).collect()
}

fn noun(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Export(_) => "an export or message",
        EventKind::Pin => "an S_NOP with operands",
        EventKind::Trap => "a trap",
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
