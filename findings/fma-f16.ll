; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx701 -global-isel < %s
; Summary: On gfx6 and gfx7, a half FMA is done in f32 and rounded twice
; Kind: wrong value
; Pass: legalizer
; Processors: gfx600, gfx701
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: Without 16-bit instructions, AMDGPULegalizerInfo's rule FPOpActions widens G_FMA to s32, as it does G_FADD and G_FMUL. For an FMA that is too narrow to make the second rounding harmless. LLVM's pull request 171904 fixed the like fault in SelectionDAG's legalizer.
; Witness: 0xc230 * 0xc2c0 + 0x0001 must give 0x4939, and gives 0x4938.
; Disputed: none
; Upstream: no report found

define half @fused(half %x, half %y, half %z) {
  %sum = call half @llvm.fma.f16(half %x, half %y, half %z)
  ret half %sum
}

declare half @llvm.fma.f16(half, half, half)
