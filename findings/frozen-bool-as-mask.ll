; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 -global-isel < %s
; Summary: In wave32, a frozen uniform boolean becomes a lane mask, and its user reads bit 0 of that
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: The scalar G_FREEZE of one bit is selected as a copy to a lane mask, with a V_CMP. The extension that uses it still takes it for a scalar boolean, so the result is whether lane 0 is active.
; Witness: With EXEC = 0x4 and equal arguments the result is true. The code returns 4, whose low bit is false.
; Disputed: none
; Upstream: no report found

define i1 @at_least(i32 inreg %size, i32 inreg %limit) {
  %enough = icmp uge i32 %size, %limit
  %frozen = freeze i1 %enough
  ret i1 %frozen
}
