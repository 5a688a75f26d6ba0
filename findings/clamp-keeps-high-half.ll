; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Summary: A 16-bit clamp that zeroes the high half is folded into an opcode that does not
; Kind: wrong value
; Pass: si-fold-operands
; Processors: gfx900, gfx90a, gfx942
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: Selection drops the zero extension, since AMDGPUDAGToDAGISel::fp16SrcZerosHighBits says that a clamp, V_MAX_F16, zeroes the high half. SIFoldOperands' tryFoldClamp then folds that into an op_sel opcode, V_FMA_F16, which does not. A multiply that becomes omod is folded likewise.
; Witness: Zeros must give 0, and the high half of the result is undefined: the code is one v_fma_f16 with clamp.
; Disputed: none
; Upstream: no report found

define i32 @saturated_bits(half %x, half %y, half %z) {
  %sum = call half @llvm.fma.f16(half %x, half %y, half %z)
  %raised = call half @llvm.maxnum.f16(half %sum, half 0.0)
  %clamped = call half @llvm.minnum.f16(half %raised, half 1.0)
  %bits = bitcast half %clamped to i16
  %wide = zext i16 %bits to i32
  ret i32 %wide
}

declare half @llvm.fma.f16(half, half, half)
declare half @llvm.maxnum.f16(half, half)
declare half @llvm.minnum.f16(half, half)
