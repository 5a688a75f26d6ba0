; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A float product that is narrowed to half becomes an FMA that adds +0, so -0 turns into +0
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: MadFmaMixFP16Pats in VOP3PInstructions.td gives a lone product the addend +0. The identity of an add is -0. Both selectors use these patterns.
; Witness: %x = +0 and %scale = -0 give +0, and should give -0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/214544
define half @scaled(float %x, float %scale) {
  %product = fmul float %x, %scale
  %narrow = fptrunc float %product to half
  ret half %narrow
}
