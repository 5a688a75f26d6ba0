; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: A sign-extended field is folded into a float source, which has no sign extension
; Kind: wrong value
; Pass: si-peephole-sdwa
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: An arithmetic shift becomes a selection with the sext modifier, and SDWASrcOperand::convertToSDWA sets that on a float source too, which cannot encode it. It is lost, or in older versions read as a negation. LLVM's pull request 140760 stopped this for V_CNDMASK_B32 alone.
; Witness: %word = 0x80000000 and %y = 0.0 must give NaN, and give 0.0.
; Disputed: none
; Upstream: no report found

define float @add_high_half(i32 %word, float %y) {
  %high = ashr i32 %word, 16
  %x = bitcast i32 %high to float
  %sum = fadd float %x, %y
  ret float %sum
}
