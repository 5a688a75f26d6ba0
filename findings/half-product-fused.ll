; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: A half product that is extended and added is fused without contract, and so is never rounded to half
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx900
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: DAGCombiner::visitFADDForFMACombine sets AllowFusionGlobally wherever FMAD is legal, since FMAD rounds its product. That also allows its fold through an fpext, which SITargetLowering::isFPExtFoldable accepts, but V_MAD_MIX_F32 rounds the product to float and not to half.
; Witness: %a = %b = 0x0001 and %sum = 0 give 2^-48, and should give 0.
; Disputed: none
; Upstream: no report found
define float @accumulate(half %a, half %b, float %sum) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %product = fmul half %a, %b
  %wide = fpext half %product to float
  %next = fadd float %wide, %sum
  ret float %next
}
