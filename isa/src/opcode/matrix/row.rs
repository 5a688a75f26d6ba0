//! A row of the matrix table.

use crate::target::Features;

/// The format of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    F64,
    F32,
    /// An f32 whose 13 low bits are ignored.
    Xf32,
    F16,
    Bf16,
    Fp8,
    Bf8,
    I32,
    I8,
    I4,
}

impl Number {
    pub fn bits(self) -> u32 {
        match self {
            Self::F64 => 64,
            Self::F32 | Self::Xf32 | Self::I32 => 32,
            Self::F16 | Self::Bf16 => 16,
            Self::Fp8 | Self::Bf8 | Self::I8 => 8,
            Self::I4 => 4,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::I32 | Self::I8 | Self::I4)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixFamily {
    Mfma,
    /// Like MFMA, where half of A's elements are zeros that are not stored.
    Smfmac,
    Wmma,
    /// Likewise for WMMA.
    Swmmac,
}

#[derive(Clone, Copy, Debug)]
pub struct MatrixRow {
    pub family: MatrixFamily,
    /// The number of products that it computes side by side.
    pub blocks: u32,
    /// C and D have so many rows, and as many columns.
    pub size: u32,
    /// The number of A's columns and B's rows.
    pub depth: u32,
    /// Those of A and B.
    pub factors: [Number; 2],
    /// That of C and D.
    pub sum: Number,
    /// A 16-bit result keeps the other halves of C's registers.
    pub is_tied: bool,
    pub(super) requires: Features,
}

const fn row(
    family: MatrixFamily,
    sum: Number,
    [size, depth]: [u32; 2],
    factor: Number,
    requires: Features,
) -> MatrixRow {
    MatrixRow { family, blocks: 1, size, depth, factors: [factor; 2], sum, is_tied: false, requires }
}

/// `shape` is the size, then the depth.
pub(super) const fn mfma(sum: Number, shape: [u32; 2], factor: Number) -> MatrixRow {
    row(MatrixFamily::Mfma, sum, shape, factor, Features::AGPRS)
}

pub(super) const fn smfmac(sum: Number, shape: [u32; 2], factor: Number) -> MatrixRow {
    row(MatrixFamily::Smfmac, sum, shape, factor, Features::GFX940_OPCODES)
}

pub(super) const fn wmma(sum: Number, shape: [u32; 2], factor: Number) -> MatrixRow {
    row(MatrixFamily::Wmma, sum, shape, factor, Features::GFX11_OPCODES)
}

pub(super) const fn swmmac(sum: Number, shape: [u32; 2], factor: Number) -> MatrixRow {
    row(MatrixFamily::Swmmac, sum, shape, factor, Features::GFX12_OPCODES)
}

impl MatrixRow {
    pub fn is_sparse(&self) -> bool {
        matches!(self.family, MatrixFamily::Smfmac | MatrixFamily::Swmmac)
    }

    pub(in crate::opcode) fn reads_mode(&self) -> bool {
        matches!(self.family, MatrixFamily::Mfma | MatrixFamily::Smfmac)
    }

    pub(super) const fn blocks(self, blocks: u32) -> Self {
        Self { blocks, ..self }
    }

    /// B has another format than A.
    pub(super) const fn times(self, second: Number) -> Self {
        Self { factors: [self.factors[0], second], ..self }
    }

    pub(super) const fn tied(self) -> Self {
        Self { is_tied: true, ..self }
    }

    pub(super) const fn needs(self, features: Features) -> Self {
        Self { requires: self.requires.union(features), ..self }
    }
}
