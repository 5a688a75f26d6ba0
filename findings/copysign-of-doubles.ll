; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: copysign of <2 x half> with wider signs takes bit 15 of each for its sign
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The truncation of the signs is folded into the copysign. SITargetLowering::lowerFCOPYSIGN then narrows them by keeping the low 16 bits of the dword whose top bit is the sign.
; Witness: %sizes = (0, 0) and %signs = (+0, -0) give (+0, +0), and should give (+0, -0).
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/203492
define <2 x half> @take_signs(<2 x half> %sizes, <2 x double> %signs) {
  %narrow = fptrunc <2 x double> %signs to <2 x half>
  %signed = call <2 x half> @llvm.copysign.v2f16(<2 x half> %sizes, <2 x half> %narrow)
  ret <2 x half> %signed
}

declare <2 x half> @llvm.copysign.v2f16(<2 x half>, <2 x half>)
