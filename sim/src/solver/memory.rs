//! Following a load back to a store of the same run, or to the input.

use super::search::{Assignment, Solver, Source, Wish};
use crate::machine::layout::{KERNARG, resolve};
use crate::micro::trace::Node;
use crate::micro::{Access, Code};
use crate::primitive::LaneBits;

/// How many nodes back to look for the store.
const LOOKBACK: usize = 2048;
const KERNARG_BYTES: u64 = 1 << 16;

impl Solver<'_> {
    pub(super) fn unresolved_address(&self, node: &Node, lane: usize) -> u64 {
        let [low, high, _, base_low, base_high, ..] = node.sources.map(|value| self.trace.lane(value, lane));
        u64::join(low, high).wrapping_add(u64::join(base_low, base_high))
    }

    fn address(&self, node: &Node, access: Access, lane: usize) -> Option<u64> {
        resolve(self.unresolved_address(node, lane), access.offset, lane).ok()?
    }

    pub(super) fn invert_load(&mut self, load: &Node, position: usize, access: Access, wish: Wish) -> bool {
        let width = u32::MAX >> (32 - 8 * u32::from(access.bytes));
        let Some(address) = self.address(load, access, wish.lane).filter(|_| wish.bits & !width == 0) else {
            return false;
        };
        let stored = self.trace.nodes[position.saturating_sub(LOOKBACK)..position].iter().rev().find_map(|node| {
            let Code::Store(store) = node.code else { return None };
            let is_source = store.bytes >= access.bytes && self.address(node, store, wish.lane) == Some(address);
            (is_source && node.active.contains(wish.lane)).then_some(node.sources[2])
        });
        let source = match (stored, address.wrapping_sub(KERNARG)) {
            (Some(value), _) => return self.grant(wish.of(value, wish.bits, wish.mask & width)),
            (None, offset @ ..KERNARG_BYTES) => Source::Argument(offset),
            (None, _) if self.start.may_hold_anything(address) => Source::Memory(address),
            (None, _) => return false,
        };
        self.assign(Assignment { source, value: wish.bits, mask: wish.mask & width })
    }
}
