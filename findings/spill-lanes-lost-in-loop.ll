; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -O0 < %s
; Summary: A register that holds spilled scalars is declared undefined inside a loop, and loses them each turn
; Kind: wrong value
; Pass: si-lower-sgpr-spills
; Processors: gfx1030, gfx1100, gfx1201
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SILowerSGPRSpills::updateLaneVGPRDomInstr puts the IMPLICIT_DEF of a register for spills where it dominates the spills, even if that is in a loop. Here the ballast fills the first such register, so the second begins in the loop. Wave64 needs 64 spilled dwords, and another input showed it on gfx90a.
; Witness: %out must get %start + 1. The code does not reload the second register at the top of the loop, and stores the low dword of the address %out.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/186348

define amdgpu_kernel void @last_but_one(ptr addrspace(1) %out, ptr addrspace(1) %copy, <9 x i32> %ballast, i32 %start) {
entry:
  %end = add i32 %start, 3
  br label %loop

loop:
  %step = phi i32 [ %start, %entry ], [ %next, %latch ]
  %previous = phi i32 [ poison, %entry ], [ %step, %latch ]
  %next = add i32 %step, 1
  br label %latch

latch:
  %done = icmp eq i32 %next, %end
  br i1 %done, label %exit, label %loop

exit:
  store i32 %previous, ptr addrspace(1) %out
  store <9 x i32> %ballast, ptr addrspace(1) %copy
  ret void
}
