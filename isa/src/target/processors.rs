//! The table of processors.

use super::features::Features;

/// A generation of the architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum WaveSize {
    Wave32,
    Wave64,
}

impl WaveSize {
    /// Also the width of a lane mask.
    pub const fn lanes(self) -> u32 {
        match self {
            Self::Wave32 => 32,
            Self::Wave64 => 64,
        }
    }
}

/// How a buffer descriptor is read and its range checked, named for the first generation that does so.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferRules {
    Gfx6,
    Gfx8,
    Gfx9,
}

/// What the processors of one design share.
#[derive(Clone, Copy)]
pub(super) struct Design {
    pub generation: Generation,
    /// The sizes that it has. The first is llc's default.
    pub wave_sizes: &'static [WaveSize],
    pub buffers: BufferRules,
    pub features: Features,
}

impl Design {
    const fn with(self, added: &[Features]) -> Self {
        Self { features: self.features.union(Features::of(added)), ..self }
    }

    const fn without(self, removed: &[Features]) -> Self {
        Self { features: self.features.difference(Features::of(removed)), ..self }
    }
}

pub(super) struct Processor {
    pub name: &'static str,
    /// The other names that llc takes.
    pub aliases: &'static [&'static str],
    pub design: Design,
}

const fn row(name: &'static str, aliases: &'static [&'static str], design: Design) -> Processor {
    Processor { name, aliases, design }
}

use Features as F;

const GFX6: Design = Design {
    generation: Generation::Gfx6,
    wave_sizes: &[WaveSize::Wave64],
    buffers: BufferRules::Gfx6,
    features: F::of(&[F::GFX6_OPCODES, F::DWORD_SCALAR_OFFSETS, F::LDS_LIMIT_IN_M0, F::FREXP_BUG]),
};

const GFX7: Design = Design { generation: Generation::Gfx7, ..GFX6 }
    .with(&[F::GFX7_OPCODES, F::LEGACY_EXP_AND_LOG])
    .without(&[F::FREXP_BUG]);

const GFX8: Design = Design { generation: Generation::Gfx8, buffers: BufferRules::Gfx8, ..GFX7 }
    .with(&[F::GFX8_OPCODES, F::DPP, F::SDWA, F::SDWA_MAC, F::INTEGER_CLAMP, F::UNPACKED_D16])
    .without(&[F::GFX6_OPCODES, F::DWORD_SCALAR_OFFSETS]);

const GFX810: Design = GFX8.with(&[F::PACKED_D16]).without(&[F::UNPACKED_D16]);

const GFX9: Design = Design { generation: Generation::Gfx9, buffers: BufferRules::Gfx9, ..GFX810 }
    .with(&[F::GFX9_OPCODES, F::MAD_MIX, F::SDWA_SCALARS, F::FLAT_OFFSETS, F::UNALIGNED_SCRATCH])
    .with(&[F::FLUSHING_EXTREMES, F::FULL_RANGE_SINE, F::KEPT_HIGH_HALVES, F::SWIZZLE_MODES])
    .without(&[F::SDWA_MAC, F::LDS_LIMIT_IN_M0]);

const GFX904: Design = GFX9.with(&[F::FMA_MIX]).without(&[F::MAD_MIX]);
const GFX906: Design = GFX904.with(&[F::DOT_PRODUCTS]);
const GFX908: Design = GFX906.with(&[F::AGPRS]);
const GFX90A: Design =
    GFX908.with(&[F::GFX90A_OPCODES, F::PACKED_F32, F::WIDE_DPP, F::ALIGNED_VGPRS]).without(&[F::LEGACY_EXP_AND_LOG]);

pub(super) const PROCESSORS: &[Processor] = &[
    row("gfx600", &["tahiti", "generic", ""], GFX6),
    row("gfx601", &["pitcairn", "verde"], GFX6),
    row("gfx602", &["hainan", "oland"], GFX6),
    row("gfx700", &["kaveri", "generic-hsa"], GFX7),
    row("gfx701", &["hawaii"], GFX7),
    row("gfx702", &[], GFX7),
    row("gfx703", &["kabini", "mullins"], GFX7),
    row("gfx704", &["bonaire"], GFX7),
    row("gfx705", &[], GFX7),
    row("gfx801", &["carrizo"], GFX8),
    row("gfx802", &["iceland", "tonga"], GFX8),
    row("gfx803", &["fiji", "polaris10", "polaris11"], GFX8),
    row("gfx805", &["tongapro"], GFX8),
    row("gfx810", &["stoney"], GFX810),
    row("gfx900", &["gfx9-generic"], GFX9),
    row("gfx902", &[], GFX9),
    row("gfx904", &[], GFX904),
    row("gfx906", &[], GFX906),
    row("gfx908", &[], GFX908),
    row("gfx909", &[], GFX9),
    row("gfx90a", &[], GFX90A),
    row("gfx90c", &[], GFX9),
];
