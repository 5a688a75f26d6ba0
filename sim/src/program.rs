//! A lowered function.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use wavecheck_isa::mir::Function;
use wavecheck_isa::{PhysReg, Unit};

use crate::build::Purpose;
use crate::environment::Seed;
use crate::lanes::Lanes;
use crate::lower::Extra;
use crate::micro::{Code, Op, Slot};
use crate::outcome::Coverage;
use crate::primitive::{IntOp, Opaque, Shuffle};
use crate::wave::Steps;
use crate::{Assumption, Environment, EventKind, Input, Launch, LowerError, inputs, lower};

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
}

impl Tables {
    pub fn purpose(&self, slot: Slot) -> Purpose {
        self.purposes[usize::from(slot.is_scalar())][slot.index()]
    }

    /// A bound on [`Slot::key`].
    pub fn slot_keys(&self) -> usize {
        2 * self.purposes[0].len().max(self.purposes[1].len())
    }
}

/// A place in the code where values are observed.
#[derive(Debug)]
pub(crate) struct Point {
    pub kind: EventKind,
    pub operands: Vec<PointOperand>,
    /// At an exit, the registers that some version returns, each with its place among the recorded dwords.
    pub units: BTreeMap<Unit, usize>,
}

#[derive(Debug)]
pub(crate) struct PointOperand {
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
    pub seed: Option<Seed>,
}

/// A function that is ready to run.
#[derive(Debug)]
pub struct Program {
    pub(crate) tables: Tables,
    pub(crate) points: Arc<[Point]>,
    pub(crate) entries: Vec<Entry>,
    /// For each instruction, the straight run of code that it is in, and what it needs of that to count as run.
    pub(crate) segments: Vec<(u32, Coverage)>,
    pub(crate) segment_count: u32,
    /// The private addresses of the frame objects, where every access to the frame is known to be to one.
    pub(crate) frame_objects: Option<Vec<Range<u32>>>,
    pub(crate) assumptions: Vec<(usize, Assumption)>,
    pub(crate) inputs: Vec<Input>,
    pub(crate) is_audited: bool,
    /// For each mode, once it has been run.
    pub(crate) steps: [OnceLock<Steps>; 2],
}

impl Program {
    /// `function` is one of the versions that `environment` was made from.
    pub fn lower(function: &Function, environment: &Environment<'_>) -> Result<Self, LowerError> {
        lower::function(function, environment, Extra::Nothing).map(inputs::infer)
    }

    /// Like [`Self::lower`], but every instruction's results are an event.
    pub fn lower_traced(function: &Function, environment: &Environment<'_>) -> Result<Self, LowerError> {
        lower::function(function, environment, Extra::Trace).map(inputs::infer)
    }

    /// Like [`Self::lower`], but much slower to run: it also checks for races, broken aliasing claims and stray
    /// accesses, and leaves undefined the few bits that have a likely value but no promised one.
    pub fn lower_audited(function: &Function, environment: &Environment<'_>) -> Result<Self, LowerError> {
        lower::function(function, environment, Extra::Audit).map(inputs::infer)
    }

    /// The physical registers that are read on entry and that the calling convention does not fix.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// Whether some operation has an error bound.
    pub fn is_approximate(&self) -> bool {
        self.tables.code.iter().any(|op| matches!(op.code, Code::Nudge(_)))
    }

    /// The widths of the floats that the code computes.
    pub fn float_widths(&self) -> impl Iterator<Item = u32> {
        self.tables.code.iter().filter_map(|op| match op.code {
            Code::Float(_, format, _) | Code::Nudge(format) => Some(format.bits()),
            Code::PackedFloat(_) => Some(16),
            _ => None,
        })
    }

    pub fn accesses_memory(&self) -> bool {
        self.tables.code.iter().any(|op| matches!(op.code, Code::Load(_) | Code::Store(_) | Code::Atomic(_)))
    }

    /// Whether an undefined bit might arise, other than in the payload of a NaN.
    pub fn may_be_undefined(&self, launch: &Launch) -> bool {
        let undefines =
            |op: &Op| matches!(op.code, Code::Junk | Code::Scalar(IntOp::Undefine) | Code::Vector(IntOp::Undefine));
        inputs::reads_unwritten(self, launch) || self.accesses_memory() || self.tables.code.iter().any(undefines)
    }

    /// The disputed facts that instructions rely on, each with the instruction's position.
    pub fn assumptions(&self) -> &[(usize, Assumption)] {
        &self.assumptions
    }
}
