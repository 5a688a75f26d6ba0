; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: Two shifts become one that keeps the exact or nsw of the second
; Kind: new poison
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: CombinerHelper::applyShiftImmedChain changes the operands of the second shift and leaves its flags, which promise nothing of the bits that the first shifts out.
; Witness: %x = 1 must give 0, and gives poison.
; Disputed: none
; Upstream: no report found

define i32 @shift_twice(i32 %x) {
  %rounded = ashr i32 %x, 4
  %quotient = ashr exact i32 %rounded, 4
  ret i32 %quotient
}
