; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A narrow operation is widened over operands with any high bits, and keeps nsw, nuw or disjoint
; Kind: new poison
; Pass: legalizer
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: LegalizerHelper::widenScalar extends the operands of an add, subtract, multiply, shift or or with G_ANYEXT, and leaves its flags. From LLVM 19 a narrow funnel shift or rotation makes such a disjoint or. regbankselect widens scalar 16-bit operations in the same way, which real kernels meet under -global-isel. LLVM's pull request 218558 drops the flags.
; Witness: %x = %y = 0, in registers that hold 0x2000 and 0x6000, must give 0, and give poison.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/issues/192675

define i8 @sum(i8 %x, i8 %y) {
  %sum = add nsw i8 %x, %y
  ret i8 %sum
}
