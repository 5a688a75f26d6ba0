; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 -global-isel < %s
; Summary: A select of floats becomes a minimum, which flushes the denormal that the select would pass on
; Kind: wrong value
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: CombinerHelper::matchFPSelectToMinMax considers NaNs and the signs of zeros, and not the denormal mode. A select only copies bits, while V_MINIMUM_F32 obeys the mode. SelectionDAG keeps the select.
; Witness: %x with the bits 0x00000001 must come back as it is, and the code returns 0.
; Disputed: none
; Upstream: no report found

define float @at_most_half(float %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %is_small = fcmp ule float %x, 0.5
  %bounded = select i1 %is_small, float %x, float 0.5
  ret float %bounded
}
