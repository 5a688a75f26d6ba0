//! A place where code does not wait long enough.

use crate::opcode::Counter;
use crate::register::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lapse {
    pub kind: LapseKind,
    /// The position of the instruction that comes too early.
    pub at: usize,
    /// That of the one which it should wait for, unless that is in the caller.
    pub after: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LapseKind {
    /// A register is used before a wait for at most `count`.
    Use {
        register: Unit,
        counter: Counter,
        count: u32,
    },
    /// A callable function starts before it has waited for what its caller left pending.
    Entry,
    Return {
        counter: Counter,
    },
    /// A store to LDS may be pending.
    Barrier,
    /// In wait states, along the shortest path.
    Hazard {
        needed: u32,
        found: u32,
    },
}
