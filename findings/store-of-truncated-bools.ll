; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: A store of <2 x i32> truncated to <2 x i1> cannot be selected
; Kind: crash
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The two become one truncating store. SITargetLowering's constructor has such stores expanded for elements of 8 and 16 bits, and leaves those of one bit legal, although no pattern matches them. Four elements fail too.
; Witness: LLVM ERROR: Cannot select, of a store of a v2i32 that truncates.
; Disputed: none
; Upstream: no report found

define void @store_low_bits(<2 x i32> %pair, ptr addrspace(1) %out) {
  %bits = trunc <2 x i32> %pair to <2 x i1>
  store <2 x i1> %bits, ptr addrspace(1) %out
  ret void
}
