; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s
; Summary: A release does not wait for its write-back of L2
; Kind: synchronisation
; Pass: si-insert-waitcnts
; Processors: gfx90a, gfx942
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: The memory legalizer puts a soft wait for vmcnt(0) after BUFFER_WBL2. That opcode is a MUBUF_Invalidate, which SIInsertWaitcnts::updateEventWaitcntAfter does not count, so the wait is dropped when no other vector access is pending.
; Witness: On any input, only s_waitcnt lgkmcnt(0) stands between buffer_wbl2 and the store. It should wait for vmcnt(0) too.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/178316
define amdgpu_kernel void @publish(ptr addrspace(1) %ready) {
  store atomic i32 1, ptr addrspace(1) %ready release, align 4
  ret void
}
