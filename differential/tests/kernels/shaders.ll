; Shaders that kill lanes or use scratch. There is no triple, since each system sets scratch up in its own way.

declare void @llvm.amdgcn.kill(i1)
declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)

define amdgpu_ps void @fade(float %alpha, i32 %limit) {
entry:
  %steps = and i32 %limit, 7
  br label %loop

loop:
  %step = phi i32 [ 0, %entry ], [ %next, %loop ]
  %level = phi float [ %alpha, %entry ], [ %dimmer, %loop ]
  %dimmer = fmul float %level, 0.5
  %shows = fcmp ogt float %dimmer, 1.0
  call void @llvm.amdgcn.kill(i1 %shows)
  %next = add i32 %step, 1
  %again = icmp ult i32 %next, %steps
  br i1 %again, label %loop, label %done

done:
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %dimmer, float %level, float 0.0, float 1.0, i1 true, i1 true)
  ret void
}

define amdgpu_ps float @pixel_on_the_stack(float inreg %shared, float %own, i32 %choice) {
  %pair = alloca [2 x float], addrspace(5)
  %second = getelementptr float, ptr addrspace(5) %pair, i32 1
  store volatile float %shared, ptr addrspace(5) %pair
  store volatile float %own, ptr addrspace(5) %second
  %index = and i32 %choice, 1
  %chosen = getelementptr float, ptr addrspace(5) %pair, i32 %index
  %value = load volatile float, ptr addrspace(5) %chosen
  ret float %value
}

define amdgpu_cs float @compute_on_the_stack(float %own) {
  %slot = alloca float, addrspace(5)
  store volatile float %own, ptr addrspace(5) %slot
  %value = load volatile float, ptr addrspace(5) %slot
  ret float %value
}
