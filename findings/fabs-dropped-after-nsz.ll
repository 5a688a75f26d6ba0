; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -O3 < %s
; Summary: fabs of a product with nsz is dropped, although that product may be -0
; Kind: new poison
; Pass: gvn
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The simplification of llvm.fabs asks computeKnownFPClass for the sign, which ignores that nsz lets a zero factor have either sign. It is not particular to AMDGPU.
; Witness: %x = 0 must give +0. After the pass the sign of that zero is left open, which is less than poison. The assembly still gives +0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/207623

define float @half_size(float %x) {
  %size = call float @llvm.fabs.f32(float %x)
  %half = fmul nnan nsz float %size, 0.5
  %positive = call float @llvm.fabs.f32(float %half)
  ret float %positive
}

declare float @llvm.fabs.f32(float)
