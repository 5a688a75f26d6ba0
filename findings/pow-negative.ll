; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: llvm.pow (in SelectionDAG too) and llvm.powi go through a logarithm, which a negative base does not have
; Kind: wrong value
; Pass: legalizer
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPULegalizerInfo::legalizeFPow makes exp2(y * log2(x)) of G_FPOW, and LegalizerHelper::lowerFPOWI turns G_FPOWI into G_FPOW. The pattern for fpow in SIInstructions.td does the same for SelectionDAG.
; Witness: 0x80080000, a negative number, squared must give 0.0, and gives NaN.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/222248

define float @power(float %base, float %exponent) {
  %power = call float @llvm.pow.f32(float %base, float %exponent)
  ret float %power
}

declare float @llvm.pow.f32(float, float)
