; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A constant vector of 24-bit elements is stored with each element in a dword of its own
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: AMDGPUTargetLowering::performStoreCombine casts the vector to dwords. BuildVectorSDNode::recastRawBits folds the cast with 32 / 24 = 1 source element for each dword, so it widens the first elements and drops the rest.
; Witness: The first dword must be 0x02000001. The code stores the dwords 1, 2 and 3.
; Disputed: none
; Upstream: no report found

define void @store_samples(ptr addrspace(1) %out) {
  store <4 x i24> <i24 1, i24 2, i24 3, i24 4>, ptr addrspace(1) %out
  ret void
}
