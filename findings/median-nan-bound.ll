; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A NaN passes for the upper bound of a clamp, and the median then is a minimum
; Kind: wrong value
; Pass: amdgpu-regbank-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: AMDGPURegBankCombiner's matchFPMinMaxToMed3 refuses only a lower bound that is greater than the upper one, which is false of a NaN.
; Witness: 0.0 between 2.0 and NaN must give 2.0, and gives 0.0.
; Disputed: none
; Upstream: no report found

define <3 x float> @clamp_only_last(<3 x float> %x) {
  %raised = call <3 x float> @llvm.maxnum.v3f32(<3 x float> %x, <3 x float> <float 2.0, float 2.0, float 2.0>)
  %clamped = call <3 x float> @llvm.minnum.v3f32(<3 x float> %raised,
      <3 x float> <float 0x7FF8000000000000, float 0x7FF8000000000000, float 4.0>)
  ret <3 x float> %clamped
}

declare <3 x float> @llvm.maxnum.v3f32(<3 x float>, <3 x float>)
declare <3 x float> @llvm.minnum.v3f32(<3 x float>, <3 x float>)
