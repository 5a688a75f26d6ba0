//! The low-level types of generic MIR.

use std::fmt;

/// One of LLVM's numbered AMDGPU address spaces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AddressSpace(pub u32);

impl AddressSpace {
    pub const FLAT: Self = Self(0);
    pub const GLOBAL: Self = Self(1);
    pub const REGION: Self = Self(2);
    pub const LOCAL: Self = Self(3);
    pub const CONSTANT: Self = Self(4);
    pub const PRIVATE: Self = Self(5);
    pub const CONSTANT_32BIT: Self = Self(6);

    pub fn pointer_bits(self) -> u32 {
        match self.0 {
            2 | 3 | 5 | 6 => 32,
            7 => 160,
            8 => 128,
            9 => 192,
            _ => 64,
        }
    }
}

/// `s32`, `p1`, `<3 x s16>` and the like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    element_bits: u32,
    pointer: Option<AddressSpace>,
    length: Option<u32>,
}

impl Type {
    /// The widest type that the reader accepts.
    pub const MAX_BITS: u32 = 1 << 16;

    pub const fn scalar(bits: u32) -> Self {
        Self { element_bits: bits, pointer: None, length: None }
    }

    pub fn pointer(space: AddressSpace) -> Self {
        Self { element_bits: space.pointer_bits(), pointer: Some(space), length: None }
    }

    /// A vector of `length` of this type's elements.
    pub const fn vector(self, length: u32) -> Self {
        Self { length: Some(length), ..self }
    }

    pub fn element(self) -> Self {
        Self { length: None, ..self }
    }

    pub fn is_vector(self) -> bool {
        self.length.is_some()
    }

    /// The number of elements, which is 1 for a scalar or pointer.
    pub fn length(self) -> u32 {
        self.length.unwrap_or(1)
    }

    pub fn bits(self) -> u32 {
        self.element_bits.saturating_mul(self.length())
    }

    /// Where a pointer, or each pointer of a vector, points.
    pub fn address_space(self) -> Option<AddressSpace> {
        self.pointer
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.length, self.pointer) {
            (Some(length), _) => write!(f, "<{length} x {}>", self.element()),
            (None, Some(space)) => write!(f, "p{}", space.0),
            (None, None) => write!(f, "s{}", self.element_bits),
        }
    }
}
