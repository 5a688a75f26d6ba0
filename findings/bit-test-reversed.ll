; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: Two opposite tests of one bit become a single S_BITCMP0, so the first select gets the wrong one
; Kind: wrong value
; Pass: peephole-opt
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SIInstrInfo::optimizeCompareInstr drops the first compare, since the S_AND sets SCC alike. For the opposite compare it then turns the S_AND into S_BITCMP0. It checks that the result has no other use, and not that the SCC has none.
; Witness: %index = 0 and %value = 16 must store <16, 0>, and the code stores <16, 16>.
; Disputed: none
; Upstream: no report found

define amdgpu_kernel void @one_of_two(ptr addrspace(1) %out, i32 %index, i64 %value) {
  %bit = and i32 %index, 1
  %pair = insertelement <2 x i64> zeroinitializer, i64 %value, i32 %bit
  store <2 x i64> %pair, ptr addrspace(1) %out
  ret void
}
