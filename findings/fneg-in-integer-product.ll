; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: fneg or fabs is matched as a modifier of an integer operand, and lost
; Kind: wrong value
; Pass: instruction-select
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: getVOP3Pat in VOPInstructions.td matches src0 with VOP3Mods0 although the opcode has no source modifiers. Floats and integers have one type here, so AMDGPUInstructionSelector::selectVOP3Mods0 strips a G_FNEG or G_FABS, and a multiply has no operand for the modifier. Before a conversion from an integer, the modifier lands in the clamp operand. LLVM's pull request 219728 describes a like fault for packed opcodes.
; Witness: %x = 0.0 and %factor = 1 must give 0x80000000, and give 0. uitofp of the same bits must give 0x4f000000, and gives 0.
; Disputed: none
; Upstream: no report found

define i32 @hash_magnitude(float %x, i32 %factor) {
  %flipped = fneg float %x
  %bits = bitcast float %flipped to i32
  %product = mul i32 %bits, %factor
  ret i32 %product
}
