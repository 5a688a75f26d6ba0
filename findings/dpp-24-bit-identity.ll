; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: 1 is taken for the identity of a 24-bit multiply, so lanes that DPP does not write keep their top byte
; Kind: wrong value
; Pass: gcn-dpp-combine
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: isIdentityValue in GCNDPPCombine.cpp accepts an old value of 1 for V_MUL_I32_I24 and V_MUL_U32_U24, so the lanes that have no source are given the other factor whole. The multiply would have cut it to 24 bits and extended that.
; Witness: %sample = 0x00800000 must give 0xff800000 in lane 14, and gives 0x00800000.
; Disputed: none
; Upstream: no report found

define i32 @scale_by_neighbour(i32 %gain, i32 %sample) {
  %neighbour = call i32 @llvm.amdgcn.update.dpp.i32(i32 1, i32 %gain, i32 258, i32 15, i32 15, i1 false)
  %scaled = call i32 @llvm.amdgcn.mul.i24(i32 %neighbour, i32 %sample)
  ret i32 %scaled
}

declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
declare i32 @llvm.amdgcn.mul.i24(i32, i32)
