; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A sum of two products of <4 x i8> ends in a division by zero in the DAG combiner
; Kind: crash
; Pass: amdgpu-isel
; Processors: gfx90a, gfx942, gfx1030, gfx1100, gfx1201, gfx906
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: APIntOps::ScaleBitMask divides by zero under SelectionDAG::computeKnownBits. Only processors with dot products crash, so the combine that forms V_DOT4 is the likely source; that was not traced.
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
