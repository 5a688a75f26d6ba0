; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A sum of two products of <4 x i8> ends in a division by zero in the DAG combiner
; Kind: crash
; Pass: amdgpu-isel
; Processors: gfx90a, gfx942, gfx1030, gfx1100, gfx1201, gfx906
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SITargetLowering::performAddCombine forms V_DOT4 from a vector add, which it only asserts not to have: calculateByteProvider accepts a load of <4 x i8> as one byte. The addend becomes an ill-formed truncation of v4i8 to i32, on which computeKnownBits divides by zero in APIntOps::ScaleBitMask.
; Witness: llc ends with SIGFPE.
; Disputed: none
; Upstream: no report found

define amdgpu_kernel void @polynomial(<4 x i8> %x, ptr addrspace(1) %out) {
  %square = mul <4 x i8> %x, %x
  %partial = add <4 x i8> %square, %x
  %sum = add <4 x i8> %square, %partial
  store <4 x i8> %sum, ptr addrspace(1) %out
  ret void
}
