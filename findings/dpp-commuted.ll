; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: The sources of a DPP instruction are commuted to match another, but only the first moves between lanes
; Kind: wrong value
; Pass: machine-cse
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The DPP forms inherit isCommutable from their VOP2 opcodes, and SIInstrInfo::findCommutedOpIndices and commuteInstructionImpl make no exception for them. So dpp(x) & y and dpp(y) & x are taken for one value.
; Witness: With %x = 1 in lane 0, %y = 1 in lane 1 and zeros elsewhere, lane 0 must give -1, and gives 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/218393

define i32 @both_ways(i32 %x, i32 %y) {
  %other_x = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %x, i32 177, i32 15, i32 15, i1 true)
  %other_y = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %y, i32 177, i32 15, i32 15, i1 true)
  %first = and i32 %other_x, %y
  %second = and i32 %other_y, %x
  %difference = sub i32 %first, %second
  ret i32 %difference
}

declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
