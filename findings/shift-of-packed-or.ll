; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: The combiner does not end on a <2 x i16> shift of an or with a constant
; Kind: hang
; Pass: amdgpu-postlegalizer-combiner
; Processors: gfx900, gfx90a, gfx1100
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: CombinerHelper::matchCommuteShift turns (x | c) << n into (x << n) | (c << n). The shift of the constant vector is not folded, so matchHoistLogicOpWithSameOpcodeHands turns it back. With either turned off, llc ends. The shift must first appear in the legalizer, as that of this funnel shift does. The report meets the same cycle in a later version.
; Witness: llc prints nothing, and does not end.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/222482

define <2 x i16> @set_and_funnel(<2 x i16> %high, <2 x i16> %low) {
  %set = or <2 x i16> %high, <i16 3, i16 3>
  %shifted = call <2 x i16> @llvm.fshl.v2i16(<2 x i16> %set, <2 x i16> %low, <2 x i16> <i16 3, i16 3>)
  ret <2 x i16> %shifted
}

declare <2 x i16> @llvm.fshl.v2i16(<2 x i16>, <2 x i16>, <2 x i16>)
