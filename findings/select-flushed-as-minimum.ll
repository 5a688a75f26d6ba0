; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A select of floats becomes a minimum, which flushes the denormal that the select would pass on
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SelectionDAGBuilder::visitSelect matches a minimum or maximum whatever the denormal mode. A select only copies bits, while a minimum obeys the mode. GlobalISel's CombinerHelper::matchFPSelectToMinMax does the same on gfx1201, for a select that passes a NaN on.
; Witness: %x with the bits 0x00000001 must come back as it is, and the code returns 0.
; Disputed: none
; Upstream: no report found

define float @at_most_half(float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %is_large = fcmp ugt float %x, 0.5
  %bounded = select i1 %is_large, float 0.5, float %x
  ret float %bounded
}
