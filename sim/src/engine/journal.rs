//! A list of what a run did to memory, in order.

use crate::machine::lanes::LaneMask;

pub(super) const MOST_ENTRIES: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub deed: Deed,
    pub lanes: LaneMask,
    /// That of the instruction.
    pub position: usize,
}

/// An access is to up to a dword, from this address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Load(u64),
    Store(u64),
    /// Or a barrier, a wait or a cache control.
    Fence,
}
