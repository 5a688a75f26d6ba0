; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A nonnull pointer to LDS or scratch is taken not to be -1, although the attribute only rules out 0
; Kind: wrong value
; Pass: amdgpu-codegenprepare
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: A cast to a generic pointer maps -1, the null of these address spaces, to 0. isPtrKnownNeverNull in AMDGPUCodeGenPrepare.cpp accepts a nonnull argument or load, so visitAddrSpaceCastInst drops that test. The review of LLVM's pull request 82311 notes the difference and accepts it.
; Witness: %tile = 0xffffffff gives the last address of the LDS aperture, and should give 0.
; Disputed: none
; Upstream: no report found
define ptr @to_generic(ptr addrspace(3) nonnull %tile) {
  %generic = addrspacecast ptr addrspace(3) %tile to ptr
  ret ptr %generic
}
