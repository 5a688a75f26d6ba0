; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 -global-isel < %s
; Summary: In wave32, a frozen uniform boolean becomes a lane mask, and its user reads bit 0 of that
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: In wave32, AMDGPUInstructionSelector::isVCC takes any s1 in a 32-bit scalar class for a lane mask, unless G_TRUNC defines it. The extension is selected first and gives the result of G_FREEZE such a class, so selectCOPY makes a V_CMP for the freeze. The extension then reads whether lane 0 is active.
; Witness: With EXEC = 0x4 and equal arguments the result is true. The code returns 4, whose low bit is false.
; Disputed: none
; Upstream: no report found

define i1 @at_least(i32 inreg %size, i32 inreg %limit) {
  %enough = icmp uge i32 %size, %limit
  %frozen = freeze i1 %enough
  ret i1 %frozen
}
