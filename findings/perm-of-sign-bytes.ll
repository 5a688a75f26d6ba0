; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: An or of an arithmetic shift becomes V_PERM_B32, with zeros where the sign bits belong
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: calculateByteProvider takes the bytes that an arithmetic right shift fills for zeros, as for a logical shift. The or then looks like a permutation of bytes.
; Witness: %word = 0x80000000 gives 0xffffff80, and the code gives 0x00000080.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/198708

define i32 @signed_top_or_rest(i32 %word) {
  %top = ashr i32 %word, 24
  %rest = shl i32 %word, 8
  %both = or i32 %top, %rest
  ret i32 %both
}
