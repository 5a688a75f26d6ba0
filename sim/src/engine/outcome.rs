//! What a run did.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use wavecheck_isa::{PhysReg, Unit};

use super::journal::{Entry, MOST_ENTRIES};
use super::memory::{Dwords, Memory};
use super::rivals::Race;
use crate::machine::fault::Fault;
use crate::machine::lanes::{LANES, LaneMask, Lanes};
use crate::machine::layout::Place;
use crate::machine::promise::Breach;
use crate::machine::start::{Start, Storer};
use crate::machine::unknown::UnknownFunction;
use crate::micro::{Coverage, EventKind, Observation, ObservedOperand};
use crate::primitive::{Format, LaneBits};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub point: u32,
    pub origin: u32,
    pub active: LaneMask,
    pub visible: LaneMask,
    pub first_dword: usize,
}

/// Up to a dword of a volatile load or store, in each lane.
#[derive(Debug)]
pub struct VolatileAccess {
    pub lanes: LaneMask,
    /// Zero in the other lanes.
    pub addresses: [u64; LANES],
    pub bytes: u8,
    /// Whether it goes on from the access before it, as a later dword of one instruction.
    pub continues: bool,
    /// `None` for a load.
    pub stored: Option<Dwords>,
    /// An instruction that has lost its memory operand may or may not be volatile.
    pub is_certain: bool,
    pub position: usize,
}

#[derive(Debug)]
pub struct Outcome {
    /// With the position of the instruction.
    pub(crate) fault: Option<(Fault, usize)>,
    pub(crate) steps: u64,
    pub(crate) operations: u64,
    pub(crate) points: Arc<[Observation]>,
    pub(crate) records: Vec<Record>,
    pub(crate) dwords: Vec<Dwords>,
    pub(crate) memory: Memory,
    /// The first few results that have an error bound.
    pub(crate) approximations: Vec<Approximation>,
    /// For each straight run of code.
    pub(crate) coverage: Vec<Coverage>,
    pub(crate) stored_to_sealed_buffer: bool,
    pub(crate) is_cut_short: bool,
    pub(crate) breaches: Vec<Breach>,
    pub(crate) volatile: Vec<VolatileAccess>,
    pub(crate) unmet_barrier: Option<usize>,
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

    /// Whether a store was dropped by a descriptor that would drop it at any offset.
    pub fn stored_to_sealed_buffer(&self) -> bool {
        self.stored_to_sealed_buffer
    }

    /// Whether an atomic met undefined bits, such as those of a NaN that arithmetic made.
    #[doc(hidden)]
    pub fn updated_undefined_bits(&self) -> bool {
        self.memory.has_updated_undefined
    }

    /// Whether some lanes ended the wave for the others. How far those had got then depends on the layout of the code.
    #[doc(hidden)]
    pub fn is_cut_short(&self) -> bool {
        self.is_cut_short
    }

    #[doc(hidden)]
    pub fn breaches(&self) -> &[Breach] {
        &self.breaches
    }

    #[doc(hidden)]
    pub fn volatile_accesses(&self) -> &[VolatileAccess] {
        &self.volatile
    }

    /// The position of a barrier that some wave of a workgroup never reached. The others went on once it had ended.
    #[doc(hidden)]
    pub fn unmet_barrier(&self) -> Option<usize> {
        self.unmet_barrier
    }

    /// After an audited run of several waves, the first race between two of them.
    #[doc(hidden)]
    pub fn race(&self) -> Option<Race> {
        self.memory.audit.as_ref()?.race()
    }

    /// Each access and fence in turn, if they were asked for and are within the limit.
    #[doc(hidden)]
    pub fn journal(&self) -> Option<&[Entry]> {
        self.memory.audit.as_ref()?.journal.as_deref().filter(|journal| journal.len() <= MOST_ENTRIES)
    }

    /// The mappings of global memory that this run touched and the other did not.
    #[doc(hidden)]
    pub fn mappings_beyond(&self, other: &Self) -> Vec<u64> {
        if self.memory.mappings().eq(other.memory.mappings()) {
            return Vec::new();
        }
        let shared: FxHashSet<_> = other.memory.mappings().collect();
        self.memory.mappings().filter(|mapping| !shared.contains(mapping)).collect()
    }

    /// After a run of an audited program, the address and the position of a load that needs this mapping.
    #[doc(hidden)]
    pub fn load_that_needs(&self, mapping: u64) -> Option<(u64, usize)> {
        self.memory.audit.as_ref()?.risky_loads.get(&mapping).copied()
    }

    pub fn events(&self) -> impl Iterator<Item = Event<'_>> {
        self.records.iter().map(|&record| Event {
            record,
            point: &self.points[record.point as usize],
            dwords: &self.dwords[record.first_dword..],
        })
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
        Some(self.last_storer(address)?.position)
    }

    #[doc(hidden)]
    pub fn last_storer(&self, address: u64) -> Option<Storer> {
        self.memory.audit.as_ref()?.last_store(address)
    }
}

/// Values that were observed together.
#[derive(Clone, Copy, Debug)]
pub struct Event<'a> {
    record: Record,
    point: &'a Observation,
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

    /// The function of a call.
    pub fn callee(self) -> Option<&'a UnknownFunction> {
        self.point.callee.as_ref()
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

    /// A dword of a register among the operands, or at an exit of one that any version returns.
    pub fn unit(self, unit: Unit) -> Option<&'a Dwords> {
        self.point.units.get(&unit).map(|&position| &self.dwords[position])
    }
}

/// One operand of an event.
#[derive(Clone, Copy, Debug)]
pub struct Observed<'a> {
    operand: &'a ObservedOperand,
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

/// The result of an approximate operation, before it is moved.
#[derive(Debug)]
pub(crate) struct Approximation {
    pub format: Format,
    pub dwords: [Lanes; 2],
}

impl Approximation {
    pub fn value(&self, lane: usize) -> f64 {
        self.format.decode(u64::join(self.dwords[0].0[lane], self.dwords[1].0[lane]))
    }
}
