; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=fiji < %s
; Summary: On gfx8, a median of halves becomes minimums and maximums, which treat a NaN otherwise
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: V_MED3_F32 gives the least of the other two operands when one is a NaN. SITargetLowering::performFPRoundCombine expands it to half minimums and maximums, which can give the greater. GlobalISel's applyExpandPromotedF16FMed3 does the same.
; Witness: %x = NaN and %y = 0 give 4.0, and should give 0.
; Disputed: none
; Upstream: no report found
define half @middle(half %x, half %y) {
  %x.wide = fpext half %x to float
  %y.wide = fpext half %y to float
  %median = call float @llvm.amdgcn.fmed3.f32(float 4.0, float %x.wide, float %y.wide)
  %narrow = fptrunc float %median to half
  ret half %narrow
}

declare float @llvm.amdgcn.fmed3.f32(float, float, float)
