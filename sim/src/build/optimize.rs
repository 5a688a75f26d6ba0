//! Tidies built code, so that a simple instruction is one operation.

use super::Purpose;
use crate::micro::{Code, Label, Op, Slot};
use crate::primitive::IntOp;
use crate::program::Tables;

/// How far back a move looks for the operation that computed its source.
const WINDOW: usize = 8;

pub(super) fn simplify(tables: &mut Tables) {
    // Dead operations must be gone before moves are merged, or they count as uses.
    for merge_moves in [false, true] {
        sweep(tables, merge_moves);
    }
    resolve_labels(&mut tables.code);
}

/// One backward pass that drops operations whose results are not used.
fn sweep(tables: &mut Tables, merge_moves: bool) {
    let mut code = std::mem::take(&mut tables.code);
    let mut ever_read = vec![false; tables.slot_keys()];
    for slot in code.iter().flat_map(Op::sources) {
        ever_read[slot.key()] = true;
    }
    // Whether a temporary is read further on; and the last straight run of code that overwrites a scalar unread.
    let mut live = vec![false; tables.slot_keys()];
    let mut overwritten_in = vec![0; tables.slot_keys()];
    let mut run = 1u32;
    let mut kept = Vec::with_capacity(code.len());
    while let Some(op) = code.pop() {
        run += u32::from(op.code.is_control());
        let is_temporary = |slot| tables.purpose(slot) == Purpose::Temporary;
        let needed = |slot: Slot| match is_temporary(slot) {
            true => live[slot.key()],
            false => ever_read[slot.key()] && overwritten_in[slot.key()] != run,
        };
        if !op.code.has_effect() && !op.results().any(needed) {
            continue;
        }
        let moves_temporary = matches!(op.code, Code::Scalar(IntOp::Move) | Code::Vector(IntOp::Move))
            && is_temporary(op.src[0])
            && !is_temporary(op.dst[0])
            && !live[op.src[0].key()];
        if merge_moves && moves_temporary && redirect(&mut code, &op) {
            continue;
        }
        for slot in op.results() {
            live[slot.key()] = false;
            overwritten_in[slot.key()] = if slot.is_scalar() { run } else { 0 };
        }
        for slot in op.sources() {
            live[slot.key()] = true;
            overwritten_in[slot.key()] = 0;
        }
        kept.push(op);
    }
    kept.reverse();
    tables.code = kept;
}

/// Makes the operation that computes a move's source write its destination instead, if nothing between can tell.
fn redirect(earlier: &mut [Op], copy: &Op) -> bool {
    let (from, to) = (copy.src[0], copy.dst[0]);
    for op in earlier.iter_mut().rev().take(WINDOW) {
        if op.dst.contains(&to) {
            return false;
        }
        if let Some(result) = op.dst.iter_mut().find(|result| **result == from) {
            *result = to;
            op.merge = copy.merge;
            return true;
        }
        if op.code.is_control() || op.code == Code::Activate || op.src.contains(&from) || op.src.contains(&to) {
            return false;
        }
    }
    false
}

fn resolve_labels(code: &mut Vec<Op>) {
    let mut positions = Vec::new();
    let mut position = 0;
    code.retain(|op| {
        let Code::Label(Label(label)) = op.code else {
            position += 1;
            return true;
        };
        positions.resize(positions.len().max(label as usize + 1), 0);
        positions[label as usize] = position;
        false
    });
    for op in code {
        if let Code::Jump(label) | Code::JumpIf(label) = &mut op.code {
            label.0 = positions[label.0 as usize];
        }
    }
}
