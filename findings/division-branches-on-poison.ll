; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %s
; Summary: A 64-bit division gets a fast path, and the branch to it tests a dividend that may be poison
; Kind: new poison
; Pass: codegenprepare
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: FastDivInsertionTask::insertOperandRuntimeCheck, in BypassSlowDivision.cpp, makes the condition of a branch from the high bits of both operands without freezing them. A poison dividend only makes the quotient poison, but a branch on it is undefined behaviour.
; Witness: %shift = 64 makes the dividend poison, and the result must still be 0. After the pass, the function branches on poison.
; Disputed: none
; Upstream: no report found

define i64 @scaled_quotient(i64 %value, i64 %shift, i64 %divisor) {
  %dividend = shl i64 %value, %shift
  %quotient = udiv i64 %dividend, %divisor
  %in_range = icmp ult i64 %shift, 64
  %result = select i1 %in_range, i64 %quotient, i64 0
  ret i64 %result
}
