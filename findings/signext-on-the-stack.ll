; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a -global-isel < %s
; Summary: A signext argument on the stack is loaded without its sign, and then taken to have it
; Kind: wrong value
; Pass: irtranslator
; Processors: gfx803, gfx90a, gfx942, gfx1030, gfx1100, gfx1201
; LLVM: 19, 21, 22
; Reached from IR: yes
; Ordinary: yes
; Cause: AMDGPUIncomingArgHandler::assignValueToAddress loads the 16 bits with a G_LOAD that leaves the high bits open, and G_ASSERT_SEXT follows. A later sign extension is then dropped as redundant. SelectionDAG loads with the sign.
; Witness: %level = -1 must give -1.0. The code converts what BUFFER_LOAD_USHORT read, and gives 65535.0.
; Disputed: none
; Upstream: no report found

define float @to_float([31 x i32] %fills_the_registers, i16 signext %level) {
  %wide = sitofp i16 %level to float
  ret float %wide
}
