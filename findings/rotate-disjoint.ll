; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: The halves of a rotation are joined by a disjoint or, but are equal when the amount is 0
; Kind: new poison
; Pass: legalizer
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 22
; Reached from IR: yes
; Ordinary: yes
; Cause: LegalizerHelper::lowerRotate marks its or as disjoint, although both shifts are by 0 then. LLVM's pull request 172317 added the flag.
; Witness: %word = 2^32 and %amount = 0 must give 2^32, and give poison.
; Disputed: none
; Upstream: no report found

define i64 @rotate(i64 %word, i64 %amount) {
  %rotated = call i64 @llvm.fshl.i64(i64 %word, i64 %word, i64 %amount)
  ret i64 %rotated
}

declare i64 @llvm.fshl.i64(i64, i64, i64)
