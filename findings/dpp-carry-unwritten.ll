; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s
; Summary: DPP with a row mask is folded into an add whose carry is used
; Kind: wrong value
; Pass: gcn-dpp-combine
; Processors: gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: isIdentityValue in GCNDPPCombine.cpp accepts an old value of 0 for V_ADD_CO_U32, and createDPPInst passes a live sdst on. A lane that the mask turns off gets the right sum. Its carry must be 0, but the combined instruction does not compute one for that lane. If the hardware clears those bits, the code is right.
; Witness: With all inputs 0, lanes 16 to 31 select on an undefined carry, and should give 0.
; Disputed: the carry of an active lane that DPP does not write
; Upstream: no report found
define i32 @carries(i32 %theirs, i32 %mine) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %theirs, i32 177, i32 1, i32 15, i1 false)
  %both = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %moved, i32 %mine)
  %sum = extractvalue { i32, i1 } %both, 0
  %carry = extractvalue { i32, i1 } %both, 1
  %result = select i1 %carry, i32 7, i32 %sum
  ret i32 %result
}
