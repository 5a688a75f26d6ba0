//! What is compared without being modelled.

use std::fmt;

/// The same function on both sides of a comparison, whatever it computes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum UnknownFunction {
    /// With its text.
    Assembly(String),
    /// Of a function that is not in the module, or that calls itself.
    Call(String),
    IndirectCall,
    /// An opcode or an intrinsic.
    Operation(String),
}

impl fmt::Display for UnknownFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assembly(text) => write!(f, "asm {text:?}"),
            Self::Call(name) => write!(f, "@{name}"),
            Self::IndirectCall => f.write_str("an indirect call"),
            Self::Operation(name) => f.write_str(name),
        }
    }
}
