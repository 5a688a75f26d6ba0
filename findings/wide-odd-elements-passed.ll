; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A vector argument or result whose elements have 33 to 63 bits keeps only 32 bits of each
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: SITargetLowering::getVectorTypeBreakdownForCallingConv breaks the vector into two i32 for each element. getCopyFromPartsVector takes the resulting v4i32 for a widened vector, and extends its first two elements. getCopyToPartsVector has no case for it either.
; Witness: An element of 0x100000000 shifted right by 32 is 1. The code returns 0 whatever the argument is.
; Disputed: none
; Upstream: no report found

define i32 @upper_bits(<2 x i48> %pair) {
  %first = extractelement <2 x i48> %pair, i32 0
  %upper = lshr i48 %first, 32
  %result = trunc i48 %upper to i32
  ret i32 %result
}
