//! The state of a search: what it has assigned so far, and how far it may still go.

use fastrand::Rng;
use wavecheck_isa::Unit;
use wavecheck_isa::opcode::Axis;

use crate::machine::start::Start;
use crate::micro::Executable;
use crate::micro::trace::{Trace, ValueId};

/// How many operations one request may look at.
const FUEL: u32 = 400;

/// A part of the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// A scalar register has only lane 0.
    Register {
        unit: Unit,
        lane: usize,
    },
    /// The bytes from this offset of the kernarg segment.
    Argument(u64),
    /// The bytes from this address.
    Memory(u64),
    WorkgroupId(Axis),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub source: Source,
    /// All of the dword. Outside the mask it is as it was.
    pub value: u32,
    pub mask: u32,
}

/// Some bits that one lane of a value should have.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wish {
    pub value: ValueId,
    pub lane: usize,
    pub bits: u32,
    pub mask: u32,
}

impl Wish {
    /// The same lane of another value.
    pub fn of(self, value: ValueId, bits: u32, mask: u32) -> Self {
        Self { value, bits, mask, ..self }
    }
}

pub struct Solver<'a> {
    pub(super) trace: &'a Trace,
    pub(super) program: &'a Executable,
    pub(super) start: &'a Start<'a>,
    permits: &'a dyn Fn(Assignment) -> bool,
    pub(super) rng: Rng,
    assignments: Vec<Assignment>,
    fuel: u32,
}

impl<'a> Solver<'a> {
    pub(crate) fn new(
        trace: &'a Trace,
        program: &'a Executable,
        start: &'a Start<'a>,
        permits: &'a dyn Fn(Assignment) -> bool,
        seed: u64,
    ) -> Self {
        Self { trace, program, start, permits, rng: Rng::with_seed(seed), assignments: Vec::new(), fuel: 0 }
    }

    pub fn into_assignments(self) -> Vec<Assignment> {
        self.assignments
    }

    /// Starts a request.
    pub(super) fn request(&mut self, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        self.fuel = FUEL;
        self.attempt(attempt)
    }

    /// Keeps what it assigns only if it succeeds.
    pub(super) fn attempt(&mut self, attempt: impl FnOnce(&mut Self) -> bool) -> bool {
        let kept = self.assignments.len();
        let succeeds = self.fuel > 0 && {
            self.fuel -= 1;
            attempt(self)
        };
        if !succeeds {
            self.assignments.truncate(kept);
        }
        succeeds
    }

    pub(super) fn assign(&mut self, new: Assignment) -> bool {
        // Lanes come in turn, so a scalar that they share was assigned lately.
        let earlier = self.assignments.iter().rev().take(256).find(|old| old.source == new.source);
        let merged = match earlier {
            Some(old) if (old.value ^ new.value) & old.mask & new.mask != 0 => return false,
            Some(old) if new.mask & !old.mask == 0 => return true,
            Some(old) => {
                Assignment { value: old.value & old.mask | new.value & !old.mask, mask: old.mask | new.mask, ..new }
            }
            None => new,
        };
        let is_permitted = (self.permits)(merged);
        if is_permitted {
            self.assignments.push(merged);
        }
        is_permitted
    }
}
