//! A row of the generic tables.

use crate::dialect::Dialect;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct GenericTraits: u8 {
        /// Its result and operands may all have one type.
        const SAME_TYPE = 1 << 0;
        /// The fast-math flags apply.
        const FLOAT = 1 << 1;
        /// It moves bits that need not be floats at all, so only its own flags apply, and not the function's.
        const MOVES_BITS = 1 << 2;
        /// It may give a signalling NaN back as it is, so that a pass can fold `x * 1.0`.
        const PASSES_NANS = 1 << 3;
        /// Its last operand is a shift amount.
        const SHIFTS = 1 << 4;
        /// A processor would need a library for doubles.
        const TRANSCENDENTAL = 1 << 5;
    }
}

#[derive(Clone, Copy, Debug)]
pub struct GenericRow {
    pub operands: usize,
    pub results: usize,
    /// How many of the first operands the fast-math flags speak of.
    pub float_operands: usize,
    /// The first of the known versions of LLVM to have it.
    pub since: Dialect,
    traits: GenericTraits,
}

pub(super) const fn int(operands: usize) -> GenericRow {
    GenericRow {
        operands,
        results: 1,
        float_operands: operands,
        since: Dialect::LLVM_15,
        traits: GenericTraits::SAME_TYPE,
    }
}

pub(super) const fn float(operands: usize) -> GenericRow {
    int(operands).with(GenericTraits::FLOAT)
}

pub(super) const fn cast() -> GenericRow {
    int(1).mixed()
}

impl GenericRow {
    pub fn has(&self, traits: GenericTraits) -> bool {
        self.traits.contains(traits)
    }

    pub(super) const fn with(self, traits: GenericTraits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    /// Its operands and results are not all of one type.
    pub(super) const fn mixed(self) -> Self {
        Self { traits: self.traits.difference(GenericTraits::SAME_TYPE), ..self }
    }

    pub(super) const fn two_results(self) -> Self {
        Self { results: 2, ..self.mixed() }
    }

    pub(super) const fn float_operands(self, float_operands: usize) -> Self {
        Self { float_operands, ..self }
    }

    pub(super) const fn since(self, since: Dialect) -> Self {
        Self { since, ..self }
    }
}
