//! An order of blocks in which each comes after those that lead to it, but for the heads of loops.
//!
//! It is a weak topological order: each strongly connected part is contiguous, and is ordered in the same way once its
//! first block is taken out. That covers loops with several entries too.

use crate::ir::IrModule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    Block(usize),
    /// The end of the loop that has this head.
    Repeat(usize),
}

/// Leaves out what block 0 does not reach. `None` if loops nest past the limit.
pub(super) fn order(successors: &[Vec<usize>]) -> Option<Vec<Stop>> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (from, targets) in successors.iter().enumerate() {
        targets.iter().for_each(|&to| predecessors[to].push(from));
    }
    let graph = Graph { successors, predecessors, ranked: reverse_postorder(successors) };
    let mut stops = Vec::new();
    graph.arrange(&graph.ranked, 0, &mut stops).map(|()| stops)
}

/// For each block, whether it lies in a loop that has several entries. LLVM leaves open which lanes meet there.
pub(super) fn in_irreducible_loops(stops: &[Stop], successors: &[Vec<usize>]) -> Vec<bool> {
    // The heads of the loops around each block, the outermost first.
    let (mut around, mut open) = (vec![None; successors.len()], Vec::new());
    for &stop in stops.iter().rev() {
        match stop {
            Stop::Repeat(head) => open.push(head),
            Stop::Block(block) => {
                around[block] = Some(open.clone());
                open.pop_if(|head| *head == block);
            }
        }
    }
    let mut has_side_entry = vec![false; successors.len()];
    for (outside, targets) in
        around.iter().zip(successors).filter_map(|(heads, targets)| Some((heads.as_ref()?, targets)))
    {
        for &target in targets {
            let entered = around[target].iter().flatten().filter(|&head| *head != target && !outside.contains(head));
            entered.for_each(|&head| has_side_entry[head] = true);
        }
    }
    around.iter().map(|heads| heads.iter().flatten().any(|&head| has_side_entry[head])).collect()
}

struct Graph<'a> {
    successors: &'a [Vec<usize>],
    predecessors: Vec<Vec<usize>>,
    ranked: Vec<usize>,
}

impl Graph<'_> {
    /// `blocks` are in reverse postorder, so the first that is left and all that reach it are the next part.
    fn arrange(&self, blocks: &[usize], depth: usize, stops: &mut Vec<Stop>) -> Option<()> {
        if depth > IrModule::MAX_DEPTH {
            return None;
        }
        let mut left: rustc_hash::FxHashMap<_, _> = blocks.iter().copied().zip(0_usize..).collect();
        for &head in blocks {
            if left.remove(&head).is_none() {
                continue;
            }
            let (mut members, mut pending) = (Vec::new(), vec![head]);
            while let Some(block) = pending.pop() {
                for &earlier in &self.predecessors[block] {
                    if let Some(rank) = left.remove(&earlier) {
                        members.push((rank, earlier));
                        pending.push(earlier);
                    }
                }
            }
            stops.push(Stop::Block(head));
            if !members.is_empty() || self.successors[head].contains(&head) {
                members.sort_unstable();
                self.arrange(&Vec::from_iter(members.into_iter().map(|(_, block)| block)), depth + 1, stops)?;
                stops.push(Stop::Repeat(head));
            }
        }
        Some(())
    }
}

fn reverse_postorder(successors: &[Vec<usize>]) -> Vec<usize> {
    let (mut is_seen, mut finished) = (vec![false; successors.len()], Vec::new());
    let mut path = vec![(0, successors[0].iter().rev())];
    is_seen[0] = true;
    while let Some((block, targets)) = path.last_mut() {
        match targets.find(|&&target| !is_seen[target]) {
            Some(&target) => {
                is_seen[target] = true;
                path.push((target, successors[target].iter().rev()));
            }
            None => {
                finished.push(*block);
                path.pop();
            }
        }
    }
    finished.into_iter().rev().collect()
}

#[cfg(test)]
mod tests {
    use super::Stop::*;
    use super::*;

    #[test]
    fn a_loop_ends_before_the_blocks_that_leave_it() {
        let successors = [vec![1], vec![4, 2], vec![2, 3], vec![1], vec![], vec![4]];
        let expected = [Block(0), Block(1), Block(2), Repeat(2), Block(3), Repeat(1), Block(4)];
        assert_eq!(order(&successors).unwrap(), expected);
        assert_eq!(in_irreducible_loops(&expected, &successors), [false; 6]);
    }

    #[test]
    fn a_loop_with_two_entries_has_one_head() {
        let successors = [vec![1, 2], vec![2], vec![1, 3], vec![]];
        assert_eq!(order(&successors).unwrap(), [Block(0), Block(2), Block(1), Repeat(2), Block(3)]);
        assert_eq!(in_irreducible_loops(&order(&successors).unwrap(), &successors), [false, true, true, false]);
    }
}
