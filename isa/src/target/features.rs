//! What one processor has and another lacks.

bitflags::bitflags! {
    /// A feature is always something that a processor has, so a new row has nothing that it does not list.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u128 {
        // Sets of opcodes.

        /// The opcodes and short forms that gfx8 dropped.
        const GFX6_OPCODES = 1 << 0;
        /// The short forms that gfx8 dropped and gfx10 brought back.
        const RESTORED_SHORT_FORMS = 1 << 95;
        /// The opcodes that gfx7 added. Those below are alike.
        const GFX7_OPCODES = 1 << 1;
        const GFX8_OPCODES = 1 << 2;
        const GFX9_OPCODES = 1 << 3;
        const GFX90A_OPCODES = 1 << 4;
        const GFX940_OPCODES = 1 << 5;
        const GFX950_OPCODES = 1 << 6;
        const GFX10_OPCODES = 1 << 7;
        const GFX1030_OPCODES = 1 << 8;
        const GFX11_OPCODES = 1 << 9;
        const GFX12_OPCODES = 1 << 10;
        /// The opcodes and short forms that gfx10 dropped, and likewise gfx11 and gfx12.
        const BEFORE_GFX10 = 1 << 11;
        const BEFORE_GFX11 = 1 << 12;
        const BEFORE_GFX12 = 1 << 13;
        /// `V_LOG_LEGACY_F32` and `V_EXP_LEGACY_F32`.
        const LEGACY_EXP_AND_LOG = 1 << 14;
        /// `V_MAD_F32` and its kin.
        const MAD_F32 = 1 << 15;
        /// `V_FMAAK_F32` and `V_FMAMK_F32`.
        const FMA_LITERALS = 1 << 16;
        const MAD_MIX = 1 << 17;
        const FMA_MIX = 1 << 18;
        /// `V_FMAC_F32` and `V_XNOR_B32`.
        const FMAC_AND_XNOR = 1 << 19;
        /// Dot products of halves, and of unsigned bytes and nibbles.
        const DOT_PRODUCTS = 1 << 20;
        /// Those of 16-bit integers, and of signed bytes and nibbles.
        const SIGNED_DOT_PRODUCTS = 1 << 21;
        /// `V_DOT2C_F32_F16`.
        const ACCUMULATING_F16_DOT = 1 << 22;
        const BF16_DOT = 1 << 23;
        const AGPRS = 1 << 24;
        const PACKED_F32 = 1 << 25;
        const SCALAR_FLOATS = 1 << 26;
        const FP8 = 1 << 27;
        /// `V_MINIMUM3_F32` and `V_MAXIMUM3_F32`.
        const MINIMUM3 = 1 << 28;
        /// The MFMA opcodes that gfx940 dropped.
        const GFX908_MFMA = 1 << 29;
        const XF32_MFMA = 1 << 30;
        const PERMLANE = 1 << 31;
        /// D16 buffer formats put each half in a register of its own.
        const UNPACKED_D16 = 1 << 32;
        const PACKED_D16 = 1 << 33;
        /// The size of the wave, as an opcode can need it.
        const WAVE32 = 1 << 34;
        const WAVE64 = 1 << 35;

        // Forms and operands.

        const DPP = 1 << 48;
        /// The controls that cross rows: `wave_*` and `row_bcast`.
        const WAVE_DPP = 1 << 49;
        /// `row_share`, which gfx90a calls `row_newbcast`.
        const ROW_SHARE = 1 << 50;
        const ROW_XMASK = 1 << 51;
        /// DPP on 64-bit operands.
        const WIDE_DPP = 1 << 52;
        /// DPP on VOP3, VOP3P and compares.
        const LONG_DPP = 1 << 53;
        const SDWA = 1 << 54;
        /// SDWA on operations that accumulate.
        const SDWA_MAC = 1 << 55;
        /// SDWA may read scalar registers, and a compare may name its result.
        const SDWA_SCALARS = 1 << 56;
        /// A 16-bit operand can be either half of a register, and opcodes say whether it is: `_t16` or `_fake16`.
        const HALF_REGISTERS = 1 << 57;
        /// A tuple of VGPRs starts at an even one.
        const ALIGNED_VGPRS = 1 << 58;
        /// FLAT instructions have an immediate offset.
        const FLAT_OFFSETS = 1 << 59;
        /// The immediate offset of a scalar load counts dwords.
        const DWORD_SCALAR_OFFSETS = 1 << 60;
        /// The offset in a buffer instruction's SGPR cannot be a constant.
        const RESTRICTED_SCALAR_OFFSET = 1 << 61;

        // Behaviour.

        /// The clamp modifier saturates an integer result.
        const INTEGER_CLAMP = 1 << 72;
        /// Minimum and maximum flush denormals when the mode does.
        const FLUSHING_EXTREMES = 1 << 73;
        /// Sine and cosine work beyond 256 turns.
        const FULL_RANGE_SINE = 1 << 74;
        /// `V_FREXP_*` give odd results for an infinity or a NaN.
        const FREXP_BUG = 1 << 75;
        /// Some 16-bit operations keep the high half of their result's register, and some zero it.
        const KEPT_HIGH_HALVES = 1 << 76;
        const ZEROED_HIGH_HALVES = 1 << 77;
        /// MODE has the IEEE and DX10_CLAMP bits. Without them NaNs are quieted, and omod always applies.
        const IEEE_MODE = 1 << 78;
        /// Flushing and omod are known to follow the rules that were measured on gfx11 and gfx12.
        const MEASURED_FLUSHING = 1 << 79;
        /// fp8 and bf8 have the formats of the Open Compute Project, and not those with one zero and one NaN.
        const OCP_FP8 = 1 << 80;
        /// `DS_SWIZZLE_B32` has rotating and FFT patterns.
        const SWIZZLE_MODES = 1 << 81;
        /// `DS_BPERMUTE_B32` and `DS_PERMUTE_B32` stay within 32 lanes.
        const HALF_WAVE_PERMUTE = 1 << 82;
        /// M0 is the limit of LDS addresses.
        const LDS_LIMIT_IN_M0 = 1 << 83;
        /// There is a mode in which scratch needs no alignment.
        const UNALIGNED_SCRATCH = 1 << 84;
        /// The hardware sets up scratch, and the stack pointer counts one lane's bytes.
        const ARCHITECTED_SCRATCH = 1 << 85;
        /// Workgroup ids arrive in TTMP registers.
        const IDS_IN_TTMP = 1 << 86;
        const PRELOADED_ARGUMENTS = 1 << 87;
        /// `S_GETPC_B64` leaves its caller to extend the sign of the 48-bit address.
        const ZERO_EXTENDED_PC = 1 << 88;
        /// Message 3 frees the wave's VGPRs.
        const DEALLOCATION_MESSAGE = 1 << 89;
        /// Registers can have error correction.
        const SRAM_ECC = 1 << 90;
        /// An atomic addition of f32s in global memory keeps denormals.
        const ATOMIC_DENORMALS = 1 << 91;
        /// The registers in a scratch instruction's address may be negative.
        const SIGNED_SCRATCH_BASES = 1 << 92;
        /// The hazards of the first gfx10 processors.
        const GFX1010_ERRATA = 1 << 93;
        /// A VALU may read the result of a transcendental too early.
        const TRANSCENDENTAL_ERRATUM = 1 << 94;
    }
}

impl Features {
    /// The union, for constants.
    pub const fn of(all: &[Self]) -> Self {
        let (mut union, mut position) = (Self::empty(), 0);
        while position < all.len() {
            union = union.union(all[position]);
            position += 1;
        }
        union
    }
}
