; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A bitcast of a constant vector of 24-bit elements to dwords is folded to its first elements
; Kind: wrong value
; Pass: early-cse
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The IR constant folder's FoldBitCast takes a whole number of source elements for each element of the result, which here is one. It is not particular to AMDGPU.
; Witness: The first dword must be 0x06000005, and is 5.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/179640

define <3 x i32> @packed_samples() {
  %dwords = bitcast <4 x i24> <i24 5, i24 6, i24 7, i24 8> to <3 x i32>
  ret <3 x i32> %dwords
}
