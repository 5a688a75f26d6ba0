; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A median reuses a copy of its bound that does not dominate it
; Kind: wrong value
; Pass: amdgpu-regbank-combiner
; Processors: gfx803, gfx900, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPURegBankCombiner's getAsVgpr takes the first copy of the constant to a VGPR that it finds, even one that comes later or lies in another branch. Here a later pass folds the inline constant, and the assembly is right. With 0 and 255 in place of -1 and 7, llc-22 crashes in the register allocator. MIR shows it in LLVM 15 too.
; Witness: Zeros must give 0, and the result is undefined after this pass.
; Disputed: none
; Upstream: no report found

define <2 x i32> @clamp_or_add(<2 x i32> %x, i32 inreg %mode) {
entry:
  %clamping = icmp eq i32 %mode, 0
  br i1 %clamping, label %clamp, label %add

clamp:
  %raised = call <2 x i32> @llvm.smax.v2i32(<2 x i32> %x, <2 x i32> <i32 -1, i32 -1>)
  %clamped = call <2 x i32> @llvm.smin.v2i32(<2 x i32> %raised, <2 x i32> <i32 7, i32 7>)
  ret <2 x i32> %clamped

add:
  %sum = add <2 x i32> %x, <i32 7, i32 7>
  ret <2 x i32> %sum
}

declare <2 x i32> @llvm.smax.v2i32(<2 x i32>, <2 x i32>)
declare <2 x i32> @llvm.smin.v2i32(<2 x i32>, <2 x i32>)
