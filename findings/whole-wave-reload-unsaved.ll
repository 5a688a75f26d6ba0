; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -O0 < %s
; Summary: A whole-wave reload overwrites the caller's inactive lanes of a VGPR that nothing saved
; Kind: wrong value
; Pass: prologepilog
; Processors: gfx900, gfx1030, gfx1100
; LLVM: 19
; Reached from IR: yes
; Ordinary: yes
; Cause: SIFrameLowering::determineCalleeSaves saves the inactive lanes only of a VGPR that an SGPR is spilled to or restored from. The fast allocator reloads that value into another VGPR, for the KILL before the return.
; Witness: With EXEC = 0x4, buffer_load_dword writes v1 in all lanes, and the epilogue restores only v0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/93526

define i1 @two_branches(i32 inreg %count) {
entry:
  br i1 false, label %test, label %test

test:
  %is_empty = icmp sle i32 %count, 0
  br i1 %is_empty, label %detour, label %exit

exit:
  ret i1 false

detour:
  br label %exit
}
