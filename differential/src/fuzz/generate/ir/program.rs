//! Generated functions, as the text of a module.

use std::collections::BTreeSet;
use std::fmt;

/// Functions of LLVM IR. Its text is a module.
#[derive(Clone, Debug, Default)]
pub struct IrProgram {
    pub(super) variables: String,
    pub(super) functions: String,
    /// The lines that several programs in one module share.
    pub(super) declarations: BTreeSet<String>,
}

impl IrProgram {
    /// Adds functions with other names.
    pub(in crate::fuzz) fn append(&mut self, other: Self) {
        self.variables += &other.variables;
        self.functions += &other.functions;
        self.declarations.extend(other.declarations);
    }
}

impl fmt::Display for IrProgram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.variables, self.functions)?;
        self.declarations.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
