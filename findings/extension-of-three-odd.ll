; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: The type legalizer gives up on the extension of a computed vector of three 24-bit elements
; Kind: crash
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: DAGTypeLegalizer::WidenVecOp_EXTEND widens the source to v4i24, which happens to have the 96 bits of the result, and so makes a ZERO_EXTEND_VECTOR_INREG. v4i24 must then be promoted, and PromoteIntegerOperand has no case for that node. Elements of 20, 23 or 25 bits compile. The report has the same gap for ANY_EXTEND_VECTOR_INREG, on other targets.
; Witness: Do not know how to promote this operator's operand!
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/issues/161013

define <3 x i32> @doubled(<3 x i24> %samples) {
  %sums = add <3 x i24> %samples, %samples
  %wide = zext <3 x i24> %sums to <3 x i32>
  ret <3 x i32> %wide
}
