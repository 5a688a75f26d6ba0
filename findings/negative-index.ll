; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -global-isel < %s
; Summary: A constant is peeled off an index, and the rest can be negative where the hardware has 8 unsigned bits
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx900, gfx90a, gfx942
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: computeIndirectRegIndex in AMDGPUInstructionSelector.cpp moves the constant into the choice of the base register. It checks that the constant is in range, and not that the rest of the index is at least 0.
; Witness: %start = -2 must give element 0, and the result is undefined.
; Disputed: none
; Upstream: no report found

define amdgpu_ps float @two_further(<16 x float> %table, i32 inreg %start) {
  %index = add i32 %start, 2
  %element = extractelement <16 x float> %table, i32 %index
  ret float %element
}
