//! An operation from either of the generic tables.

use super::float::GenericFloat;
use super::int::GenericInt;
use super::row::GenericRow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GenericOp {
    Int(GenericInt),
    Float(GenericFloat),
}

impl GenericOp {
    /// Each operation with its name.
    pub fn all() -> impl Iterator<Item = (Self, &'static str)> {
        let ints = GenericInt::ALL.iter().map(|&(op, name)| (Self::Int(op), name));
        ints.chain(GenericFloat::ALL.iter().map(|&(op, name)| (Self::Float(op), name)))
    }

    pub fn row(self) -> &'static GenericRow {
        match self {
            Self::Int(op) => op.row(),
            Self::Float(op) => op.row(),
        }
    }
}
