; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel < %s
; Summary: The mask of the lanes that left a loop is put in a vector register when two latches share a header
; Kind: crash
; Pass: postrapseudos
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPURegisterBankInfo::getInstrMapping gives a PHI the vector bank if some input has no bank yet. Here the PHI of the mask that llvm.amdgcn.if.break accumulates has such inputs: itself, or a constant of the latch. The intrinsic needs the mask in a scalar register, and gets a plain copy.
; Witness: illegal VGPR to SGPR copy.
; Disputed: none
; Upstream: no report found

define void @two_latches(i1 %inner, i1 %outer) {
  br label %header

header:
  br i1 %inner, label %header, label %latch

latch:
  br i1 %outer, label %header, label %exit

exit:
  ret void
}
