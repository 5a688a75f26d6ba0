; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 < %s
; Summary: A vector of 24-bit elements that is used in another block is bitcast to a type of another size
; Kind: crash
; Pass: amdgpu-late-codegenprepare
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: LiveRegOptimizer::convertToOptType repacks a vector that lives across blocks into dwords. It pads the vector with whole elements, which cannot reach a multiple of 32 bits here, and casts it anyway. The report shows the same fault with 31-bit elements, and its patch may not cover 24.
; Witness: Invalid bitcast, and then: Broken function found.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/196609

define <2 x i24> @move_or_keep(ptr addrspace(1) %in, ptr addrspace(1) %out, i1 %move) {
  %pair = load <2 x i24>, ptr addrspace(1) %in
  br i1 %move, label %moved, label %kept

kept:
  ret <2 x i24> %pair

moved:
  store <2 x i24> %pair, ptr addrspace(1) %out
  ret <2 x i24> zeroinitializer
}
