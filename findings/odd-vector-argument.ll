; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -amdgpu-ir-lower-kernel-arguments=0 < %s
; Summary: A kernel argument of type <2 x i12> is read as two 16-bit elements
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx90a
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: A vector's elements are packed in memory, and the default lowering of arguments in IR reads them so. With that turned off, AMDGPUTargetLowering::analyzeFormalArgumentsCompute takes the register's type, v2i16, for the type in memory of any extended type that fits one register.
; Witness: %samples = 0x04000000, of which the 24 bits of the vector are zero, stores 1024, and should store 0.
; Disputed: none
; Upstream: no report found
define amdgpu_kernel void @second_sample(ptr addrspace(1) %out, <2 x i12> %samples) {
  %second = extractelement <2 x i12> %samples, i32 1
  %wide = zext i12 %second to i32
  store i32 %wide, ptr addrspace(1) %out
  ret void
}
