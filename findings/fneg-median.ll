; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A negation moves into a median, which is a minimum when an operand is a NaN, in SelectionDAG too
; Kind: wrong value
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: AMDGPUCombinerHelper::matchFoldableFneg moves the negation of llvm.amdgcn.fmed3 onto its operands without asking for nnan. AMDGPUTargetLowering::performFNegCombine does the same to FMED3.
; Witness: 0.0, 0x00000001 and a NaN must give 0x80000000, and give 0x80000001.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/203827

define float @negated_median(float %x, float %y, float %z) {
  %median = call float @llvm.amdgcn.fmed3.f32(float %x, float %y, float %z)
  %negated = fneg float %median
  ret float %negated
}

declare float @llvm.amdgcn.fmed3.f32(float, float, float)
