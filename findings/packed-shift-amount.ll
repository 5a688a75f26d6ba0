; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -global-isel < %s
; Summary: The low half of a scalar <2 x i16> is shifted by both amounts together
; Kind: new poison
; Pass: regbankselect
; Processors: gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPURegisterBankInfo::applyMappingImpl splits the shift into two of 32 bits, and unpacks the amounts as it does the values, which for G_SHL is with any high bits. So the low amount keeps the other in its high half. That is too large for G_SHL, although the hardware reads five bits of it.
; Witness: %pair = 0 must give 0, and gives poison in the low half.
; Disputed: none
; Upstream: no report found

define amdgpu_ps i32 @scale_pair(<2 x i16> inreg %pair) {
  %shifted = shl <2 x i16> %pair, <i16 1, i16 2>
  %word = bitcast <2 x i16> %shifted to i32
  ret i32 %word
}
