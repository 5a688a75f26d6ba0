; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -global-isel -O0 < %s
; Summary: The pieces of a split vector PHI are joined right after a loop, while no lane is active
; Kind: wrong value
; Pass: legalizer
; Processors: gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: LegalizerHelper::fewerElementsVectorPhi joins the pieces directly after the PHIs of the exit block, ahead of llvm.amdgcn.end.cf. At -O0 the packing stays ahead of the write of EXEC. At -O2 the mismatch is reported too, but later passes restore EXEC first.
; Witness: With %again false the result is %mask. The four V_LSHL_OR_B32 that pack it run with EXEC empty, and write nothing.
; Disputed: none
; Upstream: no report found

define <8 x i16> @toggle(<8 x i16> %mask, i1 %again) {
entry:
  br label %loop

loop:
  %state = phi <8 x i16> [ zeroinitializer, %entry ], [ %toggled, %loop ]
  %toggled = xor <8 x i16> %state, %mask
  br i1 %again, label %loop, label %exit

exit:
  ret <8 x i16> %toggled
}
