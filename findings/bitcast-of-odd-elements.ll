; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel < %s
; Summary: A bitcast between vectors whose elements do not divide each other scrambles the bits
; Kind: wrong value
; Pass: legalizer
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 22
; Reached from IR: yes
; Ordinary: no
; Cause: LegalizerHelper::lowerBitcast assumes that one count of elements divides the other, and here casts each element to a piece of another size. Stores and variable indices of such vectors go through this cast. LLVM 15, 19 and 21 crash instead.
; Witness: %pair = <0, 0x100000000> must give 0x10000 in the last dword, and the code gives 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/issues/199333

define <3 x i32> @as_dwords(<2 x i48> %pair) {
  %dwords = bitcast <2 x i48> %pair to <3 x i32>
  ret <3 x i32> %dwords
}
