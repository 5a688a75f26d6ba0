; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s
; Summary: An atomic or of 0 on a byte or a short becomes an add of that width, which cannot be selected
; Kind: crash
; Pass: amdgpu-isel
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: SITargetLowering::emitExpandAtomicRMW turns an or, xor or sub of 0 into an add, which PCIe supports. shouldExpandAtomicRMWInIR picks that without looking at the width, so the add is never widened to a dword.
; Witness: LLVM ERROR: Cannot select, of an AtomicLoadAdd on 8 bits.
; Disputed: none
; Upstream: no report found

define i8 @read_flags(ptr addrspace(1) %flags) {
  %old = atomicrmw or ptr addrspace(1) %flags, i8 0 seq_cst
  ret i8 %old
}
