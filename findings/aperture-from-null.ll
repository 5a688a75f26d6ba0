; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=fiji < %s
; Summary: On gfx7 and gfx8, a callee loads the base of an aperture from a small absolute address
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx700, gfx803
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: From code object version 5, SITargetLowering::getSegmentAperture gets the base from loadImplicitKernelArgument, which goes through the kernarg pointer and not the pointer to the hidden arguments. A callee has no kernarg pointer, so lowerKernArgParameterPtr returns the bare offset as the address.
; Witness: For any %tile, the high dword of the result is loaded from address 0xc4, and should be the base of the LDS aperture.
; Disputed: none
; Upstream: no report found
define ptr @to_generic(ptr addrspace(3) %tile) {
  %generic = addrspacecast ptr addrspace(3) %tile to ptr
  ret ptr %generic
}
