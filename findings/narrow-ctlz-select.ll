; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A narrow ctlz that gives -1 for zero counts the leading zeros of 32 bits
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPUTargetLowering::performCtlz_CttzCombine replaces the select and the count with the native instruction. getFFBX_U32 zero-extends a narrow source to 32 bits, and does not take the added zeros off the count.
; Witness: %bits = 1 gives 31, and should give 15.
; Disputed: none
; Upstream: no report found
define i16 @leading_zeros_or_none(i16 %bits) {
  %zeros = call i16 @llvm.ctlz.i16(i16 %bits, i1 false)
  %empty = icmp eq i16 %bits, 0
  %answer = select i1 %empty, i16 -1, i16 %zeros
  ret i16 %answer
}

declare i16 @llvm.ctlz.i16(i16, i1)
