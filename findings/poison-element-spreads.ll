; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A poison element of a vector of bytes overwrites its neighbour when the two are packed
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: AMDGPUTargetLowering::performStoreCombine casts the vector to i32 without freezing it, and the type legalizer joins the bytes with or. The mask of each is dropped, since computeKnownBits takes CTLZ_ZERO_UNDEF to be small. For a zero input, which makes only that element poison, V_FFBH_U32 gives -1.
; Witness: %bytes = <0, 0, 0, 1> must store 7 in the last byte, and the code stores 0xff.
; Disputed: none
; Upstream: no report found

define void @leading_zeros(<4 x i8> %bytes, ptr addrspace(1) %out) {
  %counts = call <4 x i8> @llvm.ctlz.v4i8(<4 x i8> %bytes, i1 true)
  store <4 x i8> %counts, ptr addrspace(1) %out
  ret void
}

declare <4 x i8> @llvm.ctlz.v4i8(<4 x i8>, i1)
