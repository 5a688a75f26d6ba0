; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel < %s
; Summary: The 128-bit product of two zero-extended 64-bit values leaves an add with no register
; Kind: crash
; Pass: regbankselect
; Processors: gfx90a, gfx942
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPULegalizerInfo::buildMultiply skips partial products that are known to be zero. When it skips all of one dword, the G_UADDE for that dword gets no register, which the next pass reads.
; Witness: A segmentation fault.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/215356

define i128 @full_product(i64 %a, i64 %b) {
  %wide_a = zext i64 %a to i128
  %wide_b = zext i64 %b to i128
  %product = mul i128 %wide_a, %wide_b
  ret i128 %product
}
