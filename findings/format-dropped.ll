; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx701 < %s
; Summary: A buffer descriptor in VGPRs is replaced by a default one, which has another format
; Kind: wrong value
; Pass: si-fix-sgpr-copies
; Processors: gfx600, gfx701
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: Outside a shader, SIInstrInfo::legalizeOperands turns the access into its ADDR64 form. extractRsrcPtr keeps only the base of the descriptor, and takes the format from getDefaultRsrcDataFormat.
; Witness: A descriptor of 32 bytes with 0x00010004 in its last dword must give the value at offset 8, and the result is undefined.
; Disputed: none
; Upstream: no report found

define float @load_texel(<4 x i32> %buffer) {
  %texel = call float @llvm.amdgcn.raw.buffer.load.format.f32(<4 x i32> %buffer, i32 8, i32 0, i32 0)
  ret float %texel
}

declare float @llvm.amdgcn.raw.buffer.load.format.f32(<4 x i32>, i32, i32, i32)
