; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -O1 < %s
; Summary: The combiner does not end on a one-bit srem by -1
; Kind: hang
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx900, gfx90a, gfx1100
; LLVM: 22
; Reached from IR: yes
; Ordinary: no
; Cause: CombinerHelper::buildSDivOrSRemUsingMul calls SignedDivisionByConstantInfo::get for any width. That needs at least 3 bits, as its assertion says, and otherwise never leaves its loop. It shows at -O0 and -O1, and not at -O2.
; Witness: llc prints nothing, and does not end.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/184066

define i1 @remainder(i1 %bit) {
  %rest = srem i1 %bit, true
  ret i1 %rest
}
