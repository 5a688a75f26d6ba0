; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; Summary: A 64-bit constant is folded through a copy into S_MOV_B64, which encodes 32 bits of it
; Kind: wrong value
; Pass: peephole-opt
; Processors: gfx803, gfx900, gfx90a, gfx942
; LLVM: 22
; Reached from IR: yes
; Ordinary: no
; Cause: SIInstrInfo::foldImmediate turns the copy into S_MOV_B64 if that operand can be a literal at all, without asking whether this constant fits one. LLVM's pull request 200576 fixed a like fault in si-fix-sgpr-copies.
; Witness: The assembly must be given 0xffffffff00000000, and the object file has a move of the literal 0.
; Disputed: none
; Upstream: no report found

define void @pass_mask() {
  call void asm sideeffect "s_mov_b64 vcc, $0", "s,~{vcc}"(i64 -4294967296)
  ret void
}
