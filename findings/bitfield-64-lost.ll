; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: llc crashes on a divergent 64-bit field of variable width, whose expansion never writes its result
; Kind: crash
; Pass: amdgpu-regbank-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: In AMDGPURegisterBankInfo::applyMappingBFE, the last shift of the expansion defines a new register in place of DstReg, which is left with no definition. The next pass reads it. LLVM 15 crashes later, in the analysis of live variables. LLVM's pull request 217461 makes SelectionDAG reject the 64-bit intrinsic.
; Witness: A segmentation fault in CombinerHelper::matchCombineUnmergeConstant.
; Disputed: none
; Upstream: no report found

define i64 @field(i64 %word, i32 %width) {
  %field = call i64 @llvm.amdgcn.ubfe.i64(i64 %word, i32 3, i32 %width)
  ret i64 %field
}

declare i64 @llvm.amdgcn.ubfe.i64(i64, i32, i32)
