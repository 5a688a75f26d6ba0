//! An operation from any of the vector tables.

use super::compare::VectorCompare;
use super::float::VectorFloat;
use super::int::VectorInt;
use super::narrow::VectorNarrow;
use super::packed::VectorPacked;
use super::row::VectorRow;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    Int(VectorInt),
    Float(VectorFloat),
    Narrow(VectorNarrow),
    Packed(VectorPacked),
    Compare(VectorCompare),
}

impl VectorOp {
    /// Each operation with its name.
    pub fn all() -> impl Iterator<Item = (Self, &'static str)> {
        let ints = VectorInt::ALL.iter().map(|&(op, name)| (Self::Int(op), name));
        let floats = VectorFloat::ALL.iter().map(|&(op, name)| (Self::Float(op), name));
        let narrow = VectorNarrow::ALL.iter().map(|&(op, name)| (Self::Narrow(op), name));
        let packed = VectorPacked::ALL.iter().map(|&(op, name)| (Self::Packed(op), name));
        let compares = VectorCompare::ALL.iter().map(|&(op, name)| (Self::Compare(op), name));
        ints.chain(floats).chain(narrow).chain(packed).chain(compares)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Int(op) => op.name(),
            Self::Float(op) => op.name(),
            Self::Narrow(op) => op.name(),
            Self::Packed(op) => op.name(),
            Self::Compare(op) => op.name(),
        }
    }

    pub fn row(self) -> &'static VectorRow {
        match self {
            Self::Int(op) => op.row(),
            Self::Float(op) => op.row(),
            Self::Narrow(op) => op.row(),
            Self::Packed(op) => op.row(),
            Self::Compare(op) => &op.row().operands,
        }
    }
}
