; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: nnan or ninf is copied onto steps of an expansion that make NaNs or infinities
; Kind: new poison
; Pass: legalizer
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPULegalizerInfo puts an operation's fast-math flags on the steps of its expansion. So legalizeFDIV32 has nnan on steps that make NaNs. ninf is on the root in legalizeRsqClampIntrinsic, on the product in legalizeFExp, and on the comparison with infinity in legalizeFlogCommon. regbankselect likewise copies ninf onto the halves of a 64-bit select. The review of LLVM's pull request 220681 notes a like fault in the expansion of pow.
; Witness: 0x60000000 / 0x00000001 must give infinity, and gives poison. So does log10 with ninf of 0x00000001, which is 0xc23369f4.
; Disputed: what V_DIV_SCALE, V_DIV_FMAS and V_DIV_FIXUP compute, for the division
; Upstream: no report found

define float @quotient(float %x, float %y) {
  %quotient = fdiv nnan float %x, %y
  ret float %quotient
}
