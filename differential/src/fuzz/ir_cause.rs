//! Telling the bugs of a campaign from IR apart.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

/// A long function has the operations of many causes. It is put down to one only if so many have been reduced to that.
const COMMON: u32 = 3;

/// What stands for a bug.
#[derive(Clone, Deserialize, Serialize)]
pub struct IrCause {
    /// The pass without its instance, and for a crash its message.
    pub symptom: String,
    /// Those that a function needs to show it.
    pub operations: BTreeSet<String>,
}

impl IrCause {
    fn explains(&self, other: &Self) -> bool {
        self.symptom == other.symptom && self.operations.is_subset(&other.operations)
    }
}

impl fmt::Display for IrCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.symptom)?;
        self.operations.iter().try_for_each(|operation| write!(f, " {operation}"))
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
        let known = self.0.iter_mut().find(|(cause, _)| cause.explains(reduced)).map(|(_, count)| *count += 1);
        self.0.extend(known.is_none().then(|| (reduced.clone(), 1)));
        known.is_none()
    }
}
