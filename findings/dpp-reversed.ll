; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: DPP is folded into a reversed opcode, on which the hardware permutes the other source
; Kind: wrong value
; Pass: gcn-dpp-combine
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: To fold a move into the second source of a subtraction, GCNDPPCombine::combineDPPMov commutes it to V_SUBREV. The hardware applies DPP to src1 of a reversed integer opcode, and the pass assumes src0.
; Witness: With %y = 1 in lane 1 and zeros elsewhere, lane 0 must give 0, and gives 1.
; Disputed: the operand that DPP permutes on a reversed integer opcode
; Upstream: https://github.com/llvm/llvm-project/pull/216835

define i32 @minus_neighbour(i32 %x, i32 %y) {
  %neighbour = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 177, i32 15, i32 15, i1 true)
  %difference = sub i32 %y, %neighbour
  ret i32 %difference
}

declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
