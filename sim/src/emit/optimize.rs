//! Tidies built code, so that a simple instruction is one operation.

use crate::micro::{Code, Label, Op, Purpose, Slot, Tables};
use crate::primitive::{Fusion, IntOp};

/// How far back to look for the operation that computed a source.
const WINDOW: usize = 12;

/// Given the operations before one, and a test for the temporaries that nothing after it reads, gives what replaces it.
type Rewrite = fn(&mut Vec<Op>, Op, &dyn Fn(Slot) -> bool) -> Option<Op>;

pub(super) fn simplify(tables: &mut Tables) {
    // The first sweep only clears out dead operations, which would count as uses in the others.
    let rewrites: [Rewrite; 3] = [|_, op, _| Some(op), fuse, merge_move];
    for rewrite in rewrites {
        sweep(tables, rewrite);
    }
    resolve_labels(&mut tables.code);
}

/// One backward pass that drops operations whose results are not used.
fn sweep(tables: &mut Tables, rewrite: Rewrite) {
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
        let Some(op) = rewrite(&mut code, op, &|slot| is_temporary(slot) && !live[slot.key()]) else { continue };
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

/// The position of the operation that computes a temporary, if the same lanes are active from there on.
fn producer(earlier: &[Op], temporary: Slot) -> Option<usize> {
    let recent = earlier.iter().enumerate().rev().take(WINDOW);
    let mut straight = recent.take_while(|(_, op)| !op.code.is_control() && op.code != Code::Activate);
    straight.find(|(_, op)| op.dst.contains(&temporary)).map(|(position, _)| position)
}

/// Joins an operation with the one whose result it alone reads.
fn fuse(earlier: &mut Vec<Op>, op: Op, is_last_use: &dyn Fn(Slot) -> bool) -> Option<Op> {
    let (Code::Vector(second), [a, b, ..]) = (op.code, op.src) else { return Some(op) };
    let commutes = matches!(second, IntOp::Add | IntOp::Mul | IntOp::And | IntOp::Or | IntOp::Eq);
    let orders = [(a, b), (b, a)].into_iter().take(1 + usize::from(commutes));
    let fused = orders.filter(|&(inner, other)| inner != other && is_last_use(inner)).find_map(|(inner, other)| {
        let position = producer(earlier, inner)?;
        let Op { code: Code::Vector(first), src: [x, y, ..], .. } = earlier[position] else { return None };
        let fusion = Fusion::of(first, second)?;
        let interferes = |op: &Op| op.src.contains(&inner) || op.results().any(|slot| slot == x || slot == y);
        (!earlier[position + 1..].iter().any(interferes))
            .then(|| (position, Op { origin: op.origin, ..Op::new(Code::Fused(fusion), &op.dst, &[x, y, other]) }))
    });
    let Some((position, fused)) = fused else { return Some(op) };
    earlier.remove(position);
    Some(fused)
}

/// Makes the operation that computes a move's source write its destination instead, if nothing between can tell.
#[expect(clippy::ptr_arg, reason = "it is a `Rewrite`")]
fn merge_move(earlier: &mut Vec<Op>, op: Op, is_last_use: &dyn Fn(Slot) -> bool) -> Option<Op> {
    let (from, to) = (op.src[0], op.dst[0]);
    let is_move = matches!(op.code, Code::Scalar(IntOp::Move) | Code::Vector(IntOp::Move));
    if !is_move || !is_last_use(from) {
        return Some(op);
    }
    let Some(position) = producer(earlier, from) else { return Some(op) };
    let (source, between) = earlier[position..].split_first_mut()?;
    // The two differ only in inactive lanes.
    let ignores_inactive =
        |op: &Op| matches!(op.code, Code::Scalar(_) | Code::Vector(_) | Code::Fused(_) | Code::Float(..));
    let can_tell =
        |op: &Op| op.dst.contains(&to) || op.src.contains(&to) || op.src.contains(&from) && !ignores_inactive(op);
    if source.dst.contains(&to) || between.iter().any(can_tell) {
        return Some(op);
    }
    source.merge = op.merge;
    let slots = source.dst.iter_mut().chain(between.iter_mut().flat_map(|op| &mut op.src));
    slots.filter(|slot| **slot == from).for_each(|slot| *slot = to);
    None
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
