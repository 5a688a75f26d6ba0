; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %s
; Summary: The S_AND ahead of a uniform branch is removed, although a later select reads its SCC
; Kind: wrong value
; Pass: si-pre-emit-peephole
; Processors: gfx803, gfx90a, gfx942
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SIPreEmitPeephole::optimizeVccBranch erases the and of EXEC with the result of a vector compare, and does not check that its SCC is dead.
; Witness: For %size = 0x100000000 and %limit = 0 the result is 0. With SCC set on entry, the code returns %size.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/215829

define i64 @smaller_or_zero(i64 inreg %size, i64 inreg %limit) {
  %fits = icmp ule i64 %size, %limit
  %smaller = select i1 %fits, i64 %size, i64 %limit
  br i1 %fits, label %none, label %cut

cut:
  ret i64 %smaller

none:
  ret i64 0
}
