; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100 < %s
; Summary: An aligned scalar load is split into a base and an offset that are not aligned
; Kind: wrong value
; Pass: amdgpu-isel
; Processors: gfx1100, gfx1201
; LLVM: 15, 19, 21, 22
; Reached from IR: yes
; Ordinary: no
; Cause: A scalar load ignores the two low bits of its base and of its offset separately. AMDGPUDAGToDAGISel::SelectSMRDOffset, like GlobalISel, folds an offset without checking that it is a multiple of 4. wavecheck reports it on earlier processors too, but the upstream report covers only gfx11 and later.
; Witness: %tag = 3 loads the dword at 0, and should load that at 4.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/216269
define amdgpu_ps i32 @after_tag(ptr addrspace(4) inreg %tag) {
  %word = getelementptr inbounds i8, ptr addrspace(4) %tag, i64 1
  %value = load i32, ptr addrspace(4) %word, align 4
  ret i32 %value
}
