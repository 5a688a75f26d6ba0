; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A saturating conversion from float to more than 64 bits asks for a library call
; Kind: crash
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: runImpl in ExpandIRInsts.cpp expands a wide fptosi or fptoui, and not their saturating intrinsics. The type legalizer then needs a library call, which the target does not have.
; Witness: unsupported library call operation.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/179710

define i128 @to_wide(float %value) {
  %wide = call i128 @llvm.fptosi.sat.i128.f32(float %value)
  ret i128 %wide
}

declare i128 @llvm.fptosi.sat.i128.f32(float)
