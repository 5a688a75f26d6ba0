; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx701 -global-isel < %s
; Summary: An add that wraps at 32 bits is split into voffset and soffset, whose sum does not wrap
; Kind: wrong value
; Pass: regbankselect
; Processors: gfx600, gfx701, gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: A scalar buffer load with a divergent offset becomes a vector one. AMDGPURegisterBankInfo::setBufferOffsets gives the two terms of a G_ADD to voffset and soffset, and does not ask for nuw.
; Witness: %own = -1 and %shared = 1 must load the first dword, and the load is out of range and gives 0.
; Disputed: none
; Upstream: no report found

define amdgpu_ps float @load_at_sum(<4 x i32> inreg %buffer, i32 inreg %shared, i32 %own) {
  %offset = add i32 %own, %shared
  %value = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0)
  ret float %value
}

declare float @llvm.amdgcn.s.buffer.load.f32(<4 x i32>, i32, i32)
