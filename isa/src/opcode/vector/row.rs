//! A row of the vector tables: an encoding, the kinds of the result and the sources, and what is unusual about it.

use crate::target::Features;
use crate::valu::{Encoding, Field, Kind, Signature};

pub(super) const BIT: Kind = Kind::BIT;
pub(super) const I8: Kind = Kind::Int(8);
pub(super) const I16: Kind = Kind::Int(16);
pub(super) const I32: Kind = Kind::Int(32);
pub(super) const I64: Kind = Kind::Int(64);
pub(super) const I128: Kind = Kind::Int(128);
pub(super) const F16: Kind = Kind::Float(16);
pub(super) const F32: Kind = Kind::Float(32);
pub(super) const F64: Kind = Kind::Float(64);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct VectorTraits: u32 {
        /// It has a clamp operand, though its kinds suggest none. The next two are alike.
        const CLAMP = 1 << 0;
        const NO_CLAMP = 1 << 1;
        const NO_OMOD = 1 << 2;
        /// The manuals say what clamp does to this integer operation. Without this, its clamp operand must be zero.
        const SATURATES = 1 << 3;
        /// There is a second result, a lane mask.
        const CARRIES = 1 << 4;
        /// The last source is tied to the result.
        const ACCUMULATES = 1 << 5;
        /// The lane mask source is VCC in every form.
        const READS_VCC = 1 << 6;
        /// DPP moves the second source between lanes, and not the first.
        const REVERSED = 1 << 7;
        /// The compare writes EXEC as well.
        const WRITES_EXEC = 1 << 8;
        /// From gfx8 it has only the long form.
        const LONG_FROM_GFX8 = 1 << 9;
        /// Likewise, but only until gfx10.
        const LONG_IN_GFX8_AND_GFX9 = 1 << 24;
        /// LLVM says that the pseudo overwrites VCC and EXEC.
        const CLOBBERS_MASKS = 1 << 10;
        const READS_AGPR = 1 << 11;
        const WRITES_AGPR = 1 << 12;
        /// It has float operands, but does not read MODE.
        const IGNORES_MODE = 1 << 13;
        /// LLVM says that its SDWA form writes VCC, whichever result it names.
        const SDWA_CLOBBERS_VCC = 1 << 14;
        /// From gfx10 it has only the long form.
        const LONG_FROM_GFX10 = 1 << 15;
        /// It has 16-bit operands, but no `_t16` and `_fake16` opcodes.
        const NO_HALVES = 1 << 16;
        /// It has no others.
        const ONLY_HALVES = 1 << 17;
        const NO_DPP = 1 << 18;
        /// It runs once for the wave, whatever EXEC is, and writes an SGPR.
        const SCALAR_RESULT = 1 << 19;
        /// The hardware computes it approximately.
        const TRANSCENDENTAL = 1 << 20;
        /// `neg` on a source says that its elements are signed.
        const SIGNED_BY_NEG = 1 << 21;
        /// It has no float operands by their kinds, but reads MODE.
        const READS_MODE = 1 << 22;
        /// It has the SDWA form, though its result is wide.
        const WIDE_SDWA = 1 << 23;
    }
}

/// What a 16-bit result leaves in the high half of its register up to gfx9. From gfx10 all keep it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HighHalf {
    Zeroed,
    /// Zeroed on gfx8, and kept from gfx9.
    KeptOnGfx9,
    /// Zeroed on gfx8. On gfx9 LLVM counts on it being neither zeroed nor kept.
    UnspecifiedOnGfx9,
    /// The result goes there, and the low half is kept.
    Written,
}

#[derive(Clone, Copy, Debug)]
pub struct VectorRow {
    pub encoding: Encoding,
    pub result: Kind,
    pub sources: &'static [Kind],
    pub high_half: HighHalf,
    /// The source that is a literal in the instruction itself.
    pub literal_source: Option<usize>,
    traits: VectorTraits,
    first_modified: usize,
    also_requires: Features,
    /// `None` for what its encoding and kinds imply.
    requires: Option<Features>,
    /// Likewise.
    modified_sources: Option<usize>,
    /// Likewise.
    tail: Option<&'static [Field]>,
}

pub(super) const fn encoded(encoding: Encoding, result: Kind, sources: &'static [Kind]) -> VectorRow {
    let keeps_high_half = matches!(encoding, Encoding::OpSel | Encoding::Mix) && matches!(result, I16 | F16);
    VectorRow {
        encoding,
        result,
        sources,
        high_half: if keeps_high_half { HighHalf::KeptOnGfx9 } else { HighHalf::Zeroed },
        literal_source: None,
        traits: VectorTraits::empty(),
        first_modified: 0,
        also_requires: Features::empty(),
        requires: None,
        modified_sources: None,
        tail: None,
    }
}

/// VOP1, VOP2 or VOPC.
pub(super) const fn short(result: Kind, sources: &'static [Kind]) -> VectorRow {
    encoded(Encoding::Short, result, sources)
}

pub(super) const fn vop3(result: Kind, sources: &'static [Kind]) -> VectorRow {
    encoded(Encoding::Vop3, result, sources)
}

pub(super) const fn op_sel(result: Kind, sources: &'static [Kind]) -> VectorRow {
    encoded(Encoding::OpSel, result, sources)
}

pub(super) const fn plain(result: Kind, sources: &'static [Kind]) -> VectorRow {
    encoded(Encoding::Plain, result, sources)
}

/// The methods with which tables refine a row.
impl VectorRow {
    pub(super) const fn needs(self, features: Features) -> Self {
        Self { requires: Some(features), ..self }
    }

    /// Beside what its encoding and kinds imply.
    pub(super) const fn also_needs(self, features: Features) -> Self {
        Self { also_requires: features, ..self }
    }

    pub(super) const fn with(self, traits: VectorTraits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    pub(super) const fn saturates(self) -> Self {
        self.with(VectorTraits::CLAMP).with(VectorTraits::SATURATES)
    }

    pub(super) const fn no_omod(self) -> Self {
        self.with(VectorTraits::NO_OMOD)
    }

    pub(super) const fn carries(self) -> Self {
        self.with(VectorTraits::CARRIES)
    }

    pub(super) const fn accumulates(self) -> Self {
        self.with(VectorTraits::ACCUMULATES)
    }

    pub(super) const fn reversed(self) -> Self {
        self.with(VectorTraits::REVERSED)
    }

    pub(super) const fn long_from_gfx8(self) -> Self {
        self.with(VectorTraits::LONG_FROM_GFX8)
    }

    pub(super) const fn long_in_gfx8_and_gfx9(self) -> Self {
        self.with(VectorTraits::LONG_IN_GFX8_AND_GFX9)
    }

    pub(super) const fn high_half(self, high_half: HighHalf) -> Self {
        Self { high_half, ..self }
    }

    pub(super) const fn literal_at(self, source: usize) -> Self {
        Self { literal_source: Some(source), ..self }
    }

    pub(super) const fn long_from_gfx10(self) -> Self {
        self.with(VectorTraits::LONG_FROM_GFX10)
    }

    /// For a 16-bit operation of gfx8.
    pub(super) const fn dropped_in_gfx10(self) -> Self {
        self.needs(Features::GFX8_OPCODES.union(Features::BEFORE_GFX10)).with(VectorTraits::NO_HALVES)
    }

    pub(super) const fn approximate(self) -> Self {
        self.with(VectorTraits::TRANSCENDENTAL)
    }

    /// These operands follow the sources in the long form.
    pub(super) const fn then(self, tail: &'static [Field]) -> Self {
        Self { tail: Some(tail), ..self }
    }

    /// The sources before this one have no modifier operand.
    pub(super) const fn modifies_from(self, first_modified: usize) -> Self {
        Self { first_modified, ..self }
    }

    /// So many of the sources have a modifier operand.
    pub(super) const fn modifies(self, sources: usize) -> Self {
        Self { modified_sources: Some(sources), ..self }
    }
}

impl VectorRow {
    pub fn has(&self, traits: VectorTraits) -> bool {
        self.traits.contains(traits)
    }

    fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.sources.iter().copied().chain([self.result])
    }

    /// Whether an operand has more than 32 bits.
    pub fn is_wide(&self) -> bool {
        self.kinds().any(|kind| kind.bits() > 32)
    }

    pub(in crate::opcode) fn reads_mode(&self) -> bool {
        self.kinds().any(Kind::is_float) && !self.has(VectorTraits::IGNORES_MODE) || self.has(VectorTraits::READS_MODE)
    }

    pub fn signature(&self) -> Signature {
        let mut signature = Signature::new(self.encoding, self.result, self.sources);
        signature.clamp = (signature.clamp || self.has(VectorTraits::CLAMP)) && !self.has(VectorTraits::NO_CLAMP);
        signature.omod = signature.omod && !self.has(VectorTraits::NO_OMOD);
        signature.carry_out = self.has(VectorTraits::CARRIES);
        signature.accumulates = self.has(VectorTraits::ACCUMULATES);
        signature.reads_vcc = self.has(VectorTraits::READS_VCC);
        signature.modified_sources = self.modified_sources.unwrap_or(signature.modified_sources);
        (signature.tail, signature.first_modified) = (self.tail, self.first_modified);
        signature
    }

    pub(super) fn has_16_bit_operand(&self) -> bool {
        self.kinds().any(|kind| kind.bits() == 16)
    }

    /// What all its opcodes need.
    pub(super) fn requires(&self) -> Features {
        let implied = match self.encoding {
            Encoding::OpSel | Encoding::Packed | Encoding::Dot | Encoding::NarrowDot | Encoding::Mix => {
                Features::GFX9_OPCODES
            }
            _ if self.has_16_bit_operand() => Features::GFX8_OPCODES,
            Encoding::Short | Encoding::Vop3 | Encoding::Plain => Features::empty(),
        };
        self.requires.unwrap_or(implied) | self.also_requires
    }
}
