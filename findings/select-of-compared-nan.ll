; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 < %s
; Summary: A select of a constant is replaced by the value compared with it, although that may be a NaN
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SITargetLowering::performSelectCombine saves a literal by selecting x in place of K where "x one K" is false. That is also false for a NaN.
; Witness: A NaN in %x must give 10.0, and the code returns the NaN.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/213029

define float @other_or_ten(float %x, float %other) {
  %differs = fcmp one float %x, 10.0
  %result = select i1 %differs, float %other, float 10.0
  ret float %result
}
