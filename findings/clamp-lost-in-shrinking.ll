; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %s
; Summary: A saturating add or subtract of a constant wraps, since shrinking it for a literal drops its clamp bit
; Kind: wrong value
; Pass: si-fold-operands
; Processors: gfx803
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SIFoldOperands' updateOperand shrinks an add or subtract with a carry to its 32-bit form so that it can take a literal, and that form has no clamp bit. llvm.usub.sat and llvm.uadd.sat use these opcodes on gfx8. MIR shows it on gfx900 too.
; Witness: %count = 0 must give 0, and gives 0xfffffc18.
; Disputed: none
; Upstream: no report found

define i32 @excess(i32 %count) {
  %excess = call i32 @llvm.usub.sat.i32(i32 %count, i32 1000)
  ret i32 %excess
}

declare i32 @llvm.usub.sat.i32(i32, i32)
