; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A sum of byte products becomes V_DOT4, which takes a third factor for an addend
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SITargetLowering::performAddCombine walks down a chain of adds to collect products, and does not check that the next node is an add. Here it is a multiply, so (x * y) * y counts as x * y + y.
; Witness: %x = 0 and %y = 1 must give 0, and the code gives 1.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/198412

define i8 @square_plus_product(i8 %x, i8 %y) {
  %square = mul i8 %x, %x
  %product = mul i8 %x, %y
  %triple = mul i8 %product, %y
  %sum = add i8 %square, %triple
  ret i8 %sum
}
