; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: frem is computed as x - trunc(x / y) * y, which is wrong once the quotient is rounded
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21
; Reached from IR: yes
; Ordinary: yes
; Cause: frem is exact, but AMDGPUTargetLowering::LowerFREM takes the quotient from a rounded division. LLVM 22 expands it to a loop in IR, and is right.
; Witness: 2^30 modulo 3.0 gives -32.0, and should give 1.0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/130988
define float @modulo_three(i32 %count) {
  %x = uitofp i32 %count to float
  %rest = frem float %x, 3.0
  ret float %rest
}
