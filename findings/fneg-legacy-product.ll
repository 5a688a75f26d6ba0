; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A negation moves into a legacy product, whose zero is always +0, in SelectionDAG too
; Kind: wrong value
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: AMDGPUCombinerHelper::matchFoldableFneg moves the negation of llvm.amdgcn.fmul.legacy onto a factor without asking for nsz, as it does ask for llvm.amdgcn.fma.legacy. AMDGPUTargetLowering::performFNegCombine does the same to FMUL_LEGACY.
; Witness: Zeros must give -0.0, and give +0.0.
; Disputed: none
; Upstream: no report found

define float @negated_product(float %x, float %y) {
  %product = call float @llvm.amdgcn.fmul.legacy(float %x, float %y)
  %negated = fneg float %product
  ret float %negated
}

declare float @llvm.amdgcn.fmul.legacy(float, float)
