; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx90a < %s
; Summary: A call in whole-wave mode overwrites the inactive lanes of its argument's register, unsaved
; Kind: wrong value
; Pass: prologepilog
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: SIFrameLowering::determineCalleeSaves saves the inactive lanes of the registers that SIPreAllocateWWMRegs reserved, and that pass's processDef skips physical registers. The copy into v0 for the call, and the callee itself, also run in all lanes, so v0 is not saved.
; Witness: With only lane 2 active, the other lanes of v0 are overwritten, and should keep the caller's values.
; Disputed: none
; Upstream: no report found
define amdgpu_gfx i32 @twice(i32 %x) noinline {
  %sum = add i32 %x, %x
  ret i32 %sum
}

define amdgpu_gfx void @in_all_lanes(ptr addrspace(1) inreg %out, i32 inreg %x) {
  %all = call i32 @llvm.amdgcn.set.inactive.i32(i32 %x, i32 0)
  %doubled = call amdgpu_gfx i32 @twice(i32 %all)
  %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %doubled)
  store i32 %result, ptr addrspace(1) %out
  ret void
}

declare i32 @llvm.amdgcn.set.inactive.i32(i32, i32)
declare i32 @llvm.amdgcn.strict.wwm.i32(i32)
