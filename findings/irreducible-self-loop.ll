; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O0 < %s
; Summary: In a cycle with two entries, a PHI of a block that loops to itself stops being updated
; Kind: wrong value
; Pass: fix-irreducible
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: reconnectPhis in ControlFlowUtils.cpp moves the PHI to the new guard. For the edge from the block to itself, it takes the moved PHI in place of the PHI's incoming value.
; Witness: With all flags false the function returns after two rounds. After the pass, %count stays 0 and the loop never ends.
; Disputed: none
; Upstream: no report found

define void @count_up(i1 %skip, i1 %back) {
entry:
  br i1 %skip, label %tail, label %loop

loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ], [ 0, %tail ]
  %next = add i32 %count, 1
  %first = icmp eq i32 %count, 0
  br i1 %first, label %loop, label %tail

tail:
  br i1 %back, label %loop, label %exit

exit:
  ret void
}
