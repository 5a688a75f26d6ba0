; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: llvm.maximum and llvm.minimum lose their test for NaN when the first operand cannot be one
; Kind: wrong value
; Pass: legalizer
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100
; LLVM: 22
; Reached from IR: yes
; Ordinary: no
; Cause: LegalizerHelper::lowerFMinimumMaximum adds the test if the first operand may be a NaN or the second is known not to be one. A negation is missing from the latter.
; Witness: %y = NaN and %x = 0.0 must give NaN, and give 0.0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/190704

define float @larger(float %x, float %y) {
  %doubled = fadd nnan float %x, %x
  %larger = call float @llvm.maximum.f32(float %doubled, float %y)
  ret float %larger
}

declare float @llvm.maximum.f32(float, float)
