//! The functions that a function can reach by name.

use crate::mir::{Function, Operand};

/// Those of `others` that the function names, and those that they name in turn.
pub fn callees<'a>(function: &Function, others: &'a [Function]) -> Vec<&'a Function> {
    let mut found: Vec<&Function> = Vec::new();
    let (mut next, mut visited) = (Some(function), 0);
    while let Some(caller) = next {
        for operand in caller.instructions().flat_map(|instruction| &instruction.operands) {
            if let Operand::Symbol { name, .. } = operand
                && *name != function.name
                && found.iter().all(|known| known.name != *name)
            {
                found.extend(others.iter().find(|other| other.name == *name));
            }
        }
        next = found.get(visited).copied();
        visited += 1;
    }
    found
}
