; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O0 < %s
; Summary: A whole-wave spill goes to an AGPR in all lanes, and the caller's inactive lanes of it are not saved
; Kind: wrong value
; Pass: prologepilog
; Processors: gfx90a, gfx942, gfx908, gfx950
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SIFrameLowering::processFunctionBeforeFrameFinalized moves every VGPR spill to a free AGPR with allocateVGPRSpillToAGPR, whole-wave ones too. The prologue saves the inactive lanes of the VGPR, and not those of the AGPR.
; Witness: With EXEC = 0x4, v_accvgpr_write_b32 overwrites a0 in all 64 lanes, and nothing restores the 63 inactive ones.
; Disputed: none
; Upstream: no report found

define i1 @flag_across_blocks(i1 %flag) {
  br label %exit

exit:
  ret i1 %flag
}
