; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 -global-isel < %s
; Summary: A select that passes a NaN on becomes G_FMINIMUM, which orders the zeros that the comparison finds equal
; Kind: wrong value
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: CombinerHelper::matchFPSelectToMinMax asks for an operand that is not zero, except when it makes G_FMINIMUM or G_FMAXIMUM. Those put -0 below +0, while the select picks a fixed arm for equal operands. A vector select meets the same combine in amdgpu-postlegalizer-combiner, once it has been split.
; Witness: %x = -0 must give +0, and the code gives -0.
; Disputed: none
; Upstream: no report found

define float @at_most_zero(float %x) {
  %not_negative = fcmp oge float %x, 0.0
  %bounded = select i1 %not_negative, float 0.0, float %x
  ret float %bounded
}
