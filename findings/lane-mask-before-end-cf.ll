; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel -O0 < %s
; Summary: A uniform boolean becomes a lane mask right after a loop, while no lane is active
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: DivergenceLoweringHelper::buildRegCopyToLaneMask puts its copy at SkipPHIsAndLabels after the value's PHI, and that does not skip llvm.amdgcn.end.cf while it is a generic intrinsic. selectCOPY makes the copy a V_CMP, which gives 0 with EXEC empty.
; Witness: With %mode = 1 and both flags false the result is 1, and the code returns 0.
; Disputed: none
; Upstream: no report found

define i32 @flag_after_loop(i1 %skip, i1 %again, i32 inreg %mode) {
entry:
  %wanted = trunc i32 %mode to i1
  br i1 %skip, label %exit, label %loop

loop:
  %set = freeze i1 %wanted
  br i1 %again, label %loop, label %exit

exit:
  %flag = phi i1 [ false, %entry ], [ %set, %loop ]
  %result = zext i1 %flag to i32
  ret i32 %result
}
