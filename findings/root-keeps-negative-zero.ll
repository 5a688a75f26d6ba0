; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: fabs of a square root with nnan and nsz is dropped, although the root of -0 is -0
; Kind: wrong value
; Pass: early-cse
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: computeKnownFPClass takes nsz on llvm.sqrt to mean that the result is never -0, while the flag only lets either zero come out. It is not particular to AMDGPU.
; Witness: %x = -0 must give +0, since the fabs has no flag. The code is a lone V_SQRT_F16, which gives -0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/issues/202453

define half @size_of_root(half %x) {
  %root = call nnan nsz half @llvm.sqrt.f16(half %x)
  %size = call half @llvm.fabs.f16(half %root)
  ret half %size
}

declare half @llvm.sqrt.f16(half)
declare half @llvm.fabs.f16(half)
