//! What one processor has and another lacks.

bitflags::bitflags! {
    /// A feature is always something that a processor has, so a new row has nothing that it does not list.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u128 {
        // Sets of opcodes.

        /// The opcodes and short forms that gfx8 dropped.
        const GFX6_OPCODES = 1 << 0;
        /// The opcodes that gfx7 added. The next four are alike.
        const GFX7_OPCODES = 1 << 1;
        const GFX8_OPCODES = 1 << 2;
        const GFX9_OPCODES = 1 << 3;
        const GFX90A_OPCODES = 1 << 4;
        const GFX940_OPCODES = 1 << 5;
        const GFX10_OPCODES = 1 << 6;
        /// `V_LOG_LEGACY_F32` and `V_EXP_LEGACY_F32`.
        const LEGACY_EXP_AND_LOG = 1 << 7;
        const MAD_MIX = 1 << 8;
        const FMA_MIX = 1 << 9;
        /// Dot products, `V_FMAC_F32` and `V_XNOR_B32`.
        const DOT_PRODUCTS = 1 << 10;
        const AGPRS = 1 << 11;
        const PACKED_F32 = 1 << 12;
        /// D16 buffer formats put each half in a register of its own.
        const UNPACKED_D16 = 1 << 13;
        const PACKED_D16 = 1 << 14;

        // Forms and operands.

        const DPP = 1 << 32;
        /// DPP on 64-bit operands, and `row_newbcast`.
        const WIDE_DPP = 1 << 33;
        const SDWA = 1 << 34;
        /// SDWA on operations that accumulate.
        const SDWA_MAC = 1 << 35;
        /// SDWA may read scalar registers, and a compare may name its result.
        const SDWA_SCALARS = 1 << 36;
        /// A tuple of VGPRs starts at an even one.
        const ALIGNED_VGPRS = 1 << 37;
        /// FLAT instructions have an immediate offset.
        const FLAT_OFFSETS = 1 << 38;
        /// The immediate offset of a scalar load counts dwords.
        const DWORD_SCALAR_OFFSETS = 1 << 39;

        // Behaviour.

        /// The clamp modifier saturates an integer result.
        const INTEGER_CLAMP = 1 << 64;
        /// Minimum and maximum flush denormals when the mode does.
        const FLUSHING_EXTREMES = 1 << 65;
        /// Sine and cosine work beyond 256 turns.
        const FULL_RANGE_SINE = 1 << 66;
        /// `V_FREXP_*` give odd results for an infinity or a NaN.
        const FREXP_BUG = 1 << 67;
        /// Some 16-bit operations keep the high half of their result's register.
        const KEPT_HIGH_HALVES = 1 << 68;
        /// `DS_SWIZZLE_B32` has rotating and FFT patterns.
        const SWIZZLE_MODES = 1 << 69;
        /// M0 is the limit of LDS addresses.
        const LDS_LIMIT_IN_M0 = 1 << 70;
        /// There is a mode in which scratch needs no alignment.
        const UNALIGNED_SCRATCH = 1 << 71;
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
