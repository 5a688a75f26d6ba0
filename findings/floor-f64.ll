; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx600 -global-isel < %s
; Summary: On gfx6, floor of a double subtracts x and not its fraction
; Kind: wrong value
; Pass: legalizer
; Processors: gfx600
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPULegalizerInfo::legalizeFFloor tests for a NaN with FCMP_ORD in place of FCMP_UNO. So its select keeps x where x is ordered, and the fraction where it is a NaN. fptoui to 64 bits inherits this.
; Witness: %x = 2.0 must give 2.0, and gives 0.0.
; Disputed: none
; Upstream: no report found

define double @round_down(double %x) {
  %whole = call double @llvm.floor.f64(double %x)
  ret double %whole
}

declare double @llvm.floor.f64(double)
