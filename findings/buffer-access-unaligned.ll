; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 < %s
; Summary: An under-aligned access through a buffer fat pointer becomes one dword access, with unaligned mode off
; Kind: wrong value
; Pass: amdgpu-lower-buffer-fat-pointers
; Processors: gfx900
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: LegalizeBufferContentTypesVisitor::getVecSlices picks the width of an access by its type alone, and not by its alignment. Outside amdhsa the hardware ignores the two low bits of a dword's address.
; Witness: With any raw buffer of 16 bytes, it must return bytes 2 to 5, and returns bytes 0 to 3.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/134329
define i32 @unaligned_word(ptr addrspace(8) inreg %buffer) {
  %start = addrspacecast ptr addrspace(8) %buffer to ptr addrspace(7)
  %at = getelementptr i8, ptr addrspace(7) %start, i32 2
  %word = load i32, ptr addrspace(7) %at, align 2
  ret i32 %word
}
