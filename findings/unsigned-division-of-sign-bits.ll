; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O0 < %s
; Summary: An unsigned division of sign-extended values is done in floats, as if they were small
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPUTargetLowering::LowerDIVREM24 counts sign bits for an unsigned division too, where it needs leading zeros. Above -O0 the division is expanded earlier, in IR.
; Witness: %top = -1 and %bottom = 2 must give 0x7fffffff, and the code gives 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/196418

define i32 @unsigned_quotient(i16 %top, i16 %bottom) {
  %dividend = sext i16 %top to i32
  %divisor = sext i16 %bottom to i32
  %quotient = udiv i32 %dividend, %divisor
  ret i32 %quotient
}
