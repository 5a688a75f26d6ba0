; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A 64-bit signed division of 32-bit values is done in 32 bits, where -2^31 / -1 overflows
; Kind: wrong value
; Pass: amdgpu-codegenprepare
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPUCodeGenPrepareImpl::shrinkDivRem64 divides in 32 bits when both operands fit in 32 signed bits, and sign-extends the result. The quotient can need 33.
; Witness: -2147483648 / -1 is 2147483648 in i64, and the code gives -2147483648.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/204469

define i64 @divide_words(i32 %a, i32 %b) {
  %dividend = sext i32 %a to i64
  %divisor = sext i32 %b to i64
  %quotient = sdiv i64 %dividend, %divisor
  ret i64 %quotient
}
