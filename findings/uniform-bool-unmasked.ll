; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1030 -global-isel -new-reg-bank-select < %s
; Summary: A uniform truncation to i1 becomes a lane mask by testing all 32 bits
; Kind: wrong value
; Pass: amdgpu-regbanklegalize
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: Under -new-reg-bank-select, RegBankLegalizeHelper::applyMappingSrc feeds G_AMDGPU_COPY_VCC_SCC a G_ANYEXT of the boolean, which folds to the untruncated value. That instruction compares all 32 bits with 0.
; Witness: %flags = 0x400 and %count = 0 give 1.0, and should give 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/212532
define amdgpu_ps float @either(i32 inreg %flags, i32 %count) {
  %low = trunc i32 %flags to i1
  %any = icmp ne i32 %count, 0
  %one = xor i1 %low, %any
  %result = select i1 %one, float 1.0, float 0.0
  ret float %result
}
