//! What a run did.

use std::sync::Arc;

use wavecheck_isa::{PhysReg, Unit};

use crate::lanes::{LANES, LaneMask};
use crate::memory::Memory;
use crate::program::{Point, PointOperand};
use crate::wave::Approximation;
use crate::{Place, Program, Start};

/// Why a run stopped early. Most are promises that the program broke on this input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    #[error("runs out of steps")]
    StepLimit,
    #[error("touches more than the limit of emulated memory")]
    MemoryLimit,
    #[error("observes more values than the limit")]
    ObservationLimit,
    #[error("branches on an undefined value")]
    UndefinedBranch,
    #[error("makes EXEC undefined")]
    UndefinedExec,
    #[error("accesses memory through an undefined address")]
    UndefinedAddress,
    #[error("accesses memory with less than the promised alignment")]
    Misaligned,
    #[error("divides by zero, or overflows a signed division")]
    BadDivision,
    #[error("puts values that differ between lanes in a scalar register")]
    NotUniform,
    #[error("takes a uniform branch on a condition that differs between lanes")]
    DivergentBranch,
    #[error("accesses a private address beyond any scratch")]
    OutsideScratch,
    #[error("makes a scalar buffer access through a descriptor that is not raw")]
    NotRawBuffer,
    #[error("makes a buffer access whose range check the manuals disagree on")]
    DisputedRange,
    #[error("sets a rounding, IEEE or clamp mode, which is not modelled")]
    UnsupportedMode,
    #[error("reads memory that another lane writes, with no fence between")]
    Race,
    #[error("writes memory that it promises is invariant, or accesses it as two types")]
    BrokenAliasing,
    #[error("accesses its frame outside any frame object")]
    OutsideFrame,
    #[error("accesses an address beyond 48 bits")]
    WildAddress,
    #[error("makes an access that wraps around its address space")]
    WrappingAccess,
    #[error("calls an address that is not that of the function it names")]
    WrongCallee,
}

impl Fault {
    /// Whether the run shows nothing about the program, because the model has no answer.
    pub fn is_beyond_model(self) -> bool {
        matches!(self, Self::DisputedRange | Self::UnsupportedMode | Self::MemoryLimit | Self::ObservationLimit)
    }
}

/// One dword in every lane, or 64 dwords of memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dwords {
    /// Undefined bits hold junk.
    pub values: [u32; LANES],
    /// A NaN made by arithmetic has its sign undefined, and its payload below the quiet bit.
    pub undefined: [u32; LANES],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// An `S_NOP` with operands.
    Pin,
    /// With its target and flags.
    Export(u32),
    /// A return, or the end of the function.
    Exit,
    /// The results of any instruction, in a traced program.
    Step,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub point: u32,
    pub origin: u32,
    pub active: LaneMask,
    pub visible: LaneMask,
    pub first_dword: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Coverage {
    Missed,
    /// Only with no lane active.
    Reached,
    Active,
}

#[derive(Debug)]
pub struct Outcome {
    /// With the position of the instruction.
    pub(crate) fault: Option<(Fault, usize)>,
    pub(crate) steps: u64,
    pub(crate) operations: u64,
    pub(crate) points: Arc<[Point]>,
    pub(crate) records: Vec<Record>,
    pub(crate) dwords: Vec<Dwords>,
    pub(crate) memory: Memory,
    /// The first few results that have an error bound.
    pub(crate) approximations: Vec<Approximation>,
    /// For each straight run of code.
    pub(crate) coverage: Vec<Coverage>,
}

impl Outcome {
    /// Why the run stopped early, and the position in the function of the instruction that stopped it.
    pub fn fault(&self) -> Option<(Fault, usize)> {
        self.fault
    }

    /// How many instructions were executed.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// A measure of the time that the run took, the same on every machine.
    pub fn cost(&self) -> u64 {
        self.operations + 32 * self.memory.page_count() as u64
    }

    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.records.iter().map(|&record| Event {
            record,
            point: &self.points[record.point as usize],
            dwords: &self.dwords[record.first_dword..],
        })
    }

    /// Whether the instruction at this position ran. A vector instruction must have had an active lane.
    pub fn ran(&self, program: &Program, position: usize) -> bool {
        program.segments.get(position).is_some_and(|&(segment, needed)| self.coverage[segment as usize] >= needed)
    }

    /// The address of each page that was written and that the caller can see, with the bits written in each dword.
    pub fn written_pages<'a>(&'a self, start: &'a Start<'_>) -> impl Iterator<Item = (u64, &'a [u32; LANES])> {
        self.memory.written().filter(|&(address, _)| start.is_visible(Place::of(address)))
    }

    /// The final contents of the page at this address.
    pub fn page(&self, start: &Start<'_>, address: u64) -> Dwords {
        self.memory.contents(start, address)
    }

    /// After a run of an audited program, the position of the last instruction to write this byte.
    pub fn last_store(&self, address: u64) -> Option<usize> {
        self.memory.audit.as_ref()?.last_store(address)
    }
}

/// Values that were observed together.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    record: Record,
    point: &'a Point,
    dwords: &'a [Dwords],
}

impl<'a> Event<'a> {
    pub fn kind(self) -> EventKind {
        self.point.kind
    }

    /// The position of the instruction in the function, which is past the last where the function falls off its end.
    pub fn position(self) -> usize {
        self.record.origin as usize
    }

    /// EXEC at the time.
    pub fn active(self) -> LaneMask {
        self.record.active
    }

    /// The lanes whose values count: of those active on entry, all at an exit, and elsewhere those active now.
    pub fn visible(self) -> LaneMask {
        self.record.visible
    }

    pub fn operands(self) -> impl Iterator<Item = Observed<'a>> {
        self.point
            .operands
            .iter()
            .map(move |operand| Observed { operand, dwords: &self.dwords[operand.dwords.clone()] })
    }

    /// At an exit, a dword of a register that any version returns.
    pub fn unit(self, unit: Unit) -> Option<&'a Dwords> {
        self.point.units.get(&unit).map(|&position| &self.dwords[position])
    }
}

/// One operand of an event.
#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    operand: &'a PointOperand,
    dwords: &'a [Dwords],
}

impl<'a> Observed<'a> {
    pub fn name(self) -> &'a str {
        &self.operand.name
    }

    pub fn physical(self) -> Option<PhysReg> {
        self.operand.physical
    }

    /// 1 for a boolean of each lane.
    pub fn bits(self) -> u32 {
        self.operand.bits
    }

    /// Whether it has a value for each lane. Otherwise every lane shows the one value.
    pub fn varies(self) -> bool {
        self.operand.varies
    }

    pub fn dwords(self) -> &'a [Dwords] {
        self.dwords
    }
}
