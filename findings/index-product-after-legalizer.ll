; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel < %s
; Summary: A variable index into a loaded vector ends in S_MUL_U64, on processors that do not have it
; Kind: crash
; Pass: branch-relaxation
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: After the legalizer, CombinerHelper::matchCombineExtractedVectorLoad loads the element alone. It checks that the load is legal, and not the 64-bit multiply that scales the index. That is selected to an opcode of gfx12, and branch relaxation then crashes.
; Witness: llc ends with SIGSEGV.
; Disputed: none
; Upstream: no report found

define amdgpu_kernel void @pick(<4 x i32> %four, i32 %index, ptr addrspace(1) %out) {
  %one = extractelement <4 x i32> %four, i32 %index
  store i32 %one, ptr addrspace(1) %out
  ret void
}
