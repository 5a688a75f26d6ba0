; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s
; Summary: Wait states are counted along the first path that reaches a block, so a shorter path gets too few
; Kind: synchronisation
; Pass: post-RA-hazard-rec
; Processors: gfx942, gfx950
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: getWaitStatesSince in GCNHazardRecognizer.cpp searches backwards, depth first, and enters each block only once. Here it reaches the entry block through %invert, where the distance is enough, and then skips the direct edge. MIR that is printed and read back lists the predecessors in the other order, and gets its S_NOP. The pull request, which is closed, would visit a block again on a shorter path.
; Witness: With %keep = 1, only the branch stands between the V_CMP that writes s[0:1] and the V_CNDMASK that reads it. That is 1 wait state, where 2 are needed.
; Disputed: none
; Upstream: https://github.com/llvm/llvm-project/pull/108347

define i1 @compare_or_opposite(float inreg %x, i32 inreg %keep) {
entry:
  %below = fcmp olt float %x, 1.0
  %skip = icmp eq i32 %keep, 1
  br i1 %skip, label %join, label %invert

invert:
  %opposite = xor i1 %below, true
  br label %join

join:
  %flag = phi i1 [ %below, %entry ], [ %opposite, %invert ]
  ret i1 %flag
}
