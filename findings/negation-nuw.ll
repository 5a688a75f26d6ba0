; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: x * -1 becomes 0 - x and keeps nuw
; Kind: new poison
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The rule mul_by_neg_one in Combine.td builds a G_SUB, and the match table's propagateFlags gives it the flags of the G_MUL, although they mean something else there. On vectors, from LLVM 19, (0 - x) + y likewise becomes y - x and keeps nuw.
; Witness: %bit = 1 must give -1, and gives poison.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/issues/203972

define i32 @mask_of_bit(i32 %bit) {
  %mask = mul nuw i32 %bit, -1
  ret i32 %mask
}
