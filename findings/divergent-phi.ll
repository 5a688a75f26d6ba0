; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A PHI of uniform values at a divergent join is put in a scalar register
; Kind: wrong value
; Pass: regbankselect
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPURegisterBankInfo::getInstrMapping takes the bank of a PHI from those of its inputs, whatever the control flow. Real kernels meet this under -global-isel. The report names this limit, and starts the passes that replace this one.
; Witness: With %x = 1 in lane 0 and 0 in the others, lane 0 must give 0, and gives 5.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/112862

define i32 @five_if_zero(i32 %x, ptr addrspace(1) %flag) {
entry:
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %then, label %join
then:
  store i32 1, ptr addrspace(1) %flag
  br label %join
join:
  %result = phi i32 [ 0, %entry ], [ 5, %then ]
  ret i32 %result
}
