; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel < %s
; Summary: A variable index of 48-bit elements loads from the stack with an alignment that the element lacks
; Kind: wrong value
; Pass: legalizer
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: LegalizerHelper::lowerExtractInsertVectorElt stores the vector on the stack, and gives the load of an element the alignment of its size rounded up to a power of two. The elements are 6 bytes apart.
; Witness: With %index = 1 the load is at offset 6, and claims an alignment of 8. On gfx803 the store to that offset is split into halves, and the load stays one dword of scratch.
; Disputed: none
; Upstream: no report found

define i48 @pick(<3 x i48> %three, i32 %index) {
  %one = extractelement <3 x i48> %three, i32 %index
  ret i48 %one
}
