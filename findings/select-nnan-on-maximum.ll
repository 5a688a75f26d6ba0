; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A select becomes a maximum with the select's nnan, although the arm that it drops may be a NaN
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: SelectionDAGBuilder::visitSelect copies the select's flags to the maximum. On a select, nnan covers only the result. The maximum then does not quiet its input, and in IEEE mode gives a NaN for a signalling one.
; Witness: %x with the bits 0x7f800001 must give 1.0, and the code gives a NaN.
; Disputed: none
; Upstream: no report found

define float @at_least_one(float %x) {
  %is_large = fcmp ogt float %x, 1.0
  %bounded = select nnan i1 %is_large, float %x, float 1.0
  ret float %bounded
}
