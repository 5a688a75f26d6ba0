; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -global-isel < %s
; Summary: A scalar sign extension from more than 32 bits drops the high dword of its source
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPUInstructionSelector::selectG_SZA_EXT gives S_BFE_I64 the low dword of the source and an undefined one, even for a G_SEXT_INREG whose field reaches into that. Here the add of the high dwords is then deleted.
; Witness: Zeros must give 0, and the high dword is undefined.
; Disputed: none
; Upstream: no report found

define amdgpu_ps <2 x i32> @sum_of_40_bits(i64 inreg %x, i64 inreg %y) {
  %sum = add i64 %x, %y
  %top = shl i64 %sum, 24
  %extended = ashr i64 %top, 24
  %halves = bitcast i64 %extended to <2 x i32>
  ret <2 x i32> %halves
}
