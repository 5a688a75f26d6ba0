//! Telling one bug from another.

use std::collections::BTreeSet;
use std::fmt;

use wavecheck_isa::mir::{Function, Instruction, RegOperand};
use wavecheck_isa::valu::Form;

use crate::changes::Alignment;

/// Operations that appear in a miscompile only to carry values to it, those that say least first.
const CARRIERS: [&[&str]; 2] = [
    &["COPY", "S_NOP", "SI_RETURN"],
    &["IMPLICIT_DEF", "S_MOV", "V_MOV", "G_CONSTANT", "G_FCONSTANT", "G_BUILD_VECTOR", "G_TRUNC", "G_ANYEXT"],
];

/// Names of operations, without their types and encodings.
pub(super) type Operations = BTreeSet<String>;

/// The operations that a miscompile needs. Each may have alternatives, as `G_ROTL|G_ROTR` does.
///
/// This stands for the bug, but is an estimate: two bugs in the same operations share a cause, and a bug that spans
/// unlike operations has several.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause(BTreeSet<Operations>);

impl Cause {
    pub(super) fn new(parts: impl IntoIterator<Item = Operations>) -> Self {
        let mut parts: BTreeSet<_> = parts.into_iter().collect();
        for carriers in CARRIERS {
            let is_essential = |part: &Operations| part.iter().any(|name| !carriers.contains(&name.as_str()));
            if parts.iter().any(is_essential) {
                parts.retain(is_essential);
            }
        }
        Self(parts)
    }

    /// Whether it has an operation that does more than carry a value.
    pub(super) fn is_specific(&self) -> bool {
        self.0.iter().flatten().any(|name| !CARRIERS.concat().contains(&name.as_str()))
    }

    /// Whether a miscompile of these operations may well have this cause.
    pub(super) fn explains(&self, involved: &Operations) -> bool {
        self.0.iter().all(|part| !part.is_disjoint(involved)) && self.0.is_empty() == involved.is_empty()
    }
}

/// Such as `V_LSHLREV|V_LSHRREV + V_MOV_dpp`.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<_> = self.0.iter().map(|part| Vec::from_iter(part.clone()).join("|")).collect();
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
pub(super) fn special_form(instruction: &Instruction) -> Option<String> {
    let (_, form) = Form::split(&instruction.opcode);
    matches!(form, Form::Dpp | Form::Sdwa).then(|| form.suffix().trim_start_matches('_').to_owned())
}

pub(super) fn operation(instruction: &Instruction) -> String {
    if instruction.is_generic() {
        return instruction.intrinsic().unwrap_or(&instruction.opcode).to_owned();
    }
    let (name, form) = Form::split(&instruction.opcode);
    if name.starts_with("FLAT_") || name.starts_with("GLOBAL_") {
        return "FLAT".to_owned();
    }
    // Passes turn a subtraction into its reverse and back.
    let name = name.replace("SUBREV", "SUB").replace("SUBBREV", "SUBB");
    let is_type = |word: &str| word.starts_with(['B', 'F', 'I', 'U']) && word[1..].parse::<u32>().is_ok();
    let is_detail =
        |word: &str| is_type(word) || word.starts_with("DWORD") || ["CO", "IMM", "PSEUDO", "gfx9"].contains(&word);
    let words = name.split('_').filter(|word| !is_detail(word));
    // The condition of a comparison is a detail too.
    let stem = words.take(if name.contains("_CMP") { 2 } else { usize::MAX }).collect::<Vec<_>>().join("_");
    if matches!(form, Form::Dpp | Form::Sdwa) { stem + form.suffix() } else { stem.replace("_DPP", "_dpp") }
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
