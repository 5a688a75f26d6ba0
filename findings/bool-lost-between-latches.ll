; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %s
; Summary: When two latches share a header, a boolean is lost in the lanes that leave the inner loop early
; Kind: wrong value
; Pass: si-i1-copies
; Processors: gfx803, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: Vreg1LoweringHelper::collectIncomingValuesFromPhi, in SILowerI1Copies.cpp, looks through the COPY that defines an input of a PHI, even if a divergent loop ends between the two. The mask is then merged only in %latch, from the comparison of the inner loop's last turn. The COPY, which lowerCopiesToI1 would have merged on each turn, is left dead. Both latches count as one loop, so no PHI marks the inner exit.
; Witness: With %start = 1 in one lane and 5 in another, the first must give 1, and gives 0.
; Disputed: none
; Upstream: no report found

define i32 @last_was_odd(i32 %start) {
entry:
  br label %header

header:
  %count = phi i32 [ %start, %entry ], [ %next, %header ], [ %skipped, %latch ]
  %odd = trunc i32 %count to i1
  %step = select i1 %odd, i32 3, i32 5
  %next = sub i32 %count, %step
  %inner = icmp sgt i32 %next, 0
  br i1 %inner, label %header, label %latch

latch:
  %skipped = sub i32 %next, 1
  %outer = icmp sgt i32 %skipped, 0
  br i1 %outer, label %header, label %exit

exit:
  %result = zext i1 %odd to i32
  ret i32 %result
}
