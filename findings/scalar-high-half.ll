; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel < %s
; Summary: With 16-bit registers, the second element of a uniform <2 x i16> is read as the first
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx1100
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: A scalar G_UNMERGE_VALUES into 16-bit halves is selected to copies of lo16 and hi16, which only vector registers have. The removal of redundant copies then drops the subregister.
; Witness: %pair = <1, 0> must give <1, 0>, and the code returns <1, 1>.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/188287

define <2 x i32> @widen_pair(<2 x i16> inreg %pair) {
  %wide = zext <2 x i16> %pair to <2 x i32>
  ret <2 x i32> %wide
}
