; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A divergent sign extension from more than 32 bits makes the high dword from the low one
; Kind: wrong value
; Pass: regbankselect
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPURegisterBankInfo::applyMappingImpl splits G_SEXT_INREG in two. For more than 32 bits, it makes the high half from DstRegs[0] in place of SrcRegs[1]. A sext of i48 to i64 meets this too.
; Witness: %word = 2^32 must give 2^32, and gives 0.
; Disputed: none
; Upstream: no report found

define i64 @extend_40_bits(i64 %word) {
  %top = shl i64 %word, 24
  %extended = ashr i64 %top, 24
  ret i64 %extended
}
