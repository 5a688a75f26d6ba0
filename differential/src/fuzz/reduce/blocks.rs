//! Edits of control flow.

use wavecheck_isa::analysis::Graph;
use wavecheck_isa::mir::{Function, Instruction, Operand};

use super::edits::edited;

/// Each branch, always going one of its forward ways.
pub(super) fn all(function: &Function) -> impl Iterator<Item = Function> {
    let forward_edges: Vec<_> = Graph::new(function).edges().filter(|(from, to)| to > from).collect();
    forward_edges.into_iter().map(|(from, to)| {
        edited(function, |function| {
            jump(function, from, to);
            drop_unreachable(function);
            repair_phis(function);
            while merge_neighbours(function) {}
        })
    })
}

fn jump(function: &mut Function, from: usize, to: usize) {
    let is_generic = function.instructions().any(Instruction::is_generic);
    let (target, block) = (function.blocks[to].id, &mut function.blocks[from]);
    let mut jump = Instruction::new(if is_generic { "G_BR" } else { "S_BRANCH" });
    jump.operands.push(Operand::Block(target));
    block.instructions.truncate(block.first_terminator());
    block.instructions.push(jump);
    block.successors = None;
}

fn drop_unreachable(function: &mut Function) {
    let reached = Graph::new(function).reachable();
    let mut positions = 0..;
    function.blocks.retain(|_| positions.next().is_some_and(|position| reached.contains(&position)));
}

/// Drops the values for edges that are gone. With one edge left, a phi is a copy.
fn repair_phis(function: &mut Function) {
    let graph = Graph::new(function);
    for position in 0..function.blocks.len() {
        let sources = graph.predecessors(position).map(|from| Operand::Block(function.blocks[from].id));
        let sources: Vec<_> = sources.collect();
        for phi in function.blocks[position].instructions.iter_mut().filter(|instruction| instruction.is_phi()) {
            let edges = phi.operands.chunks_exact(2).filter(|edge| sources.contains(&edge[1]));
            phi.operands = edges.flatten().cloned().collect();
            if sources.len() == 1 {
                phi.opcode = "COPY".into();
                phi.operands.truncate(1);
            }
        }
    }
}

/// Joins a block to the one before it, if neither has another way in or out. Says whether it found such a pair.
fn merge_neighbours(function: &mut Function) -> bool {
    let graph = Graph::new(function);
    let is_straight = |&second: &usize| {
        let first = &function.blocks[second - 1];
        first.instructions[first.first_terminator()..].iter().all(Instruction::is_jump)
            && graph.successors(second - 1).iter().eq([&second])
            && graph.predecessors(second).eq([second - 1])
    };
    let Some(second) = (1..function.blocks.len()).find(is_straight) else { return false };
    let (absorbed, first) = (function.blocks.remove(second), &mut function.blocks[second - 1]);
    first.instructions.truncate(first.first_terminator());
    first.instructions.extend(absorbed.instructions);
    first.successors = absorbed.successors;
    let (old, new) = (Operand::Block(absorbed.id), Operand::Block(first.id));
    let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
    instructions
        .flat_map(|phi| &mut phi.operands)
        .filter(|operand| **operand == old)
        .for_each(|edge| *edge = new.clone());
    true
}
