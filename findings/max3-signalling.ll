; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: Two maximumnum calls become one V_MAX3, whose inputs are not quieted
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: In IEEE mode the hardware's maximum gives a NaN for a signalling input, so the lowering of FMAXIMUMNUM quiets its inputs first. SITargetLowering::performMinMaxCombine runs before that, and supportsMin3Max3 lets it make FMAX3 of two FMAXIMUMNUM in any mode, with no quieting.
; Witness: %x = 0 and %y = 0x7f800002 give a NaN, and should give 1.0.
; Disputed: none
; Upstream: no report found
define float @at_least_one(float %x, float %y) {
  %floor = call float @llvm.maximumnum.f32(float %x, float 1.0)
  %greatest = call float @llvm.maximumnum.f32(float %floor, float %y)
  ret float %greatest
}

declare float @llvm.maximumnum.f32(float, float)
