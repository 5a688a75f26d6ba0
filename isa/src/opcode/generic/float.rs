//! Generic float opcodes, and the intrinsics that are like them.

use super::row::{GenericRow, GenericTraits as T, cast, float, int};
use crate::dialect::Dialect;
use crate::opcode::rows::operations;

operations! {
    GenericFloat: GenericRow {
        // Arithmetic.
        G_FADD => float(2).with(T::PASSES_NANS),
        G_FSUB => float(2).with(T::PASSES_NANS),
        G_FMUL => float(2).with(T::PASSES_NANS),
        G_FDIV => float(2).with(T::PASSES_NANS),
        G_FMA => float(3).with(T::PASSES_NANS),
        G_FMAD => float(3).with(T::PASSES_NANS),
        G_STRICT_FADD => float(2),
        G_STRICT_FSUB => float(2),
        G_STRICT_FMUL => float(2),
        G_FREM => float(2).with(T::PASSES_NANS),
        G_STRICT_FMA => float(3),
        G_FLDEXP => float(2).mixed().float_operands(1).with(T::PASSES_NANS).since(Dialect::LLVM_19),
        G_STRICT_FLDEXP => float(2).mixed().float_operands(1).since(Dialect::LLVM_19),
        G_FSQRT => float(1).with(T::PASSES_NANS),
        G_FCANONICALIZE => float(1),
        amdgcn_fmad_ftz => float(3).mixed(),
        amdgcn_fma_legacy => float(3).mixed(),
        amdgcn_fdiv_fast => float(2).mixed(),

        // Signs and parts.
        G_FNEG => float(1).with(T::MOVES_BITS),
        G_FABS => float(1).with(T::MOVES_BITS),
        G_FCOPYSIGN => float(2).with(T::MOVES_BITS),
        G_FFREXP => int(1).two_results(),
        G_IS_FPCLASS => int(2).mixed(),

        // Rounding.
        G_FFLOOR => float(1).with(T::PASSES_NANS),
        G_FCEIL => float(1).with(T::PASSES_NANS),
        G_INTRINSIC_TRUNC => float(1).with(T::PASSES_NANS),
        G_INTRINSIC_ROUND => float(1).with(T::PASSES_NANS),
        G_FRINT => float(1).with(T::PASSES_NANS),
        G_FNEARBYINT => float(1).with(T::PASSES_NANS),
        G_INTRINSIC_ROUNDEVEN => float(1).with(T::PASSES_NANS),

        // Extremes.
        G_FMINNUM => float(2),
        G_FMAXNUM => float(2),
        G_FMINNUM_IEEE => float(2),
        G_FMAXNUM_IEEE => float(2),
        G_FMINIMUM => float(2).with(T::PASSES_NANS),
        G_FMAXIMUM => float(2).with(T::PASSES_NANS),
        G_FMINIMUMNUM => float(2).with(T::PASSES_NANS).since(Dialect::LLVM_22),
        G_FMAXIMUMNUM => float(2).with(T::PASSES_NANS).since(Dialect::LLVM_22),
        G_AMDGPU_FMIN_LEGACY => float(2).mixed(),
        G_AMDGPU_FMAX_LEGACY => float(2).mixed(),
        G_AMDGPU_FMIN3 => float(3).mixed(),
        G_AMDGPU_FMAX3 => float(3).mixed(),
        amdgcn_fmed3 => float(3).mixed(),
        G_AMDGPU_FMED3 => float(3).mixed().since(Dialect::LLVM_19),
        G_AMDGPU_CLAMP => float(1).mixed(),

        // Approximate functions.
        amdgcn_sin => float(1).mixed(),
        amdgcn_cos => float(1).mixed(),
        G_FSIN => float(1).with(T::TRANSCENDENTAL),
        G_FCOS => float(1).with(T::TRANSCENDENTAL),
        G_FEXP2 => float(1).with(T::TRANSCENDENTAL),
        G_FEXP => float(1).with(T::TRANSCENDENTAL),
        G_FLOG2 => float(1).with(T::TRANSCENDENTAL),
        G_FLOG => float(1).with(T::TRANSCENDENTAL),
        G_FLOG10 => float(1).with(T::TRANSCENDENTAL),
        G_FEXP10 => float(1).with(T::TRANSCENDENTAL).since(Dialect::LLVM_19),
        G_FPOW => float(2).with(T::TRANSCENDENTAL).with(T::PASSES_NANS),
        G_FPOWI => float(2).mixed().float_operands(1).with(T::TRANSCENDENTAL).with(T::PASSES_NANS),

        // Conversions.
        G_FPEXT => cast().with(T::FLOAT).with(T::PASSES_NANS),
        G_FPTRUNC => cast().with(T::FLOAT).with(T::PASSES_NANS),
        G_SITOFP => cast(),
        G_UITOFP => cast(),
        G_FPTOSI => cast(),
        G_FPTOUI => cast(),
        G_FPTOSI_SAT => cast(),
        G_FPTOUI_SAT => cast(),
        G_LROUND => cast(),
        G_LLROUND => cast(),
        G_INTRINSIC_LRINT => cast(),
        G_INTRINSIC_LLRINT => cast(),
    }
}
