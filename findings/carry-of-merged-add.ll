; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: An add is merged into the add with carry that follows it, whose carry then counts both
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SITargetLowering::performAddCarrySubCarryCombine turns (x + y) + 0 + carry into x + y + carry, without asking whether the carry out is used. In LLVM 22, llvm.uadd.with.overflow of a 64-bit square and a small constant meets this too.
; Witness: With %x = -1, %y = 1 and %low = 0, the sum wraps to 0 and adding 0 does not overflow. The code returns true.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/204362

define i1 @carry_of_next_limb(i32 %x, i32 %y, i32 %low) {
  %low_pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %low, i32 %low)
  %carry = extractvalue { i32, i1 } %low_pair, 1
  %one = zext i1 %carry to i32
  %sum = add i32 %x, %y
  %pair = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %sum, i32 %one)
  %overflows = extractvalue { i32, i1 } %pair, 1
  ret i1 %overflows
}

declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
