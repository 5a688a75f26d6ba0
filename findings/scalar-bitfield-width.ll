; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx90a -global-isel < %s
; Summary: A uniform llvm.amdgcn.ubfe becomes S_BFE, which reads more bits of the width than the intrinsic does
; Kind: wrong value
; Pass: regbankselect
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: The intrinsic takes its width modulo 32, as V_BFE does. AMDGPURegisterBankInfo::applyMappingBFE packs it unmasked into the operand of S_BFE_U32, which reads seven bits.
; Witness: %word = 1 and %width = 32 give 1, and should give 0.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/220911
define amdgpu_ps i32 @low_bits(i32 inreg %word, i32 inreg %width) {
  %field = call i32 @llvm.amdgcn.ubfe.i32(i32 %word, i32 0, i32 %width)
  ret i32 %field
}

declare i32 @llvm.amdgcn.ubfe.i32(i32, i32, i32)
