; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A truncation of a shuffle becomes a truncation of the shuffle's source
; Kind: wrong value
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: CombinerHelper::matchUseVectorTruncate joins the truncations of single elements without checking their order.
; Witness: The elements 0 and 1 must give 1 and 0, and give 0 and 1.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/185834

define <2 x i32> @swap_and_narrow(ptr addrspace(1) %cell) {
  %pair = load <2 x i64>, ptr addrspace(1) %cell
  %swapped = shufflevector <2 x i64> %pair, <2 x i64> poison, <2 x i32> <i32 1, i32 0>
  %narrow = trunc <2 x i64> %swapped to <2 x i32>
  ret <2 x i32> %narrow
}
