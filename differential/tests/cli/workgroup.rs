//! Waves that meet: races, barriers, spins and orderings.

use crate::desk::Desk;

fn kernel(body: &str) -> String {
    format!(
        "@tile = addrspace(3) global [128 x i32] poison
         @flag = addrspace(3) global i32 poison
         define amdgpu_kernel void @f(ptr addrspace(1) %data, ptr addrspace(1) %ready) !reqd_work_group_size !0 {{
           %own = call i32 @llvm.amdgcn.workitem.id.x()
           %place = getelementptr i32, ptr addrspace(1) %data, i32 %own
           {body}
           ret void
         }}
         !0 = !{{i32 128, i32 1, i32 1}}"
    )
}

/// The verdict and its detail.
fn compared(before: &str, after: &str) -> String {
    let desk = Desk::with(&[("a.ll", &kernel(before)), ("b.ll", &kernel(after))]);
    desk.run("diff a.ll b.ll --mcpu gfx90a --json --trials 48").rows(&["verdict", "detail"]).concat()
}

const BARRIER: &str = "fence syncscope(\"workgroup\") release
    call void @llvm.amdgcn.s.barrier()
    fence syncscope(\"workgroup\") acquire";

/// Each work-item reads a slot of the other wave, which that then overwrites.
fn exchange(second_barrier: &str) -> String {
    format!(
        "%mine = getelementptr i32, ptr addrspace(3) @tile, i32 %own
         %across = xor i32 %own, 64
         %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %across
         store i32 %own, ptr addrspace(3) %mine
         {BARRIER}
         %seen = load i32, ptr addrspace(3) %theirs
         {second_barrier}
         store i32 -1, ptr addrspace(3) %mine
         store i32 %seen, ptr addrspace(1) %place"
    )
}

#[test]
fn a_barrier_that_is_lost_beside_another_is_a_mismatch() {
    let found = compared(&exchange(BARRIER), &exchange(""));
    assert!(found.starts_with("mismatch"), "{found}");
    assert_eq!(compared(&exchange(BARRIER), &exchange(&[BARRIER, BARRIER].join("\n"))), "preserved null");
}

#[test]
fn a_run_names_both_accesses_of_a_race() {
    let outcome = Desk::with(&[("a.ll", &kernel(&exchange("")))])
        .run("run a.ll --mcpu gfx90a --block 128 --arg i32[128] --arg null");
    outcome.assert_says(0, "store i32 -1, ptr addrspace(3) %mine");
    outcome.assert_says(0, "%seen = load i32, ptr addrspace(3) %theirs");
}

/// The first wave waits for the flag, and the second sets it to this.
fn spin(value: u32) -> String {
    kernel(&format!(
        "store atomic i32 0, ptr addrspace(3) @flag monotonic, align 4
         {BARRIER}
         %waits = icmp ult i32 %own, 64
         br i1 %waits, label %poll, label %set
       poll:
         %state = load atomic i32, ptr addrspace(3) @flag acquire, align 4
         %is.clear = icmp eq i32 %state, 0
         br i1 %is.clear, label %poll, label %end
       set:
         store atomic i32 {value}, ptr addrspace(3) @flag release, align 4
         br label %end
       end:
         %result = phi i32 [ %state, %poll ], [ 0, %set ]
         store i32 %result, ptr addrspace(1) %place"
    ))
}

#[test]
fn a_spin_ends_only_if_another_wave_lets_it() {
    let desk = Desk::with(&[("freed.ll", &spin(9)), ("stuck.ll", &spin(0))]);
    let run = |file: &str| desk.run(&format!("run {file} --mcpu gfx90a --block 128 --arg i32[128] --arg null"));
    assert!(run("freed.ll").stdout.starts_with("data = i32[128] 9 9 9"));
    run("stuck.ll").assert_says(3, "@f ");
}

#[test]
fn a_release_may_not_be_weakened_narrowed_or_crossed() {
    let store = "store i32 %own, ptr addrspace(1) %place";
    let signal = |ordering: &str| format!("store atomic i32 1, ptr addrspace(1) %ready {ordering}, align 4");
    let published = |ordering| format!("{store}\n{}", signal(ordering));
    let release = published("syncscope(\"agent\") release");
    let crossed = format!("{}\n{store}", signal("syncscope(\"agent\") release"));
    for wrong in [published("syncscope(\"agent\") monotonic"), published("syncscope(\"workgroup\") release"), crossed] {
        assert!(compared(&release, &wrong).starts_with("mismatch"), "{wrong}");
    }
    assert_eq!(compared(&release, &published("seq_cst")), "preserved null");
}
