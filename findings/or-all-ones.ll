; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: -1 or x becomes x
; Kind: wrong value
; Pass: si-fold-operands
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SIFoldOperands' tryConstantFoldOp turns the or into a move, and removes the wrong operand when the constant is the first. Under -global-isel, an or of <2 x i64> with a constant is enough. MIR shows it in LLVM 15, 19 and 21 too.
; Witness: Zeros must give 0xffffffff in the first element, and give 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/189655

define <2 x i32> @set_bits(<2 x i32> %flags, i32 %high) {
  %mask = insertelement <2 x i32> <i32 -1, i32 -1>, i32 %high, i32 1
  %set = or <2 x i32> %mask, %flags
  ret <2 x i32> %set
}
