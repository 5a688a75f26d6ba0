; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s
; Summary: An add and an add with carry are taken for one 64-bit add, although the carry comes from elsewhere
; Kind: wrong value
; Pass: si-load-store-opt
; Processors: gfx1100
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: SILoadStoreOptimizer::processBaseWithConstOffset does not check that the high add takes its carry from the low one, and the load is given another load's base. MIR shows it on gfx900 too.
; Witness: With %base = 0 and %bank = 1, the first load must read 0x100001800, and reads 0x1800.
; Disputed: none
; Upstream: no report found

define i32 @two_loads(<2 x i32> %base, i32 %bank) {
  %low = extractelement <2 x i32> %base, i32 0
  %high = extractelement <2 x i32> %base, i32 1
  %sum = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %low, i32 6144)
  %far.low = extractvalue { i32, i1 } %sum, 0
  %wrapped = extractvalue { i32, i1 } %sum, 1
  %upper = icmp ne i32 %bank, 0
  %step = zext i1 %upper to i32
  %far.high = add i32 %high, %step
  %far.half = insertelement <2 x i32> poison, i32 %far.low, i32 0
  %far.pair = insertelement <2 x i32> %far.half, i32 %far.high, i32 1
  %far.bits = bitcast <2 x i32> %far.pair to i64
  %far = inttoptr i64 %far.bits to ptr addrspace(1)
  %first = load i32, ptr addrspace(1) %far
  %base.bits = bitcast <2 x i32> %base to i64
  %start = inttoptr i64 %base.bits to ptr addrspace(1)
  %near = getelementptr i8, ptr addrspace(1) %start, i64 4096
  %second = load i32, ptr addrspace(1) %near
  %both = xor i32 %first, %second
  %result = select i1 %wrapped, i32 0, i32 %both
  ret i32 %result
}

declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
