; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: The least value of a narrow type, extended and divided by -1, stays negative
; Kind: wrong value
; Pass: amdgpu-codegenprepare
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: expandDivRem24 sign-extends the quotient from the operands' width. The quotient of the least value and -1 needs one bit more.
; Witness: -128 / -1 is 128 in i32, and the code gives -128.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/203436

define i32 @divide_bytes(i8 %a, i8 %b) {
  %dividend = sext i8 %a to i32
  %divisor = sext i8 %b to i32
  %quotient = sdiv i32 %dividend, %divisor
  ret i32 %quotient
}
