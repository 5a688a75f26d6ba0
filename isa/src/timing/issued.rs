//! Instructions as the hardware issues them, and the search for an earlier one that is too close.

use rustc_hash::FxHashMap;

use super::lapse::{Lapse, Shortfall};
use super::operands::{reads, writes};
use crate::analysis::Graph;
use crate::decode::Decoded;
use crate::field::Field;
use crate::mir::{Function, Instruction, Operand};
use crate::opcode::Issue;
use crate::register::PhysReg;

pub(super) struct Issued<'a> {
    pub instruction: &'a Instruction,
    position: usize,
    pub issue: Issue,
    pub reads: Vec<PhysReg>,
    pub writes: Vec<PhysReg>,
}

impl Issued<'_> {
    pub fn immediate(&self) -> Option<i64> {
        self.instruction.operands.iter().rev().find_map(Operand::as_immediate)
    }

    pub fn writes_any(&self, registers: impl IntoIterator<Item = PhysReg>) -> bool {
        registers.into_iter().any(|register| self.writes.iter().any(|written| written.overlaps(register)))
    }

    pub fn field(&self, field: Field) -> Option<PhysReg> {
        Decoded::new(self.instruction, None).ok()?.register(field)?.as_physical()
    }

    /// The two matrices that a matrix instruction multiplies.
    pub fn factors(&self) -> impl Iterator<Item = PhysReg> {
        self.instruction.operands.iter().filter_map(Operand::as_register).take(2).filter_map(|one| one.as_physical())
    }
}

/// How far apart instructions must be, in a unit of its own.
pub(super) trait Spacing {
    /// No pair needs more.
    fn most(&self) -> u32;
    /// Whether this can be the later one of a pair.
    fn concerns(&self, then: &Issued<'_>) -> bool;
    fn needed(&self, first: &Issued<'_>, then: &Issued<'_>) -> u32;
    /// What an instruction between the two adds.
    fn given_by(&self, between: &Issued<'_>) -> u32;
    fn shortfall(&self, needed: u32, found: u32) -> Shortfall;
}

pub(super) struct Code<'a> {
    blocks: Vec<Vec<Issued<'a>>>,
    graph: Graph,
}

impl<'a> Code<'a> {
    pub fn new(function: &'a Function) -> Self {
        let mut positions = 0..;
        let mut issued = |instruction| Issued {
            instruction,
            position: positions.next().unwrap_or_default(),
            issue: Issue::of(&instruction.opcode),
            reads: reads(instruction).filter_map(|operand| operand.as_physical()).collect(),
            writes: writes(instruction).collect(),
        };
        let blocks = function.blocks.iter().map(|block| block.instructions.iter().map(&mut issued).collect());
        Self { blocks: blocks.collect(), graph: Graph::new(function) }
    }

    pub fn too_close(&self, spacing: &impl Spacing) -> Vec<Lapse> {
        let places = self.graph.reachable().into_iter();
        let places = places.flat_map(|block| (0..self.blocks[block].len()).map(move |index| (block, index)));
        places.filter_map(|(block, index)| self.look_back(spacing, block, index)).collect()
    }

    /// Walks back from one instruction along each path, until there is room enough for any pair.
    fn look_back(&self, spacing: &impl Spacing, block: usize, index: usize) -> Option<Lapse> {
        let (then, most) = (&self.blocks[block][index], spacing.most());
        if !spacing.concerns(then) {
            return None;
        }
        let (mut paths, mut fewest) = (vec![(block, index, 0)], FxHashMap::default());
        while let Some((block, end, mut found)) = paths.pop() {
            for first in self.blocks[block][..end].iter().rev() {
                if found >= most {
                    break;
                }
                let needed = spacing.needed(first, then);
                if needed > found {
                    let shortfall = spacing.shortfall(needed, found);
                    return Some(Lapse { shortfall, at: then.position, after: Some(first.position) });
                }
                found += if first.instruction.is_call() { most } else { spacing.given_by(first) };
            }
            if found >= most {
                continue;
            }
            for earlier in self.graph.predecessors(block) {
                if fewest.get(&earlier).is_none_or(|&known| found < known) {
                    fewest.insert(earlier, found);
                    paths.push((earlier, self.blocks[earlier].len(), found));
                }
            }
        }
        None
    }
}
