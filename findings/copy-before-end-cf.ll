; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -O0 < %s
; Summary: At -O0, a PHI after a divergent loop becomes a copy ahead of SI_END_CF, where no lane is active
; Kind: wrong value
; Pass: phi-node-elimination
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: PHIElimination puts its copies after the block's prologue, which should reach to SI_END_CF. DivergenceLoweringHelper::replaceDstReg has put the COPY of a lane mask ahead of that, and SIInstrInfo::isBasicBlockPrologue ends the prologue at such a COPY. So a vector PHI is copied before EXEC is restored. Real kernels meet this under -O0 -global-isel. MIR shows it in LLVM 15 too.
; Witness: %limit = 6 and %mark = 6 must give 6, and the result is undefined.
; Disputed: none
; Upstream: no report found

define i32 @last_if_marked(i32 %limit, i32 %mark) {
entry:
  br label %loop

loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  %marked = icmp eq i32 %next, %mark
  %done = icmp uge i32 %next, %limit
  br i1 %done, label %exit, label %loop

exit:
  %result = select i1 %marked, i32 %next, i32 7
  ret i32 %result
}
