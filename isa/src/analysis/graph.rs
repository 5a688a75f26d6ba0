//! The control flow graph. Blocks go by their positions in the layout.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::mir::{Function, Operand};

#[derive(Clone, Debug)]
pub struct Graph {
    successors: Vec<BTreeSet<usize>>,
}

impl Graph {
    /// A block that lists no successors has those that its terminators name, and the next one if it falls through.
    pub fn new(function: &Function) -> Self {
        let positions: FxHashMap<_, _> = function.blocks.iter().zip(0..).map(|(block, at)| (block.id, at)).collect();
        let successors = function.blocks.iter().enumerate().map(|(position, block)| {
            if let Some(listed) = &block.successors {
                return listed.iter().filter_map(|(id, _)| positions.get(id).copied()).collect();
            }
            let operands = block.instructions[block.first_terminator()..].iter().flat_map(|last| &last.operands);
            let targets = operands.filter_map(|operand| match operand {
                Operand::Block(id) => positions.get(id).copied(),
                _ => None,
            });
            let next = Some(position + 1).filter(|&next| block.falls_through() && next < function.blocks.len());
            targets.chain(next).collect()
        });
        Self { successors: successors.collect() }
    }

    pub fn successors(&self, block: usize) -> &BTreeSet<usize> {
        &self.successors[block]
    }

    pub fn predecessors(&self, block: usize) -> impl Iterator<Item = usize> {
        self.edges().filter(move |&(_, to)| to == block).map(|(from, _)| from)
    }

    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.successors.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)))
    }

    /// The blocks that the entry leads to.
    pub fn reachable(&self) -> BTreeSet<usize> {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(self.successors.first().map(|_| 0)));
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(self.successors(block));
            }
        }
        reached
    }

    /// For each block, whether code that stands in or before it may run after it.
    pub fn may_go_back(&self) -> Vec<bool> {
        let mut earliest_target = usize::MAX;
        let mut found = vec![false; self.successors.len()];
        for (block, targets) in self.successors.iter().enumerate().rev() {
            earliest_target = targets.iter().copied().fold(earliest_target, usize::min);
            found[block] = earliest_target <= block;
        }
        found
    }
}
