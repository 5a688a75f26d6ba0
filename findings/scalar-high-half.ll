; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel < %s
; Summary: With 16-bit registers, the second element of a <2 x i16> can be read as the first
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx1100
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPUInstructionSelector::selectG_UNMERGE_VALUES makes copies of lo16 and hi16 from a scalar register too, although only vector registers have both. InstructionSelect then removes each copy between equal classes, and ignores its subregister. That also hits a vector register, as in a shufflevector.
; Witness: %pair = <1, 0> must give <1, 0>, and the code returns <1, 1>.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/188781

define <2 x i32> @widen_pair(<2 x i16> inreg %pair) {
  %wide = zext <2 x i16> %pair to <2 x i32>
  ret <2 x i32> %wide
}
