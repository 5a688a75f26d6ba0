; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx700 < %s
; Summary: On gfx6 and gfx7, a chain of half operations is rounded only at its end
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx600, gfx700
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: Where half is not legal, AMDGPUTargetLowering::softPromoteHalfType is false. The type legalizer then keeps intermediate results in float, and rounds only where the bits are stored or cast.
; Witness: 0xb403 + 0x3a08 + 0x0001 gives 0x3807, and should give 0x3806.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/177419
define void @add_three(ptr addrspace(1) %out, i16 %a.bits, i16 %b.bits, i16 %c.bits) {
  %a = bitcast i16 %a.bits to half
  %b = bitcast i16 %b.bits to half
  %c = bitcast i16 %c.bits to half
  %partial = fadd half %a, %b
  %sum = fadd half %partial, %c
  store half %sum, ptr addrspace(1) %out
  ret void
}
