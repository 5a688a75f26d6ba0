//! LLVM's own passes.

use crate::desk::{Desk, constant, example, function};

#[test]
#[ignore = "needs llc-19"]
fn a_function_that_llc_refuses_does_not_stop_the_others() {
    let file =
        function("unknown", "V_NO_SUCH_OPCODE") + &function("invalid", "$vgpr0 = S_MOV_B32 1") + &constant("good", 1);
    let desk = Desk::with(&[("a.mir", &file)]);
    let outcome = desk.run("check a.mir --pass si-fold-operands --mcpu gfx900 --llc llc-19 --json");
    assert_eq!(outcome.rows(&["function", "reason"]), ["unknown pass-failed", "invalid pass-failed", "good null"]);
    desk.run("check a.mir --pass no-such-pass --llc llc-19").assert_says(2, "no-such-pass is not registered");
}

#[test]
#[ignore = "needs llc-15, llc-19 and llc-22"]
fn a_pipeline_is_checked_up_to_its_stop() {
    let file = "; RUN: llc -global-isel -mcpu=gfx900 -stop-after=regbankselect < %s\n\
                define i32 @f(i32 %x) {\n  %y = mul i32 %x, %x\n  ret i32 %y\n}\n";
    let desk = Desk::with(&[("a.ll", file)]);
    for llc in ["llc-15", "llc-19", "llc-22"] {
        let passes = desk.run(&format!("check a.ll --json --llc {llc}")).rows(&["pass"]);
        assert!(passes.last().unwrap().ends_with("regbankselect"), "{llc}: {passes:?}");
        let outcome = desk.run(&format!("check a.ll --llc {llc} --mcpu gfx900 -- -stop-after=legalizer"));
        assert!(outcome.stderr.contains("no pass legalizer to stop at"), "{llc}: {}", outcome.stderr);
    }
}

#[test]
#[ignore = "needs llc-15, llc-19 and llc-22"]
fn the_dpp_combiner_is_caught_and_its_mistake_replays() {
    for llc in ["llc-15", "llc-19", "llc-22"] {
        let desk = Desk::with(&[("a.mir", &example("mul24-identity.mir"))]);
        let outcome = desk.run(&format!("check a.mir --pass gcn-dpp-combine --mcpu gfx900 --llc {llc} --out out"));
        assert!(outcome.labelled("mismatch").starts_with("gcn-dpp-combine changed @amplify"), "{llc}");
        assert!(outcome.stdout.contains("row 3  .... XXXX .... XXXX"), "{llc}: {}", outcome.stdout);
        assert_eq!((outcome.status, desk.shell(outcome.labelled("replay")).status), (1, 1), "{llc}");
        assert_eq!(desk.shell(outcome.labelled("replay the pass")).status, 0, "{llc}");
        assert_eq!(
            desk.run("diff out/amplify/after.mir out/amplify/llc-output.mir --json").json()["verdict"],
            "unchanged"
        );
        assert_eq!(desk.shell("out/amplify/replay-pass.sh").status, 1, "{llc}");
    }
}

/// The last lane of each row has no neighbour and scales by 1, which the combiner takes for an identity.
const SCALING_KERNEL: &str = "
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
declare i32 @llvm.amdgcn.mul.u24(i32, i32)
declare i32 @llvm.amdgcn.workitem.id.x()

define amdgpu_kernel void @scale_by_neighbour(ptr addrspace(1) %data) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = getelementptr i32, ptr addrspace(1) %data, i32 %lane
  %value = load i32, ptr addrspace(1) %place
  %right = call i32 @llvm.amdgcn.update.dpp.i32(i32 1, i32 %lane, i32 257, i32 15, i32 15, i1 false)
  %scaled = call i32 @llvm.amdgcn.mul.u24(i32 %right, i32 %value)
  store i32 %scaled, ptr addrspace(1) %place
  ret void
}
";

#[test]
#[ignore = "needs llc-19 and llc-22"]
fn a_pipeline_names_only_the_guilty_pass() {
    for llc in ["llc-19", "llc-22"] {
        let desk = Desk::with(&[("a.ll", SCALING_KERNEL)]);
        let outcome = desk.run(&format!("check a.ll --mcpu gfx900 --llc {llc} --out out"));
        assert_eq!((outcome.status, outcome.labelled("mismatches in")), (1, "gcn-dpp-combine"), "{llc}");
        assert!(!outcome.stdout.contains("inconclusive"), "{llc}: {}", outcome.stdout);
        assert!(outcome.labelled("exposed by").starts_with("GLOBAL_STORE_DWORD"), "{llc}");
        let replayed = desk.shell(outcome.labelled("replay"));
        assert_eq!(replayed.labelled("first difference"), outcome.labelled("first difference"), "{llc}");
        assert_eq!(desk.shell("out/scale_by_neighbour/replay-pass.sh").status, 1, "{llc}");
    }
}

#[test]
#[ignore = "needs llc-15, llc-19 and llc-22"]
fn pasted_dumps_can_be_compared() {
    for llc in ["llc-15", "llc-19", "llc-22"] {
        let desk = Desk::with(&[("a.mir", &example("mul24-identity.mir"))]);
        for when in ["before", "after"] {
            let flags = "-mtriple=amdgcn -mcpu=gfx900 -start-before=gcn-dpp-combine";
            desk.shell(&format!("{llc} {flags} -print-{when}=gcn-dpp-combine a.mir 2> {when}.txt"));
        }
        let row = desk.run("diff before.txt after.txt --mcpu gfx900 --json").json();
        assert_eq!(row["counterexample"]["lanes"], "....XXXX".repeat(8), "{llc}: {row}");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn selection_is_checked_against_the_ir() {
    let desk = Desk::with(&[("a.ll", include_str!("../../../examples/float-to-bool.ll"))]);
    let rows = desk.run("check a.ll --mcpu gfx900 --llc llc-22 --json --out found").rows(&["verdict", "pass"]);
    assert_eq!(Vec::from_iter(rows.iter().filter(|row| row.starts_with("mismatch"))), ["mismatch amdgpu-isel"]);
    let replay = "diff found/reaches_one/before.ll found/reaches_one/after.mir --input found/reaches_one/input.json";
    assert_eq!(desk.run(replay).status, 1);
    assert_eq!(desk.run("check found/reaches_one/llc-input.ll --llc llc-22").status, 1);
}
