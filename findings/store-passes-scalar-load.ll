; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A store does not wait for a scalar load through another pointer that may alias it
; Kind: synchronisation
; Pass: si-insert-waitcnts
; Processors: gfx900, gfx90a, gfx942
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: Scalar and vector memory are not ordered with each other. SIInsertWaitcnts::generateWaitcntInstBefore makes a store wait only if the IR value of its address is itself in SLoadAddresses, and asks nothing about aliases.
; Witness: With mailbox = slot, global_store_dword follows s_load_dword with no wait, so the load may see the 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/issues/203610
define amdgpu_kernel void @take_and_clear(ptr addrspace(1) %mailbox, ptr addrspace(1) %slot, ptr addrspace(1) %taken) {
  %letter = load i32, ptr addrspace(1) %mailbox
  store i32 0, ptr addrspace(1) %slot
  store i32 %letter, ptr addrspace(1) %taken
  ret void
}
