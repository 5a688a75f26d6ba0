//! Telling the bugs of a campaign from IR apart.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};
use wavecheck_isa::mir::Function;
use wavecheck_isa::opcode::{Operation, Properties, Rearrange};

use crate::difference::Difference;
use crate::verdict::Counterexample;

/// A long function has the operations of many causes. It is put down to one only if so many have been reduced to that.
const COMMON: u32 = 3;

/// What stands for a bug.
#[derive(Clone, Deserialize, Serialize)]
pub struct IrCause {
    /// The pass without its instance, and for a crash its message.
    pub symptom: String,
    /// What the pass did, where that can be told. It says more than the operations, since anything provokes some bugs.
    #[serde(default)]
    pub deed: Option<String>,
    /// Those that a function needs to show it.
    pub operations: BTreeSet<String>,
}

impl IrCause {
    fn explains(&self, other: &Self) -> bool {
        let is_alike = match (&self.deed, &other.deed) {
            (Some(own), Some(other)) => own == other,
            _ => self.operations.is_subset(&other.operations),
        };
        self.symptom == other.symptom && is_alike
    }
}

/// The rule that the second version breaks, or else the opcode of the first version whose result it gets wrong.
pub(super) fn deed(found: &Counterexample, before: Option<&Function>) -> Option<String> {
    let rule = match &found.difference {
        Difference::Fault { fault, .. } => fault.to_string(),
        Difference::Breach { promise, .. } => format!("does not {promise}"),
        Difference::Timing { shortfall, .. } => shortfall.to_string(),
        _ => {
            let instruction = before?.instructions().nth(found.first_difference.as_ref()?.positions[0])?;
            // Where a pass has renumbered registers, the first that both versions have is a late one.
            let is_telling = !instruction.is(Properties::ARTIFACT)
                && instruction.operation() != Some(Operation::Rearrange(Rearrange::Join));
            return is_telling.then(|| instruction.intrinsic().unwrap_or(&instruction.opcode).to_owned());
        }
    };
    Some(rule.replace(|letter: char| letter.is_ascii_digit(), ""))
}

impl fmt::Display for IrCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.symptom)?;
        match &self.deed {
            Some(deed) => write!(f, " {deed}"),
            None => self.operations.iter().try_for_each(|operation| write!(f, " {operation}")),
        }
    }
}

/// Each with how often it has been met.
pub(super) struct Causes(Vec<(IrCause, u32)>);

impl Causes {
    pub fn new(earlier: &[IrCause]) -> Self {
        Self(earlier.iter().map(|cause| (cause.clone(), 1)).collect())
    }

    /// Whether a function that is yet to be reduced may have a common cause. A crash is known by its message.
    pub fn is_common(&self, whole: &IrCause) -> bool {
        self.0.iter().any(|(cause, count)| cause.explains(whole) && (*count >= COMMON || cause.operations.is_empty()))
    }

    /// Counts that of a reduced function, and tells whether it is new.
    pub fn add(&mut self, reduced: &IrCause) -> bool {
        if let Some((_, count)) = self.0.iter_mut().find(|(cause, _)| cause.explains(reduced)) {
            *count += 1;
            return false;
        }
        self.0.push((reduced.clone(), 1));
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cause(deed: Option<&str>, operations: &[&str]) -> IrCause {
        let operations = operations.iter().map(|&one| one.to_owned()).collect();
        IrCause { symptom: "legalizer".into(), deed: deed.map(str::to_owned), operations }
    }

    #[test]
    fn what_the_pass_did_counts_before_what_provoked_it() {
        let mut known = Causes::new(&[cause(Some("G_SHL"), &["mul i16"])]);
        let others = [
            cause(Some("G_SHL"), &["udiv i64"]),
            cause(Some("G_PHI"), &["mul i16"]),
            cause(None, &["add i1", "mul i16"]),
            cause(None, &["add i1"]),
        ];
        assert_eq!(others.map(|other| known.add(&other)), [false, true, false, true]);
    }
}
