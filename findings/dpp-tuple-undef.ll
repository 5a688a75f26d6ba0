; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: A DPP move is deleted although a whole tuple that holds it is still read
; Kind: wrong value
; Pass: gcn-dpp-combine
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: GCNDPPCombine::combineDPPMov follows a REG_SEQUENCE only to the uses of the move's own subregister. It finds none, marks the operand undef and deletes the move.
; Witness: Zeros must store 0 in the second dword, and the value stored is undefined.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/217902

define void @store_pair(i32 %x, ptr addrspace(1) %out) {
  %neighbour = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 177, i32 15, i32 15, i1 true)
  %reversed = call i32 @llvm.bitreverse.i32(i32 %neighbour)
  %low = insertelement <2 x i32> poison, i32 %reversed, i32 0
  %pair = insertelement <2 x i32> %low, i32 %neighbour, i32 1
  store <2 x i32> %pair, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
declare i32 @llvm.bitreverse.i32(i32)
