; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A 24-bit multiply and a 64-bit add become V_MAD_U64_U32, which multiplies all 32 bits
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: IMAD32_Mul24_Pats in VOP3Instructions.td passes the factors on unmasked, although the 24-bit multiply ignores their top bytes. Both selectors use it.
; Witness: %row = 1, %pitch = 0x08000000 and %base = 0 give 0x08000000, and should give 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/198729
define i64 @row_address(i32 %row, i32 %pitch, i64 %base) {
  %offset = call i64 @llvm.amdgcn.mul.u24.i64(i32 %row, i32 %pitch)
  %address = add i64 %offset, %base
  ret i64 %address
}
