; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel < %s
; Summary: The legalizer does not end on an aligned load of two 24-bit elements
; Kind: hang
; Pass: legalizer
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: AMDGPULegalizerInfo::legalizeLoad widens an aligned load whose size is not a power of two, and for a vector it rounds up the count of elements. Two is a power of two already, so it makes the same load again. A kernel argument of this type is such a load.
; Witness: llc prints nothing, and does not end. With an alignment of 2 it does.
; Disputed: none
; Upstream: no report found

define <2 x i24> @load_pair(ptr addrspace(1) %in) {
  %pair = load <2 x i24>, ptr addrspace(1) %in, align 8
  ret <2 x i24> %pair
}
