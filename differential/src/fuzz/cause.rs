//! Telling one bug from another.

use std::collections::BTreeSet;
use std::fmt;

use wavecheck_isa::mir::{Function, Instruction, RegOperand};
use wavecheck_isa::opcode::{
    GenericInt, GenericOp, Intrinsic, Operation, Output, Pseudo, Rearrange, ScalarOp, VectorInt, VectorOp, stem,
};
use wavecheck_isa::valu::Form;

use crate::changes::Alignment;

/// An operation without its types and encoding.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Stem {
    name: String,
    role: Role,
}

/// What an operation is doing in a miscompile, from the least that can be to blame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Role {
    /// It takes a value in or out.
    Plumbing,
    /// It makes a constant, or puts a value in another shape.
    Supply,
    Work,
}

pub(super) type Operations = BTreeSet<Stem>;

/// The operations that a miscompile needs. Each may have alternatives, as `G_ROTL|G_ROTR` does.
///
/// This stands for the bug, but is an estimate: two bugs in the same operations share a cause, and a bug that spans
/// unlike operations has several.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause(BTreeSet<Operations>);

impl Cause {
    pub(super) fn new(parts: impl IntoIterator<Item = Operations>) -> Self {
        let mut parts: BTreeSet<_> = parts.into_iter().collect();
        for least in [Role::Supply, Role::Work] {
            let is_essential = |choices: &Operations| choices.iter().any(|stem| stem.role >= least);
            if parts.iter().any(is_essential) {
                parts.retain(is_essential);
            }
        }
        Self(parts)
    }

    /// Whether it has an operation that does more than carry a value.
    pub(super) fn is_specific(&self) -> bool {
        self.0.iter().flatten().any(|stem| stem.role == Role::Work)
    }

    /// Whether a miscompile of these operations may well have this cause.
    pub(super) fn explains(&self, involved: &Operations) -> bool {
        self.0.iter().all(|part| !part.is_disjoint(involved)) && self.0.is_empty() == involved.is_empty()
    }
}

/// Such as `V_LSHLREV|V_LSHRREV + V_MOV_dpp`.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |choices: &Operations| Vec::from_iter(choices.iter().map(|stem| stem.name.as_str())).join("|");
        let parts: Vec<_> = self.0.iter().map(names).collect();
        f.write_str(&if parts.is_empty() { "insertion".into() } else { parts.join(" + ") })
    }
}

/// The positions of the instructions that a pass rewrote, and of those that define their operands.
pub(super) fn involved(before: &Function, after: &Function) -> BTreeSet<usize> {
    let (removed, instructions) =
        (Alignment::new(before, after).changed.removed, Vec::from_iter(before.instructions()));
    let operands = removed.iter().flat_map(|&position| instructions[position].uses());
    let read: BTreeSet<_> = operands.filter_map(RegOperand::as_virtual).collect();
    let feeds = |&position: &usize| {
        instructions[position].defs.iter().filter_map(RegOperand::as_virtual).any(|result| read.contains(&result))
    };
    (0..instructions.len()).filter(feeds).chain(removed.iter().copied()).collect()
}

/// The operations of the [`involved`] instructions, and the special forms that they have.
pub(super) fn involved_operations(before: &Function, after: &Function) -> Operations {
    let positions = involved(before, after);
    let instructions = before.instructions().enumerate().filter(|(position, _)| positions.contains(position));
    instructions.flat_map(|(_, found)| special_form(found).into_iter().chain([operation(found)])).collect()
}

/// What remains to be said of an instruction whose operation does not matter.
pub(super) fn special_form(instruction: &Instruction) -> Option<Stem> {
    Some(Stem { name: special_suffix(instruction)?.trim_start_matches('_').to_owned(), role: Role::Work })
}

fn special_suffix(instruction: &Instruction) -> Option<&'static str> {
    let form = instruction.descriptor()?.form;
    matches!(form, Form::Dpp | Form::Sdwa).then(|| form.suffix())
}

pub(super) fn operation(instruction: &Instruction) -> Stem {
    let name = stem(instruction.intrinsic().unwrap_or(&instruction.opcode));
    match special_suffix(instruction) {
        Some(suffix) => Stem { name: name + suffix, role: Role::Work },
        None => Stem { name, role: instruction.operation().map_or(Role::Work, role) },
    }
}

fn role(operation: Operation) -> Role {
    match operation {
        Operation::Pseudo(Pseudo::Copy) | Operation::Output(Output::Pin | Output::Return | Output::EndProgram) => {
            Role::Plumbing
        }
        Operation::Pseudo(Pseudo::Undefined)
        | Operation::Scalar(ScalarOp::S_MOV_B32 | ScalarOp::S_MOV_B64 | ScalarOp::S_MOV_B64_IMM_PSEUDO)
        | Operation::Vector(VectorOp::Int(VectorInt::V_MOV_B32 | VectorInt::V_MOV_B64 | VectorInt::V_MOV_B64_PSEUDO))
        | Operation::Intrinsic(Intrinsic::Constant)
        | Operation::Rearrange(Rearrange::Join)
        | Operation::Generic(GenericOp::Int(GenericInt::G_TRUNC | GenericInt::G_ANYEXT)) => Role::Supply,
        _ => Role::Work,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::function;

    fn operations(opcode: &str) -> Operations {
        let before = function(&format!("%0:vgpr_32 = V_MOV_B32_e32 1\n%1:vgpr_32 = {opcode} %0, %0\nS_ENDPGM 0"));
        involved_operations(&before, &function("%0:vgpr_32 = V_MOV_B32_e32 1\nS_ENDPGM 0"))
    }

    #[test]
    fn types_encodings_and_constants_are_no_part_of_a_cause() {
        let cause = Cause::new(operations("V_SUB_F32_e64").into_iter().map(|name| [name].into()));
        assert_eq!(cause.to_string(), "V_SUB");
        assert!(cause.explains(&operations("V_SUB_CO_U32_e32")));
        assert!(!cause.explains(&operations("V_ADD_F32_e64")));
    }
}
