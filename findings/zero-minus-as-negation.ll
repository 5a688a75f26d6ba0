; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: 0.0 - x is folded into its user as a negation, which gives -0 for +0
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPUDAGToDAGISel::SelectVOP3ModsImpl takes a subtraction from either zero for the neg modifier, and does not ask for nsz. Only -0.0 - x is a negation. AMDGPUInstructionSelector::selectVOP3ModsImpl has the same test.
; Witness: %x = 0.0 and %scale = 0.0 must give +0, and the code gives -0.
; Disputed: none
; Upstream: no report found

define float @scaled_opposite(float %x, float %scale) {
  %opposite = fsub float 0.0, %x
  %scaled = fmul float %opposite, %scale
  ret float %scaled
}
