; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: llvm.amdgcn.writelane in a callee overwrites a lane that the caller left inactive
; Kind: wrong value
; Pass: prologepilog
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: V_WRITELANE_B32 ignores EXEC, but SIFrameLowering::determineCalleeSaves saves inactive lanes only of the registers reserved for spills and whole-wave code, and not for this intrinsic. LLVM in effect assumes that the lane is active.
; Witness: With only lane 2 active, lane 5 of v0 becomes 1, and should keep the caller's value.
; Disputed: none
; Upstream: no report found
define i32 @mark_lane_five(i32 %others) {
  %marked = call i32 @llvm.amdgcn.writelane(i32 1, i32 5, i32 %others)
  ret i32 %marked
}

declare i32 @llvm.amdgcn.writelane(i32, i32, i32)
