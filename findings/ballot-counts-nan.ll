; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A ballot of an ordered not-equal uses the unordered comparison, and so counts the lanes with a NaN
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: lowerBALLOTIntrinsic in SIISelLowering.cpp merges the comparison and the ballot into AMDGPUISD::SETCC. For that node, FCMP_Pattern in VOPCInstructions.td selects V_CMP_NEQ for both "one" and "une", although the ordered opcode is V_CMP_LG. GlobalISel compiles this input correctly.
; Witness: A NaN in %b of every lane must give 0, and the code sets the bit of every lane.
; Disputed: none
; Upstream: no report found

define i64 @lanes_that_differ(float %a, float %b) {
  %differs = fcmp one float %a, %b
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 %differs)
  ret i64 %lanes
}

declare i64 @llvm.amdgcn.ballot.i64(i1)
