; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel < %s
; Summary: A minimum and then a maximum become a clamp, which gives a NaN the lower bound and not the upper
; Kind: wrong value
; Pass: amdgpu-regbank-combiner
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The combiner's matchFPMinMaxToClamp asks whether the result can be a NaN, and not whether the input can. Other bounds become a median in the same way. SelectionDAG keeps both operations.
; Witness: A quiet NaN in %x must give 1.0, since the minimum drops it. The code gives 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/220604

define float @saturate(float %x) {
  %below = call float @llvm.minnum.f32(float %x, float 1.0)
  %within = call nnan float @llvm.maxnum.f32(float %below, float 0.0)
  ret float %within
}

declare float @llvm.minnum.f32(float, float)
declare float @llvm.maxnum.f32(float, float)
