; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: A conversion of a float to i1 tests for 1.0 alone, although all up to 2.0 truncates to 1
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: FPToI1Pat in SIInstructions.td selects fptoui to i1 as a comparison for equality with 1.0, and fptosi with -1.0, from half, float or double. The conversion rounds toward zero first, so every value from 1.0 up to 2.0 fits. NVPTX had a like fault, which LLVM's pull request 200718 fixed there alone.
; Witness: %level = 0x3f800002, a little over 1.0, must give 1, and gives 0.
; Disputed: none
; Upstream: no report found

define zeroext i1 @truncate_to_bit(float %level) {
  %bit = fptoui float %level to i1
  ret i1 %bit
}
