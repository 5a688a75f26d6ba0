//! The ordering that an instruction asks for.

use crate::mir::{Instruction, Operand};
use crate::opcode::Properties;
use crate::ordering::{Bound, Ordering, Scope, Strength};

/// That of a fence or an atomic access. MIR gives a fence's scope as a number that depends on what else llc has read,
/// so it can be any of the `named` ones: those that the fences of the function's IR have.
pub fn ordering_of(instruction: &Instruction, named: &[Scope], bound: Bound) -> Option<Ordering> {
    if !instruction.is(Properties::FENCE) {
        return instruction.memory.iter().find_map(|access| access.ordering);
    }
    let [Operand::Immediate(strength), Operand::Immediate(number)] = instruction.operands[..] else { return None };
    let scope = match bound {
        _ if number < 2 || instruction.source.is_some() => Scope::numbered(number as usize)?,
        Bound::Strongest => named.iter().copied().max().unwrap_or(Scope::SYSTEM),
        Bound::Weakest => {
            let reach = named.iter().copied().min().unwrap_or(Scope::WEAKEST).reach;
            Scope { reach, spans_spaces: !named.is_empty() && named.iter().all(|scope| scope.spans_spaces) }
        }
    };
    Some(Ordering { strength: Strength::numbered(strength)?, scope })
}
