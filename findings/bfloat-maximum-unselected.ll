; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: llvm.maximum or llvm.minimum of bfloat with nnan and nsz cannot be selected
; Kind: crash
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SITargetLowering::performMinMaxCombine turns an FMAXIMUM or FMINIMUM with nnan into FMAXNUM_IEEE or FMINNUM_IEEE, whatever its type. For bf16 those two are not among the opcodes that SITargetLowering promotes, and no pattern matches them.
; Witness: Cannot select: bf16 = fmaxnum_ieee nnan nsz.
; Disputed: none
; Upstream: no report found

define bfloat @larger(bfloat %a, bfloat %b) {
  %larger = call nnan nsz bfloat @llvm.maximum.bf16(bfloat %a, bfloat %b)
  ret bfloat %larger
}

declare bfloat @llvm.maximum.bf16(bfloat, bfloat)
