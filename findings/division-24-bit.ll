; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: An unsigned division of 24-bit values goes through a float reciprocal, and can be one too large
; Kind: wrong value
; Pass: amdgpu-codegenprepare
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: expandDivRem24 truncates the product of the dividend and the reciprocal, and corrects that estimate only upward. Near 2^24 the rounded product can already be above the quotient.
; Witness: 0xfffffe / 0xffffff is 0, and the code gives 1.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/201186

define i32 @quotient(i32 %a, i32 %b) {
  %dividend = and i32 %a, 16777215
  %divisor = and i32 %b, 16777215
  %quotient = udiv i32 %dividend, %divisor
  ret i32 %quotient
}
