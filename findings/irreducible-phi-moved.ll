; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s
; Summary: In a cycle with two entries, a PHI loses the value of an edge that was not redirected
; Kind: wrong value
; Pass: fix-irreducible
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: reconnectPhis in ControlFlowUtils.cpp moves the incoming value of every block that has some edge into the new guard, without asking whether its edge to this PHI is that one.
; Witness: With all flags false, the path is first, middle, second and the result is 2. After the pass it is 1.
; Disputed: none
; Upstream: no report found

define i32 @two_entries(i1 %skip, i1 %again, i1 %back) {
entry:
  br i1 %skip, label %second, label %first

first:
  br label %middle

middle:
  br i1 %again, label %first, label %second

second:
  %from = phi i32 [ 1, %entry ], [ 2, %middle ]
  br i1 %back, label %middle, label %exit

exit:
  ret i32 %from
}
