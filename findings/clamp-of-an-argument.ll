; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: llc crashes on a minimum and maximum that clamp an argument which may be a signalling NaN
; Kind: crash
; Pass: amdgpu-regbank-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The pair becomes G_AMDGPU_FMED3, whose sources are operands 1 to 3. In AMDGPURegBankCombiner's matchFPMed3ToClamp, isOp3Zero reads the last source as operand 4.
; Witness: A segmentation fault in getDefIgnoringCopies.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/177426

define float @saturate(float %x) {
  %raised = call nnan float @llvm.maxnum.f32(float %x, float 0.0)
  %clamped = call float @llvm.minnum.f32(float %raised, float 1.0)
  ret float %clamped
}

declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
