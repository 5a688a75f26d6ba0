//! Mending an input on which the program faults, or loops for too long.

use std::collections::BTreeMap;

use super::aims::lanes_of;
use super::search::{Solver, Wish};
use crate::machine::layout::{PRIVATE_APERTURE, PRIVATE_SIZE};
use crate::micro::Code;
use crate::micro::trace::Node;

/// More than a counter of eight bits can count.
const MANY_ITERATIONS: usize = 260;

impl Solver<'_> {
    pub fn mend_faults(&mut self) {
        for node in self.trace.faulted.iter().map(|&position| &self.trace.nodes[position]) {
            for lane in node.active.iter() {
                if !self.request(|solver| solver.mend(node, lane)) {
                    break;
                }
            }
        }
    }

    fn mend(&mut self, node: &Node, lane: usize) -> bool {
        let clear = |source: usize, mask| Wish { value: node.sources[source], lane, bits: 0, mask };
        match node.code {
            Code::Require(_) => self.grant(Wish { bits: 1, ..clear(0, 1) }),
            Code::Load(access) | Code::Store(access) => {
                let address = self.unresolved_address(node, lane);
                if (address >> 32) as u32 == PRIVATE_APERTURE && address as u32 >= PRIVATE_SIZE {
                    return self.grant(clear(0, !0xff));
                }
                let (low, base) =
                    (!u32::MAX.unbounded_shl(access.align_log.into()), self.trace.lane(node.sources[3], 0));
                address as u32 & low == 0
                    || self.attempt(|solver| solver.grant(clear(0, low)) && solver.grant(clear(3, low)))
                    || self.grant(Wish { bits: base.wrapping_neg(), ..clear(0, low) })
            }
            _ => false,
        }
    }

    /// Makes each comparison that ran very often come out equal, mostly at one of its first executions.
    pub fn end_loops(&mut self) {
        let mut executions = BTreeMap::<_, Vec<_>>::new();
        self.trace.comparisons().for_each(|one| executions.entry(one.site).or_default().push(one.node));
        let most = executions.values().map(Vec::len).max().unwrap_or(0);
        let is_long = most > 2 * MANY_ITERATIONS && self.rng.u8(..4) == 0;
        let iteration = self.rng.usize(..8) + if is_long { MANY_ITERATIONS } else { 0 };
        for nodes in executions.values().filter(|nodes| nodes.len() > most / 16) {
            let position = nodes[iteration.min(nodes.len() / 2)];
            for lane in lanes_of(&self.trace.nodes[position]).iter() {
                if !self.request(|solver| solver.near_miss(position, lane, 0)) {
                    break;
                }
            }
        }
    }
}
