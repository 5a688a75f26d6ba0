; Shaders that kill lanes, use scratch or read their quad. There is no triple, as each system sets up scratch its own way.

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

declare i32 @llvm.amdgcn.mov.dpp.i32(i32, i32, i32, i32, i1)
declare float @llvm.amdgcn.wqm.f32(float)

define amdgpu_ps void @neighbour_after_a_kill(i32 %own, float %alpha) {
  %shows = fcmp ogt float %alpha, 0.0
  call void @llvm.amdgcn.kill(i1 %shows)
  %next = add i32 %own, 1
  %right = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %next, i32 245, i32 15, i32 15, i1 true)
  %bits = bitcast i32 %right to float
  %value = call float @llvm.amdgcn.wqm.f32(float %bits)
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %value, float 0.0, float 0.0, float 1.0, i1 true, i1 true)
  ret void
}

define amdgpu_ps float @neighbour_after_a_branch(i32 %own, i32 %divisor) {
entry:
  %divides = icmp ugt i32 %divisor, 1
  br i1 %divides, label %divide, label %join

divide:
  %quotient = udiv i32 %own, %divisor
  br label %join

join:
  %either = phi i32 [ %quotient, %divide ], [ %own, %entry ]
  %right = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %either, i32 245, i32 15, i32 15, i1 true)
  %bits = bitcast i32 %right to float
  %value = call float @llvm.amdgcn.wqm.f32(float %bits)
  ret float %value
}

define amdgpu_ps float @neighbour_after_a_loop(i32 %own, i32 %limit) {
entry:
  %steps = and i32 %limit, 3
  br label %loop

loop:
  %step = phi i32 [ 0, %entry ], [ %next, %loop ]
  %power = phi i32 [ %own, %entry ], [ %tripled, %loop ]
  %tripled = mul i32 %power, 3
  %next = add i32 %step, 1
  %again = icmp ult i32 %next, %steps
  br i1 %again, label %loop, label %done

done:
  %right = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %tripled, i32 245, i32 15, i32 15, i1 true)
  %bits = bitcast i32 %right to float
  %value = call float @llvm.amdgcn.wqm.f32(float %bits)
  ret float %value
}
