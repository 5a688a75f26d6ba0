; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A select on a strict comparison with nnan becomes a maximum, and gives the other zero
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: matchSelectPattern in ValueTracking.cpp asks for nsz or an operand that is not zero only if the predicate includes equality, or two constant zeros differ. So SelectionDAGBuilder::visitSelect makes FMAXNUM of this select. The select gives %b for equal operands, while the hardware's maximum puts +0 above -0. LLVM's pull request 210077 fixes the test.
; Witness: %a = +0 and %b = -0 give +0, and should give -0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/issues/93414
define float @greater(float %a, float %b) {
  %above = fcmp nnan ogt float %a, %b
  %chosen = select i1 %above, float %a, float %b
  ret float %chosen
}
