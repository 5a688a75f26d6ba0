; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A 32-bit field of a 64-bit value becomes V_BFE with a width of 32, which extracts nothing
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: A shift and a mask become a 64-bit G_UBFX. For a constant width of up to 32 inclusive, AMDGPURegisterBankInfo::applyMappingBFE narrows that to 32 bits, and selectG_SBFX_UBFX makes it V_BFE. The instruction reads five bits of the width, so 32 is 0. The report fixes the same test in RegBankLegalizeHelper::lowerV_BFE, of -new-reg-bank-select.
; Witness: %word = 2^32 must give 2^24, and gives 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/215457

define i64 @middle_dword(i64 %word) {
  %shifted = lshr i64 %word, 8
  %field = and i64 %shifted, 4294967295
  ret i64 %field
}
