; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: fneg of <2 x float> becomes a packed add, which flushes denormals
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx90a, gfx942, gfx950
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: The pattern for a divergent fneg of v2f32, in SIInstructions.td, makes V_PK_ADD_F32 of the negated source and -0. An add obeys the denormal mode, while fneg may only flip the sign bit. The report replaces this pattern for another reason, the sign of zero.
; Witness: An element of 0x00000001 must give 0x80000001, and the code gives 0x80000000.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/195585

define <2 x float> @negate_pair(<2 x float> %pair) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %negated = fneg <2 x float> %pair
  ret <2 x float> %negated
}
