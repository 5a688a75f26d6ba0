; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 -global-isel < %s
; Summary: An extending load from LDS is selected without setting M0, which bounds it before gfx9
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx600, gfx701, gfx803
; LLVM: 15, 19
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPUInstructionSelector::select sends G_LOAD to selectG_LOAD_STORE_ATOMICRMW, which writes M0 for an access to LDS, and has no such case for G_ZEXTLOAD and G_SEXTLOAD.
; Witness: With M0 = 0 on entry, the load is out of range and gives 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/111720

define i32 @load_short(ptr addrspace(3) %cell) {
  %short = load i16, ptr addrspace(3) %cell
  %wide = zext i16 %short to i32
  ret i32 %wide
}
