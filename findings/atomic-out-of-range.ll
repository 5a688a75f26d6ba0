; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx90a < %s
; Summary: A buffer atomic out of range returns a lane's prefix sum in place of 0
; Kind: wrong value
; Pass: amdgpu-atomic-optimizer
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: AMDGPUAtomicOptimizerImpl::optimizeAtomic lets one lane do the atomic, and adds each lane's share to its result as if memory had been updated. Out of range, the hardware updates nothing and returns 0 to every lane. Graphics APIs may leave that value undefined.
; Witness: With a descriptor of zeros, lane 1 gets 1, and should get 0.
; Disputed: none
; Upstream: no report found
define amdgpu_cs float @take_ticket(<4 x i32> inreg %counter) {
  %ticket = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %counter, i32 64, i32 0, i32 0)
  %bits = bitcast i32 %ticket to float
  ret float %bits
}

declare i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32, <4 x i32>, i32, i32, i32)
