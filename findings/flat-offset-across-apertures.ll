; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: The offset of a flat address that is not inbounds is folded into the instruction
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21
; Reached from IR: yes
; Ordinary: yes
; Cause: The hardware picks global memory, LDS or scratch by the base alone. AMDGPUDAGToDAGISel::SelectFlatOffsetImpl, like GlobalISel, folds a constant offset although the base may lie outside the aperture that the sum is in. LLVM 22 asks for inbounds.
; Witness: With %base 2000 bytes below the start of an aperture, the load goes to global memory, and should read the aperture's first byte.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/165427
define i8 @byte_after_header(ptr %base) {
  %field = getelementptr i8, ptr %base, i64 2000
  %value = load i8, ptr %field
  ret i8 %value
}
