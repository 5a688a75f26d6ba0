//! The conditions of `G_ICMP` and `G_FCMP`.

use strum::{Display, EnumString, FromRepr};

/// The word in `intpred(..)`, with LLVM's number for it.
#[derive(Clone, Copy, Debug, Display, EnumString, FromRepr, PartialEq, Eq, Hash)]
#[strum(serialize_all = "lowercase")]
#[repr(i64)]
pub enum IntPredicate {
    Eq = 32,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
}

/// The word in `floatpred(..)`, with LLVM's number for it. Those with a `U` also hold if an operand is a NaN.
#[derive(Clone, Copy, Debug, Display, EnumString, FromRepr, PartialEq, Eq, Hash)]
#[strum(serialize_all = "lowercase")]
#[repr(i64)]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}
