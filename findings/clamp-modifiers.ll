; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: A clamping max(x, -x) or max(x, abs(x)) is folded as a plain clamp of x
; Kind: wrong value
; Pass: si-fold-operands
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: SIFoldOperands' isClamp refuses a maximum only if both sources have modifiers, and not if one has. A packed maximum of unlike halves passes too.
; Witness: %x = -2.0 must give 1.0, and gives 0.0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/224517

define float @saturated_magnitude(float %x) {
  %whole = call float @llvm.trunc.f32(float %x)
  %negated = fneg float %whole
  %magnitude = call float @llvm.maxnum.f32(float %whole, float %negated)
  %raised = call float @llvm.maxnum.f32(float %magnitude, float 0.0)
  %clamped = call float @llvm.minnum.f32(float %raised, float 1.0)
  ret float %clamped
}

declare float @llvm.trunc.f32(float)
declare float @llvm.maxnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
