//! Telling one bug from another.

use std::collections::BTreeSet;
use std::fmt;

use wavecheck_isa::mir::{Function, Instruction};
use wavecheck_isa::valu::Form;

use crate::changes::Alignment;

/// Operations that appear in a miscompile only to carry values to it.
const CARRIERS: &[&str] = &[
    "COPY",
    "IMPLICIT_DEF",
    "S_MOV",
    "V_MOV",
    "S_NOP",
    "SI_RETURN",
    "G_CONSTANT",
    "G_FCONSTANT",
    "G_BUILD_VECTOR",
    "G_ANYEXT",
    "G_ZEXT",
    "G_SEXT",
    "G_TRUNC",
];

/// The operations that a pass rewrote in a miscompiled function, whatever their types and encodings.
///
/// For a reduced function this stands for the bug. It is an estimate: two bugs in one operation share a cause, and a
/// bug that spans unlike operations has several.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cause(BTreeSet<String>);

impl Cause {
    pub fn of(before: &Function, after: &Function) -> Self {
        let all = Self::rewritten(before, after).0;
        let essential: BTreeSet<_> = all.iter().filter(|name| !CARRIERS.contains(&name.as_str())).cloned().collect();
        Self(if essential.is_empty() { all } else { essential })
    }

    /// With the operations that only carry values.
    pub(super) fn rewritten(before: &Function, after: &Function) -> Self {
        let Alignment { removed, added, .. } = Alignment::new(before, after);
        let (function, changed) = if removed.is_empty() { (after, added) } else { (before, removed) };
        let instructions: Vec<_> = function.instructions().collect();
        Self(changed.into_iter().map(|position| operation(instructions[position])).collect())
    }

    pub(super) fn is_part_of(&self, other: &Self) -> bool {
        self.0.is_subset(&other.0) && self.0.is_empty() == other.0.is_empty()
    }
}

/// Such as `V_MOV_dpp+V_SUB`.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.0.iter().map(String::as_str).collect();
        f.write_str(&if names.is_empty() { "flags".into() } else { names.join("+") })
    }
}

fn operation(instruction: &Instruction) -> String {
    if instruction.is_generic() {
        return instruction.intrinsic().unwrap_or(&instruction.opcode).to_owned();
    }
    let (name, form) = Form::split(&instruction.opcode);
    let is_type = |word: &str| word.starts_with(['B', 'F', 'I', 'U']) && word[1..].parse::<u32>().is_ok();
    let is_detail =
        |word: &str| is_type(word) || word.starts_with("DWORD") || ["CO", "IMM", "PSEUDO", "gfx9"].contains(&word);
    let words = name.split('_').filter(|word| !is_detail(word));
    // The condition of a comparison is a detail too.
    let stem = words.take(if name.contains("_CMP") { 2 } else { usize::MAX }).collect::<Vec<_>>().join("_");
    match form {
        Form::Sdwa => "sdwa".to_owned(),
        Form::Dpp => stem + form.suffix(),
        _ => stem.replace("_DPP", "_dpp"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::function;

    fn cause(operation: &str) -> String {
        let before = function(&format!("%0:vgpr_32 = V_MOV_B32_e32 1\n%1:vgpr_32 = {operation} %0, %0\nS_ENDPGM 0"));
        Cause::of(&before, &function("S_ENDPGM 0")).to_string()
    }

    #[test]
    fn types_encodings_and_constants_are_no_part_of_a_cause() {
        assert_eq!(["V_SUB_F32_e64", "V_SUB_CO_U32_e32", "V_MUL_U32_U24_e32"].map(cause), ["V_SUB", "V_SUB", "V_MUL"]);
    }
}
