; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A cheap value is hoisted out of a block with two predecessors, and one path into the block loses it
; Kind: wrong value
; Pass: structurizecfg
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 22
; Reached from IR: yes
; Ordinary: yes
; Cause: StructurizeCFG::hoistZeroCostElseBlockPhiValues treats the block as a plain else. simplifyHoistedPhis then merges the value in the Flow block ahead of it, so a path that reaches the block through the other arm keeps that arm's value. LLVM's pull request 183792 describes a like fault for PHIs of three or more values.
; Witness: With all flags false and %pair = <0, 1> the result is 1. After the pass it is 0.
; Disputed: none
; Upstream: no report found

define i32 @pick(i1 %early, i1 %again, i1 %late, <2 x i32> %pair) {
entry:
  br i1 %early, label %second, label %loop

loop:
  br i1 %again, label %loop, label %test

test:
  br i1 %late, label %exit, label %second

second:
  %element = extractelement <2 x i32> %pair, i32 1
  br label %exit

exit:
  %result = phi i32 [ %element, %second ], [ 0, %test ]
  ret i32 %result
}
