//! A kernel whose waves meet, and a whole launch of it.

/// Each workgroup sums its 256 floats in LDS, with a barrier in each of eight rounds.
pub const TREE_SUM: &str = "
@partial = addrspace(3) global [256 x float] poison

define amdgpu_kernel void @tree_sum(ptr addrspace(1) %data) {
entry:
  %own = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %place = getelementptr [256 x float], ptr addrspace(1) %data, i32 %group, i32 %own
  %slot = getelementptr float, ptr addrspace(3) @partial, i32 %own
  %first = load float, ptr addrspace(1) %place
  store float %first, ptr addrspace(3) %slot
  br label %round
round:
  %stride = phi i32 [ 128, %entry ], [ %next, %join ]
  %sum = phi float [ %first, %entry ], [ %kept, %join ]
  call void @llvm.amdgcn.s.barrier()
  %adds = icmp ult i32 %own, %stride
  br i1 %adds, label %add, label %join
add:
  %far = getelementptr float, ptr addrspace(3) %slot, i32 %stride
  %other = load float, ptr addrspace(3) %far
  %more = fadd float %sum, %other
  store float %more, ptr addrspace(3) %slot
  br label %join
join:
  %kept = phi float [ %sum, %round ], [ %more, %add ]
  %next = lshr i32 %stride, 1
  %is.last = icmp eq i32 %next, 0
  br i1 %is.last, label %end, label %round
end:
  store float %kept, ptr addrspace(1) %place
  ret void
}
";

pub const WORKGROUP_COUNTS: [usize; 3] = [1, 16, 160];

/// The state of a launch in which every float is 1.
pub fn state(workgroups: usize) -> String {
    let ones = "0000803f".repeat(256 * workgroups);
    format!(
        r#"{{ "workgroup_size": [256, 1, 1], "grid": [{workgroups}, 1, 1],
              "args": [{{ "offset": 0, "buffer": "data" }}], "buffers": {{ "data": "{ones}" }} }}"#
    )
}
