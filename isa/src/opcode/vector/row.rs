//! A row of the vector tables: an encoding, the kinds of the result and the sources, and what is unusual about it.

use crate::target::Features;
use crate::valu::{Encoding, Form, Kind, Signature};

pub(super) const BIT: Kind = Kind::BIT;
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
        /// LLVM says that the pseudo overwrites VCC and EXEC.
        const CLOBBERS_MASKS = 1 << 10;
        const READS_AGPR = 1 << 11;
        const WRITES_AGPR = 1 << 12;
        /// It has float operands, but does not read MODE.
        const IGNORES_MODE = 1 << 13;
        /// LLVM says that its SDWA form writes VCC, whichever result it names.
        const SDWA_CLOBBERS_VCC = 1 << 14;
    }
}

/// What a 16-bit result leaves in the high half of its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HighHalf {
    Zeroed,
    /// Zeroed on gfx8, and kept from gfx9.
    KeptOnGfx9,
    /// Zeroed on gfx8. From gfx9 LLVM counts on it being neither zeroed nor kept.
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
    /// `None` for what its encoding and kinds imply.
    requires: Option<Features>,
    /// Likewise.
    modified_sources: Option<usize>,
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
        requires: None,
        modified_sources: None,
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

    pub(super) const fn high_half(self, high_half: HighHalf) -> Self {
        Self { high_half, ..self }
    }

    pub(super) const fn literal_at(self, source: usize) -> Self {
        Self { literal_source: Some(source), ..self }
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
        self.kinds().any(Kind::is_float) && !self.has(VectorTraits::IGNORES_MODE)
    }

    pub fn signature(&self) -> Signature {
        let mut signature = Signature::new(self.encoding, self.result, self.sources);
        signature.clamp = (signature.clamp || self.has(VectorTraits::CLAMP)) && !self.has(VectorTraits::NO_CLAMP);
        signature.omod = signature.omod && !self.has(VectorTraits::NO_OMOD);
        signature.carry_out = self.has(VectorTraits::CARRIES);
        signature.accumulates = self.has(VectorTraits::ACCUMULATES);
        signature.reads_vcc = self.has(VectorTraits::READS_VCC);
        signature.modified_sources = self.modified_sources.unwrap_or(signature.modified_sources);
        signature
    }

    pub(in crate::opcode) fn requires_for(&self, form: Form) -> Features {
        let implied = match self.encoding {
            Encoding::OpSel | Encoding::Packed | Encoding::Dot | Encoding::NarrowDot | Encoding::Mix => {
                Features::GFX9_OPCODES
            }
            _ if self.kinds().any(|kind| kind.bits() == 16) => Features::GFX8_OPCODES,
            Encoding::Short | Encoding::Vop3 | Encoding::Plain => Features::empty(),
        };
        let of_form = match form {
            Form::E32 | Form::E64 | Form::Bare => Features::empty(),
            Form::Dpp if self.is_wide() => Features::WIDE_DPP,
            Form::Dpp => Features::DPP,
            Form::Sdwa if self.has(VectorTraits::ACCUMULATES) => Features::SDWA_MAC,
            Form::Sdwa => Features::SDWA,
        };
        let was_dropped = self.has(VectorTraits::LONG_FROM_GFX8) && form != Form::E64;
        self.requires.unwrap_or(implied)
            | of_form
            | if was_dropped { Features::GFX6_OPCODES } else { Features::empty() }
    }
}
