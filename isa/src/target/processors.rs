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
    Gfx10,
    Gfx11,
    Gfx12,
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
    Gfx10,
    Gfx11,
}

/// How dot products and matrix instructions add their products, named likewise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SumRules {
    /// They are taken to be like gfx90a's.
    Unmeasured,
    Gfx90a,
    Gfx942,
    Gfx950,
    Gfx11,
    Gfx12,
}

/// What the processors of one design share.
#[derive(Clone, Copy)]
pub(super) struct Design {
    pub generation: Generation,
    /// The sizes that it has. The first is llc's default.
    pub wave_sizes: &'static [WaveSize],
    pub buffers: BufferRules,
    pub sums: SumRules,
    pub features: Features,
    /// What it lacks, but LLVM's tests and older versions use on it all the same. Such code runs as it would elsewhere.
    pub tolerated: Features,
}

impl Design {
    const fn with(self, added: &[Features]) -> Self {
        Self { features: self.features.union(Features::of(added)), ..self }
    }

    const fn without(self, removed: &[Features]) -> Self {
        Self { features: self.features.difference(Features::of(removed)), ..self }
    }

    const fn tolerating(self, added: Features) -> Self {
        Self { tolerated: self.tolerated.union(added), ..self }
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

/// Many tests name no processor, and mix the opcodes of these generations.
const GFX6_TO_GFX90A: Features = F::of(&[
    F::RESTORED_SHORT_FORMS,
    F::of(&[F::GFX6_OPCODES, F::GFX7_OPCODES, F::GFX8_OPCODES, F::GFX9_OPCODES, F::GFX90A_OPCODES]),
    F::of(&[F::GFX940_OPCODES, F::GFX10_OPCODES, F::FMA_LITERALS, F::LEGACY_EXP_AND_LOG, F::MAD_MIX, F::FMA_MIX]),
    F::of(&[F::FMAC_AND_XNOR, F::DOT_PRODUCTS, F::SIGNED_DOT_PRODUCTS, F::ACCUMULATING_F16_DOT, F::AGPRS]),
    F::of(&[F::PACKED_F32, F::UNPACKED_D16, F::PACKED_D16, F::SDWA, F::SDWA_MAC]),
    F::of(&[F::DPP, F::WAVE_DPP, F::ROW_SHARE, F::WIDE_DPP]),
]);

const GFX6: Design = Design {
    generation: Generation::Gfx6,
    wave_sizes: &[WaveSize::Wave64],
    buffers: BufferRules::Gfx6,
    sums: SumRules::Unmeasured,
    features: F::empty(),
    tolerated: GFX6_TO_GFX90A,
}
.with(&[F::RESTORED_SHORT_FORMS])
.with(&[F::GFX6_OPCODES, F::BEFORE_GFX10, F::BEFORE_GFX11, F::BEFORE_GFX12, F::MAD_F32])
.with(&[F::DWORD_SCALAR_OFFSETS, F::LDS_LIMIT_IN_M0, F::FREXP_BUG, F::ZEROED_HIGH_HALVES, F::IEEE_MODE]);

const GFX7: Design = Design { generation: Generation::Gfx7, ..GFX6 }
    .with(&[F::GFX7_OPCODES, F::LEGACY_EXP_AND_LOG])
    .without(&[F::FREXP_BUG]);

const GFX8: Design = Design { generation: Generation::Gfx8, buffers: BufferRules::Gfx8, ..GFX7 }
    .with(&[F::GFX8_OPCODES, F::DPP, F::WAVE_DPP, F::SDWA, F::SDWA_MAC, F::INTEGER_CLAMP, F::UNPACKED_D16])
    .without(&[F::GFX6_OPCODES, F::RESTORED_SHORT_FORMS, F::DWORD_SCALAR_OFFSETS]);

const GFX810: Design = GFX8.with(&[F::PACKED_D16]).without(&[F::UNPACKED_D16]);

const GFX9: Design = Design { generation: Generation::Gfx9, buffers: BufferRules::Gfx9, ..GFX810 }
    .with(&[F::GFX9_OPCODES, F::MAD_MIX, F::SDWA_SCALARS, F::FLAT_OFFSETS, F::UNALIGNED_SCRATCH])
    .with(&[F::FLUSHING_EXTREMES, F::FULL_RANGE_SINE, F::KEPT_HIGH_HALVES, F::SWIZZLE_MODES])
    .without(&[F::SDWA_MAC, F::LDS_LIMIT_IN_M0]);

const GFX904: Design = GFX9.with(&[F::FMA_MIX]).without(&[F::MAD_MIX]);
const GFX906: Design = GFX904.with(&[F::FMAC_AND_XNOR, F::DOT_PRODUCTS, F::SIGNED_DOT_PRODUCTS, F::SRAM_ECC]);
const GFX908: Design = GFX906.with(&[F::AGPRS, F::GFX908_MFMA, F::ACCUMULATING_F16_DOT]);
const GFX90A: Design = Design { sums: SumRules::Gfx90a, ..GFX908 }
    .with(&[F::GFX90A_OPCODES, F::PACKED_F32, F::WIDE_DPP, F::ROW_SHARE, F::ALIGNED_VGPRS, F::PRELOADED_ARGUMENTS])
    .without(&[F::LEGACY_EXP_AND_LOG]);

const GFX9_4: Design = Design { sums: SumRules::Gfx942, tolerated: F::empty(), ..GFX90A }
    .with(&[F::GFX940_OPCODES, F::FMA_LITERALS, F::ARCHITECTED_SCRATCH, F::ATOMIC_DENORMALS])
    .without(&[F::MAD_F32, F::GFX908_MFMA]);
const GFX942: Design = GFX9_4.with(&[F::FP8, F::XF32_MFMA]);
const GFX950: Design = Design { sums: SumRules::Gfx950, ..GFX9_4 }.with(&[
    F::GFX950_OPCODES,
    F::FP8,
    F::OCP_FP8,
    F::BF16_DOT,
    F::MINIMUM3,
]);

const GFX1010: Design = Design {
    generation: Generation::Gfx10,
    wave_sizes: &[WaveSize::Wave32, WaveSize::Wave64],
    buffers: BufferRules::Gfx10,
    tolerated: F::empty(),
    ..GFX904
}
.with(&[F::GFX10_OPCODES, F::FMAC_AND_XNOR, F::FMA_LITERALS, F::PERMLANE, F::ROW_SHARE, F::ROW_XMASK])
.with(&[F::HALF_WAVE_PERMUTE, F::RESTORED_SHORT_FORMS, F::GFX1010_ERRATA])
.without(&[F::BEFORE_GFX10, F::LEGACY_EXP_AND_LOG, F::WAVE_DPP, F::ZEROED_HIGH_HALVES, F::SRAM_ECC]);
const GFX1011: Design = GFX1010.with(&[F::DOT_PRODUCTS, F::SIGNED_DOT_PRODUCTS, F::ACCUMULATING_F16_DOT]);
const GFX1030: Design = GFX1011.with(&[F::GFX1030_OPCODES]).without(&[F::MAD_F32, F::GFX1010_ERRATA]);

const GFX1100: Design =
    Design { generation: Generation::Gfx11, buffers: BufferRules::Gfx11, sums: SumRules::Gfx11, ..GFX1030 }
        .with(&[F::GFX11_OPCODES, F::BF16_DOT, F::LONG_DPP, F::HALF_REGISTERS, F::MEASURED_FLUSHING])
        .with(&[F::ARCHITECTED_SCRATCH, F::DEALLOCATION_MESSAGE, F::ATOMIC_DENORMALS, F::TRANSCENDENTAL_ERRATUM])
        .without(&[F::BEFORE_GFX11, F::SIGNED_DOT_PRODUCTS, F::SDWA, F::SDWA_SCALARS])
        // LLVM 15 gives 16-bit opcodes their old names here.
        .tolerating(F::BEFORE_GFX11);
const GFX1150: Design = GFX1100.with(&[F::SCALAR_FLOATS]).without(&[F::TRANSCENDENTAL_ERRATUM]);

const GFX1200: Design = Design { generation: Generation::Gfx12, sums: SumRules::Gfx12, ..GFX1150 }
    .with(&[F::GFX12_OPCODES, F::FP8, F::OCP_FP8, F::MINIMUM3])
    .with(&[F::IDS_IN_TTMP, F::ZERO_EXTENDED_PC, F::RESTRICTED_SCALAR_OFFSET, F::SIGNED_SCRATCH_BASES])
    .without(&[F::BEFORE_GFX12, F::ACCUMULATING_F16_DOT, F::IEEE_MODE, F::HALF_WAVE_PERMUTE])
    .tolerating(F::BEFORE_GFX12);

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
    row("gfx940", &[], GFX942),
    row("gfx941", &[], GFX942),
    row("gfx942", &[], GFX942),
    row("gfx950", &[], GFX950),
    row("gfx9-4-generic", &[], GFX9_4),
    row("gfx1010", &[], GFX1010),
    row("gfx1011", &[], GFX1011),
    row("gfx1012", &[], GFX1011),
    row("gfx1013", &[], GFX1010),
    row("gfx10-1-generic", &[], GFX1010),
    row("gfx1030", &[], GFX1030),
    row("gfx1031", &[], GFX1030),
    row("gfx1032", &[], GFX1030),
    row("gfx1033", &[], GFX1030),
    row("gfx1034", &[], GFX1030),
    row("gfx1035", &[], GFX1030),
    row("gfx1036", &[], GFX1030),
    row("gfx10-3-generic", &[], GFX1030),
    row("gfx1100", &[], GFX1100),
    row("gfx1101", &[], GFX1100),
    row("gfx1102", &[], GFX1100),
    row("gfx1103", &[], GFX1100),
    row("gfx1150", &[], GFX1150),
    row("gfx1151", &[], GFX1150),
    row("gfx1152", &[], GFX1150),
    row("gfx1153", &[], GFX1150),
    row("gfx11-generic", &[], GFX1100),
    row("gfx1200", &[], GFX1200),
    row("gfx1201", &[], GFX1200),
    row("gfx12-generic", &[], GFX1200),
];
