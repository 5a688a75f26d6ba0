; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s
; Summary: An add of a frame index is split in two, and only the second keeps the clamp or gives the carry
; Kind: wrong value
; Pass: prologepilog
; Processors: gfx1030, gfx1100, gfx1201
; LLVM: 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: SIRegisterInfo::eliminateFrameIndex adds the frame register first, in a new add with no clamp, and leaves the object's offset to the original add. An overflow in the first is neither clamped nor seen in the carry.
; Witness: With the stack pointer at 0x10000, %length = 0xffff0000 gives 0x80, and should give 0xffffffff.
; Disputed: none
; Upstream: no report found
define i32 @end_of_room(i32 %length) {
  %first = alloca [32 x i32], align 16, addrspace(5)
  %second = alloca [32 x i32], align 16, addrspace(5)
  store volatile i32 0, ptr addrspace(5) %first
  store volatile i32 0, ptr addrspace(5) %second
  %start = ptrtoint ptr addrspace(5) %second to i32
  %end = call i32 @llvm.uadd.sat.i32(i32 %start, i32 %length)
  ret i32 %end
}

declare i32 @llvm.uadd.sat.i32(i32, i32)
