; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: An element of a loaded vector is loaded alone, so a poison index becomes a poison address
; Kind: new poison
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: CombinerHelper::matchCombineExtractedVectorLoad puts the index in the address without freezing it.
; Witness: %mask = 0 must give 0, and the code loads through a poison address.
; Disputed: none
; Upstream: no report found

define i32 @first_set(ptr addrspace(1) %table, i32 %mask) {
  %entries = load <4 x i32>, ptr addrspace(1) %table
  %index = call i32 @llvm.cttz.i32(i32 %mask, i1 true)
  %entry = extractelement <4 x i32> %entries, i32 %index
  %empty = icmp eq i32 %mask, 0
  %result = select i1 %empty, i32 0, i32 %entry
  ret i32 %result
}

declare i32 @llvm.cttz.i32(i32, i1)
