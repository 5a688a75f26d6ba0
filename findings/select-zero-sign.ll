; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A select becomes a maximum on the strength of its comparison's nsz, and gives the other zero
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: SelectionDAGBuilder::visitSelect matches a minimum or maximum with the flags of the fcmp. nsz there says nothing about the select's result, and the hardware's maximum puts +0 above -0.
; Witness: %a = +0 and %b = -0 give +0, and should give -0.
; Disputed: none
; Upstream: no report found
define float @greater(float %a, float %b) {
  %above = fcmp nnan nsz ogt float %a, %b
  %chosen = select i1 %above, float %a, float %b
  ret float %chosen
}
