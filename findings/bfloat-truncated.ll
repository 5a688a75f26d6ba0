; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx700 < %s
; Summary: On gfx6 and gfx7, a float is narrowed to bfloat by dropping bits, and not rounded
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx600, gfx700
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: Where bf16 is not legal, the type legalizer narrows with FP_TO_BF16, which SelectionDAGLegalize::ExpandNode expands to a shift right by 16. Arithmetic on bfloat inherits this. Later processors round to nearest even.
; Witness: %x = 0x00008001 gives 0x0000, and should give 0x0001.
; Disputed: none
; Upstream: no report found
define void @narrow(ptr addrspace(1) %out, float %x) {
  %rounded = fptrunc float %x to bfloat
  store bfloat %rounded, ptr addrspace(1) %out
  ret void
}
