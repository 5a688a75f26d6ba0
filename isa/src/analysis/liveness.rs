//! Which physical registers hold a value that is still to be read. `dead` flags and lists of live-ins are not trusted.

use std::collections::BTreeSet;

use super::graph::Graph;
use crate::mir::{Function, Instruction, RegFlags, RegOperand};
use crate::register::{PhysReg, Unit};

/// The dwords that are live at one point.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Live(BTreeSet<Unit>);

impl Live {
    /// Whether any part of the register is live.
    pub fn overlaps(&self, register: PhysReg) -> bool {
        register.units().any(|unit| self.0.contains(&unit))
    }

    pub fn units(&self) -> impl Iterator<Item = Unit> {
        self.0.iter().copied()
    }

    /// Moves the point from after an instruction to before it.
    pub fn step_back(&mut self, instruction: &Instruction) {
        let units = |operand: &RegOperand| operand.as_physical().into_iter().flat_map(PhysReg::units);
        for unit in instruction.registers().filter(|operand| operand.is_def()).flat_map(units) {
            self.0.remove(&unit);
        }
        self.0.extend(instruction.uses().filter(|operand| !operand.flags.contains(RegFlags::UNDEF)).flat_map(units));
    }
}

#[derive(Debug)]
pub struct Liveness {
    graph: Graph,
    on_entry: Vec<Live>,
}

impl Liveness {
    pub fn new(function: &Function) -> Self {
        let mut liveness = Self { graph: Graph::new(function), on_entry: vec![Live::default(); function.blocks.len()] };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (position, block) in function.blocks.iter().enumerate().rev() {
                let live = liveness.before(position, &block.instructions);
                changed |= live != liveness.on_entry[position];
                liveness.on_entry[position] = live;
            }
        }
        liveness
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn on_entry(&self, block: usize) -> &Live {
        &self.on_entry[block]
    }

    /// What is live before these instructions, which end the block.
    pub fn before(&self, block: usize, rest: &[Instruction]) -> Live {
        let successors = self.graph.successors(block).iter();
        let mut live = Live(successors.flat_map(|&successor| self.on_entry[successor].units()).collect());
        rest.iter().rev().for_each(|instruction| live.step_back(instruction));
        live
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mir::Module;

    #[test]
    fn a_register_is_live_around_a_loop_until_it_is_overwritten() {
        let text = "name: f\nbody: |
  bb.0:
    $sgpr0 = S_MOV_B32 1
  bb.1:
    $sgpr1 = S_ADD_U32 $sgpr0, undef $sgpr2, implicit-def $scc
  bb.2:
    S_CBRANCH_SCC1 %bb.1, implicit $scc
  bb.3:
    S_ENDPGM 0\n";
        let liveness = Liveness::new(&text.parse::<Module>().unwrap().functions[0]);
        let live = |block| liveness.on_entry(block).units().map(|unit| unit.to_string()).collect::<Vec<_>>().join(" ");
        assert_eq!([0, 1, 2, 3].map(live), ["", "$sgpr0", "$sgpr0 $scc", ""]);
        assert_eq!(liveness.graph().may_go_back(), [false, true, true, false]);
    }
}
