; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: frem ends in an FMA, whose exact zero is positive
; Kind: wrong value
; Pass: legalizer
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPULegalizerInfo::legalizeFrem makes x - trunc(x / y) * y, and does not copy the sign of x to the result. LLVM 22 expands frem in IR, but its legalizer still does this to a G_FREM in MIR.
; Witness: %x = -2.0 must give -0.0, and gives +0.0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/70448

define float @remainder(float %x) {
  %rest = frem float %x, 2.0
  ret float %rest
}
