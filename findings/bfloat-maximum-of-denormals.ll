; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1201 < %s
; Summary: Where floats are flushed, maximumnum of bfloat denormals gives the second operand, even the smaller
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: TargetLowering::expandFMINIMUMNUM_FMAXIMUMNUM selects on a comparison, which is promoted to float. Flushed, the two are equal there, so it picks the second with its bits unflushed. Its correction of the sign of zero then looks for the exact bits of +0.
; Witness: 0x0002 and 0x0001 must give 0x0002, or 0 if they are flushed, and the code gives 0x0001. Likewise 0x0001 and -0 give -0.
; Disputed: none
; Upstream: no report found

define bfloat @larger(bfloat %a, bfloat %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %larger = call bfloat @llvm.maximumnum.bf16(bfloat %a, bfloat %b)
  ret bfloat %larger
}

declare bfloat @llvm.maximumnum.bf16(bfloat, bfloat)
