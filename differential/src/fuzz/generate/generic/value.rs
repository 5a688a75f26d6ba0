//! Registers and types, as the generator of generic code knows them.

use std::fmt;

use wavecheck_isa::Type;

pub(super) const S1: Type = Type::scalar(1);
pub(super) const S8: Type = Type::scalar(8);
pub(super) const S16: Type = Type::scalar(16);
pub(super) const S32: Type = Type::scalar(32);
pub(super) const S64: Type = Type::scalar(64);

/// How an operation reads its operands, which types alone do not say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Number {
    Integer,
    Float,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct GenericValue {
    pub register: u32,
    pub ty: Type,
}

impl GenericValue {
    pub fn definition(self) -> String {
        format!("%{}:_({})", self.register, self.ty)
    }
}

impl fmt::Display for GenericValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.register)
    }
}

pub(super) fn is_float(ty: Type) -> bool {
    matches!(ty.element().bits(), 16 | 32 | 64)
}

/// The type with as many elements, of another width.
pub(super) fn with_element(ty: Type, bits: u32) -> Type {
    if ty.is_vector() { Type::scalar(bits).vector(ty.length()) } else { Type::scalar(bits) }
}

pub(super) fn list(values: &[GenericValue]) -> String {
    values.iter().map(GenericValue::to_string).collect::<Vec<_>>().join(", ")
}
