; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -global-isel < %s
; Summary: A variable index of 64-bit elements goes unscaled to M0, which counts dwords
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPUInstructionSelector::selectG_EXTRACT_VECTOR_ELT copies the index to M0 as it is, even for S_MOVRELS_B64. An insertion into a scalar vector does the same.
; Witness: %index = 1 must give dwords 2 and 3, and gives dwords 1 and 2.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/216698

define amdgpu_ps <2 x i32> @pick(<8 x i64> inreg %table, i32 inreg %index) {
  %element = extractelement <8 x i64> %table, i32 %index
  %halves = bitcast i64 %element to <2 x i32>
  ret <2 x i32> %halves
}
