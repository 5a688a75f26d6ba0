; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %s
; Summary: The carry of an add in a divergent loop is reused after it, where the lanes that left early have lost theirs
; Kind: wrong value
; Pass: machine-cse
; Processors: gfx700, gfx803
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: SIInstrInfo::resultDependsOnExec looks only at opcodes that are marked as comparisons, which an add with a carry or a class test is not. So isIgnorableUse says that their use of EXEC does not matter, although it decides bits of the lane mask. On MIR, early-machinelicm hoists a class test out of such a loop for the same reason.
; Witness: Where %after carries into its high dword in a lane that left the loop before the others, the last store goes 4 GiB too low.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/195270

define amdgpu_kernel void @store_in_and_after_loop(ptr addrspace(1) %out, i1 %waits, ptr addrspace(1) %in, <4 x i32> %later) !reqd_work_group_size !0 {
entry:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  br label %poll

poll:
  %ready = phi i1 [true, %entry], [%is_zero, %test], [false, %read]
  %seen = phi i64 [0, %entry], [%seen, %test], [%least, %read]
  br i1 %ready, label %read, label %test

test:
  %is_zero = icmp ule i64 %seen, 0
  br label %poll

read:
  %flags = load <3 x i64>, ptr addrspace(1) %out, align 16
  %least = call i64 @llvm.vector.reduce.smin.v3i64(<3 x i64> %flags)
  store i1 true, ptr addrspace(1) null, align 1
  br i1 %waits, label %poll, label %start

start:
  %count = getelementptr [4 x i8], ptr addrspace(1) %in, i32 %item
  %turns = load i32, ptr addrspace(1) %count, align 4
  %source = getelementptr [16 x i8], ptr addrspace(1) %in, i32 %item
  %loaded = load <4 x i32>, ptr addrspace(1) %source, align 16
  %first = add <4 x i32> %loaded, <i32 5, i32 5, i32 5, i32 5>
  switch i32 3, label %mark [i32 1, label %step i32 2, label %mark]

mark:
  %left = phi i32 [%turns, %start], [%turns, %start], [%next, %step]
  %stored = phi <4 x i32> [%first, %start], [%first, %start], [%later, %step]
  %inside = getelementptr [16 x i8], ptr addrspace(1) %out, i32 %item
  store <4 x i32> %stored, ptr addrspace(1) %inside, align 16
  br label %step

step:
  %remaining = phi i32 [%turns, %start], [%left, %mark]
  %next = sub i32 %remaining, 1
  %again = icmp sgt i32 %next, 0
  br i1 %again, label %mark, label %exit

exit:
  %after = getelementptr [16 x i8], ptr addrspace(1) %out, i32 %item
  store <4 x i32> %first, ptr addrspace(1) %after, align 16
  ret void
}

!0 = !{i32 128, i32 1, i32 1}
declare i32 @llvm.amdgcn.workitem.id.x()
declare i64 @llvm.vector.reduce.smin.v3i64(<3 x i64>)
