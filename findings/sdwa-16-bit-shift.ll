; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: A 16-bit arithmetic shift is folded as if it extended to 32 bits
; Kind: wrong value
; Pass: si-peephole-sdwa
; Processors: gfx803, gfx900, gfx90a, gfx942
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: V_ASHRREV_I16 by 8 zeroes the high half, but SIPeepholeSDWA::matchSDWAOperand makes it BYTE_1 with sext, whose sign fills that half. An ashr of <2 x i16> by 8 meets this on gfx803.
; Witness: %sample = 0x8000 and %key = 0 must give 0x0000ff80, and give 0xffffff80.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/198491

define i32 @mix_top_byte(i16 %sample, i32 %key) {
  %top = ashr i16 %sample, 8
  %wide = zext i16 %top to i32
  %mixed = xor i32 %wide, %key
  ret i32 %mixed
}
