; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: An unsigned bit field at offset 0 of a sign-extended value keeps the sign bits
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: For BFE_U32 at offset 0, AMDGPUTargetLowering::PerformDAGCombine drops the extraction when ComputeNumSignBits covers the bits above the field. That does not make them zero.
; Witness: %word = 0x80000000 gives 0xffffff80, and should give 0x80.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/216310
define i32 @low_byte(i32 %word) {
  %signed = ashr i32 %word, 24
  %byte = call i32 @llvm.amdgcn.ubfe.i32(i32 %signed, i32 0, i32 8)
  ret i32 %byte
}

declare i32 @llvm.amdgcn.ubfe.i32(i32, i32, i32)
