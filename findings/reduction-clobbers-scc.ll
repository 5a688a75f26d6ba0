; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A reduction across the wave becomes a loop that overwrites SCC, which a later select still needs
; Kind: wrong value
; Pass: finalize-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: WAVE_REDUCE_UMAX_PSEUDO_U32 does not list SCC among what it writes, so it is scheduled between a scalar compare and its select. lowerWaveReduce then expands it to a loop that ends on a compare of its own.
; Witness: With %mode = 1, %choice must get 5. It gets 7, and the code does not even load %mode.
; Disputed: none
; Upstream: no report found

define amdgpu_kernel void @largest_and_choice(ptr addrspace(1) %out, ptr addrspace(1) %choice, i32 %mode) {
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %is_set = icmp ne i32 %mode, 0
  %largest = call i32 @llvm.amdgcn.wave.reduce.umax.i32(i32 %item, i32 1)
  %chosen = select i1 %is_set, i32 5, i32 7
  store i32 %largest, ptr addrspace(1) %out
  store i32 %chosen, ptr addrspace(1) %choice
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.wave.reduce.umax.i32(i32, i32)
