; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: The type legalizer gives up on the extension of a computed vector of three 24-bit elements
; Kind: crash
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The vector must be both widened to four elements and promoted to 32 bits. The type legalizer meets a node for whose operand it has no rule of promotion.
; Witness: Do not know how to promote this operator's operand!
; Disputed: none
; Upstream: no report found

define <3 x i32> @doubled(<3 x i24> %samples) {
  %sums = add <3 x i24> %samples, %samples
  %wide = zext <3 x i24> %sums to <3 x i32>
  ret <3 x i32> %wide
}
