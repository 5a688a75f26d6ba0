//! A lowered function: its operations, and the tables that they refer to.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use wavecheck_isa::{PhysReg, Unit};

use super::op::{Code, Op, Slot};
use crate::machine::lanes::Lanes;
use crate::machine::promise::Promise;
use crate::machine::start::Preset;
use crate::machine::unknown::UnknownFunction;
use crate::primitive::{MatrixPlan, Opaque, Shuffle};

/// What a slot is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    #[default]
    Constant,
    /// Lives within one instruction.
    Temporary,
    /// Starts undefined, unless it is an input.
    Register,
}

/// Code, and what its operations refer to.
#[derive(Debug, Default)]
pub(crate) struct Tables {
    pub code: Vec<Op>,
    /// For each vector slot, then for each scalar slot.
    pub purposes: [Vec<Purpose>; 2],
    pub constants: Vec<(Slot, u32)>,
    pub lane_constants: Vec<(Slot, Lanes)>,
    pub opaque: Vec<Opaque>,
    pub shuffles: Vec<Shuffle>,
    pub matrices: Vec<Arc<MatrixPlan>>,
}

impl Tables {
    pub fn purpose(&self, slot: Slot) -> Purpose {
        self.purposes[usize::from(slot.is_scalar())][slot.index()]
    }

    /// The operations, last first, but for those that only work out how far an approximate result may be off.
    pub fn without_error_bounds(&self) -> impl Iterator<Item = &Op> {
        let mut is_read = vec![false; self.slot_keys()];
        self.code.iter().rev().filter(move |op| {
            let mut counts = op.code.has_effect();
            for slot in op.results() {
                counts |= std::mem::take(&mut is_read[slot.key()]) || self.purpose(slot) != Purpose::Temporary;
            }
            let sources = if let Code::Approximate(..) = op.code { &op.src[..2] } else { &op.src };
            sources.iter().for_each(|slot| is_read[slot.key()] |= counts);
            counts
        })
    }

    /// A bound on [`Slot::key`].
    pub fn slot_keys(&self) -> usize {
        2 * self.purposes[0].len().max(self.purposes[1].len())
    }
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
    /// An unknown function that has effects.
    Call,
    Trap,
}

/// What a program does with an unknown function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct UnknownUse {
    pub gives_results: bool,
}

/// A register that must hold at a return what it held on entry.
#[derive(Debug)]
pub(crate) struct Kept {
    pub slot: Slot,
    pub promise: Promise,
    pub is_binding: bool,
}

/// A place in the code where values are observed.
#[derive(Debug)]
pub(crate) struct Observation {
    pub kind: EventKind,
    pub callee: Option<UnknownFunction>,
    pub operands: Vec<ObservedOperand>,
    /// At an exit, the registers that some version returns, each with its place among the recorded dwords.
    pub units: BTreeMap<Unit, usize>,
}

impl Observation {
    pub fn is_bare_exit(&self) -> bool {
        self.kind == EventKind::Exit && self.operands.is_empty()
    }
}

#[derive(Debug)]
pub(crate) struct ObservedOperand {
    pub name: String,
    pub physical: Option<PhysReg>,
    pub bits: u32,
    pub varies: bool,
    /// Its places among the recorded dwords.
    pub dwords: Range<usize>,
}

/// A slot that is given a value on entry.
#[derive(Debug)]
pub(crate) struct Entry {
    pub slot: Slot,
    pub unit: Option<Unit>,
    /// What it holds unless the launch says otherwise. Without either, it is undefined.
    pub preset: Option<Preset>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Coverage {
    Missed,
    /// Only with no lane active.
    Reached,
    Active,
}

/// Where an instruction is among the straight runs of code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InSegment {
    pub segment: u32,
    /// What the segment must have seen for the instruction to count as run.
    pub needed: Coverage,
}

/// All that the engine needs to run a function.
#[derive(Debug)]
pub(crate) struct Executable {
    pub tables: Tables,
    pub observations: Arc<[Observation]>,
    pub entries: Vec<Entry>,
    /// For each instruction.
    pub segments: Vec<InSegment>,
    pub segment_count: u32,
    /// The private addresses of the frame objects, where every access to the frame is known to be to one.
    pub frame_objects: Option<Vec<Range<u32>>>,
    pub is_audited: bool,
    pub kept: Vec<Kept>,
    /// The private address that stores must stay below, and whether that binds yet.
    pub frame_end: Option<(u32, bool)>,
    pub unknowns: BTreeMap<UnknownFunction, UnknownUse>,
}
