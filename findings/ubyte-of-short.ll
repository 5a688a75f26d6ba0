; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -O0 < %s
; Summary: A 16-bit shift is folded into CVT_F32_UBYTE as if it had 32 bits
; Kind: wrong value
; Pass: amdgpu-postlegalizer-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: AMDGPUPostLegalizerCombiner's matchCvtF32UByteN looks through a zero extension to the shift, and checks the byte's offset against 32 bits and not the shift's 16. At -O2 an earlier combine removes these shifts.
; Witness: %sample = 0, in a register that holds 0x00010000, must give 0.0, and gives 1.0.
; Disputed: none
; Upstream: no report found

define float @beyond_the_top(i16 %sample) {
  %top = lshr i16 %sample, 8
  %wide = zext i16 %top to i32
  %beyond = lshr i32 %wide, 8
  %level = uitofp i32 %beyond to float
  ret float %level
}
