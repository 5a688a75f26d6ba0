; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A saturating shift is distributed over and, or or xor
; Kind: wrong value
; Pass: amdgpu-prelegalizer-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: CombinerHelper::matchShiftOfShiftedLogic accepts saturating shifts, although each operand then saturates on its own.
; Witness: %x = 1 and %mask = 0x20000000 must give 0, and give 0x40.
; Disputed: none
; Upstream: no report found

define i32 @shift_mask_shift(i32 %x, i32 %mask) {
  %inner = call i32 @llvm.ushl.sat.i32(i32 %x, i32 3)
  %masked = and i32 %inner, %mask
  %outer = call i32 @llvm.ushl.sat.i32(i32 %masked, i32 3)
  ret i32 %outer
}

declare i32 @llvm.ushl.sat.i32(i32, i32)
