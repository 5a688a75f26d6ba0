; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel < %s
; Summary: A returned <2 x bfloat> loses its second element
; Kind: wrong value
; Pass: irtranslator
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: The pair travels in one i32. buildCopyToRegs in CallLowering.cpp takes a vector with a wider scalar part for one that was split into elements, and extends the first element alone.
; Witness: The result must be 0x40003f80, and the code returns 0x00003f80.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/175780

define <2 x bfloat> @one_and_two() {
  ret <2 x bfloat> <bfloat 1.0, bfloat 2.0>
}
