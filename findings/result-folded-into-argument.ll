; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: A constant that is copied to a physical register is folded into an earlier read of that register
; Kind: wrong value
; Pass: si-fold-operands
; Processors: gfx803, gfx900, gfx90a, gfx942
; LLVM: 22
; Reached from IR: yes
; Ordinary: no
; Cause: SIFoldOperands' foldOperand follows a REG_SEQUENCE of equal constants through copies to their uses. Where a copy writes a physical register, it takes every read of that register in the function for such a use.
; Witness: With %amount = 0 the result must be what the first assembly wrote, and the code returns 0.
; Disputed: none
; Upstream: no report found

define i64 @read_then_clear(i64 %amount) {
  %value = call i64 asm sideeffect "; writes $0", "={v[8:9]}"()
  call void asm sideeffect "; reads $0", "{v[8:9]}"(<2 x i32> zeroinitializer)
  %shifted = shl i64 %value, %amount
  ret i64 %shifted
}
