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
    desk.run("check a.mir --pass no-such-pass --llc llc-19").assert_says(2, "has no pass no-such-pass");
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

/// The verdicts on a module's pipeline, but for `unchanged` and `preserved`.
fn surprises(module: &str, options: &str) -> Vec<String> {
    let rows = Desk::with(&[("a.ll", module)]).run(&format!("check a.ll --json {options}")).rows(&["pass", "verdict"]);
    assert!(rows.iter().any(|row| row.ends_with("preserved")), "{rows:?}");
    rows.into_iter().filter(|row| !row.ends_with("unchanged") && !row.ends_with("preserved")).collect()
}

#[test]
#[ignore = "needs llc-19"]
fn an_intrinsic_that_is_newer_than_llc_is_no_miscompile() {
    let module = "declare float @llvm.maximumnum.f32(float, float)
        define float @f(float %a, float %b) {
          %m = call float @llvm.maximumnum.f32(float %a, float %b)
          ret float %m
        }";
    assert_eq!(surprises(module, "--mcpu gfx900 --llc llc-19"), ["amdgpu-isel inconclusive"]);
}

#[test]
#[ignore = "needs llc-19 and llc-22"]
fn a_uniform_argument_is_found_where_each_version_puts_it() {
    let module = "define i32 @f(i32 inreg %a, [3 x i32] inreg %b) {
          %last = extractvalue [3 x i32] %b, 2
          %difference = sub i32 %a, %last
          ret i32 %difference
        }";
    let for_older_runtime =
        format!("{module}\n!llvm.module.flags = !{{!0}}\n!0 = !{{i32 1, !\"amdhsa_code_object_version\", i32 400}}");
    for (module, llc) in [(module, "llc-19"), (&for_older_runtime, "llc-19"), (module, "llc-22")] {
        assert_eq!(surprises(module, &format!("--mcpu gfx900 --llc {llc}")), [""; 0], "{llc}");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn narrow_arguments_on_the_stack_raise_no_alarm() {
    let module = "declare void @g(<32 x i32>, i1, i8, <3 x i16>, i48, <2 x i8>, half, ptr)
        define void @f(i1 %a, i8 %b, <3 x i16> %c, i48 %d, <2 x i8> %e, half %h, ptr %p) {
          call void @g(<32 x i32> zeroinitializer, i1 %a, i8 %b, <3 x i16> %c, i48 %d, <2 x i8> %e, half %h, ptr %p)
          ret void
        }";
    for options in ["--mcpu gfx900", "--mcpu gfx1100", "--mcpu gfx942 -- -global-isel"] {
        assert_eq!(surprises(module, options), [""; 0], "{options}");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn a_kernel_argument_of_three_odd_elements_may_be_read_as_four() {
    let module = "define amdgpu_kernel void @widen(ptr addrspace(1) %out, <3 x i27> %narrow) {
          %wide = zext <3 x i27> %narrow to <3 x i32>
          store <3 x i32> %wide, ptr addrspace(1) %out
          ret void
        }";
    assert_eq!(surprises(module, "--mcpu gfx90a --llc llc-22"), [""; 0]);
}

#[test]
#[ignore = "needs llc-22"]
fn a_missing_save_is_the_fault_of_the_frame_layout_even_if_that_adds_nothing() {
    let module = "define i32 @mark(i32 %old) {
          %new = call i32 @llvm.amdgcn.writelane(i32 7, i32 9, i32 %old)
          ret i32 %new
        }";
    assert_eq!(surprises(module, "--mcpu gfx1030 --llc llc-22"), ["prologepilog mismatch"]);
    let desk = Desk::with(&[("mark.ll", module), ("same.ll", "define i32 @same(i32 %x) {\n  ret i32 %x\n}\n")]);
    assert_eq!(desk.run("check mark.ll --mcpu gfx1030 --llc llc-22 --out saved").status, 1);
    assert_eq!(desk.run("diff saved/mark/before.mir saved/mark/after.mir --mcpu gfx1030").status, 1);
    let rows = desk.run("check same.ll --json --mcpu gfx1030 --llc llc-22").rows(&["pass", "verdict"]);
    assert!(rows.contains(&"prologepilog unchanged".to_owned()), "{rows:?}");
}

#[test]
#[ignore = "needs llc-22"]
fn a_loop_may_stand_in_for_an_atomic_that_reads_a_computed_nan() {
    let module = "define i32 @f(float %x, ptr addrspace(1) inreg %p) {
          %scaled = fmul float %x, 3.0
          %bits = bitcast float %scaled to i32
          %old = atomicrmw nand ptr addrspace(1) %p, i32 %bits monotonic
          ret i32 %old
        }";
    assert_eq!(surprises(module, "--mcpu gfx90a --llc llc-22 --pass atomic-expand"), [""; 0]);
}

#[test]
#[ignore = "needs llc-22"]
fn the_trap_in_a_function_whose_lds_no_kernel_allocates_is_no_miscompile() {
    let module = "@counter = internal addrspace(3) global i32 poison
        define i32 @read() {
          %count = load i32, ptr addrspace(3) @counter
          ret i32 %count
        }";
    assert_eq!(surprises(module, "--mcpu gfx90a --llc llc-22"), ["amdgpu-isel inconclusive"]);
}

#[test]
#[ignore = "needs llc-22"]
fn llc_never_runs_past_an_early_stop() {
    let llc = r#"#!/bin/sh
        exec llc-22 "$@" | tee -a "$(dirname "$0")/printed""#;
    let desk = Desk::with(&[("a.ll", "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n"), ("llc", llc)]);
    assert_eq!(desk.shell("chmod +x llc").status, 0);
    assert_eq!(desk.run("check a.ll --mcpu gfx900 --llc ./llc -- -global-isel -stop-after=irtranslator").status, 0);
    let printed = std::fs::read_to_string(desk.path("printed")).unwrap();
    assert!(printed.contains("legalized:       false") && !printed.contains("legalized:       true"), "{printed}");
}

#[test]
#[ignore = "needs llc-22"]
fn a_dot_product_of_bytes_is_decided_in_each_of_its_encodings() {
    let module = "define i32 @f(i32 %a, i32 %b, i32 %c) {
          %sum = call i32 @llvm.amdgcn.sdot4(i32 %a, i32 %b, i32 %c, i1 false)
          ret i32 %sum
        }";
    for processor in ["gfx906", "gfx90a", "gfx1030", "gfx1100"] {
        assert_eq!(surprises(module, &format!("--mcpu {processor} --llc llc-22")), [""; 0], "{processor}");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn an_infinite_half_has_a_defined_quotient() {
    let module = "define i32 @f(i1 %is_infinite) {
          %x = select i1 %is_infinite, <2 x half> splat (half 0xHFC00), <2 x half> splat (half 6.0)
          %third = fdiv <2 x half> %x, splat (half 3.0)
          %bits = bitcast <2 x half> %third to i32
          %frozen = freeze i32 %bits
          ret i32 %frozen
        }";
    assert_eq!(surprises(module, "--mcpu gfx90a --llc llc-22 -- -global-isel"), [""; 0]);
}

#[test]
#[ignore = "needs llc-22"]
fn the_id_along_an_axis_of_one_needs_no_register() {
    let module = "define amdgpu_kernel void @row(ptr addrspace(1) %out) !reqd_work_group_size !0 {
          %y = call i32 @llvm.amdgcn.workitem.id.y()
          store i32 %y, ptr addrspace(1) %out
          ret void
        }
        !0 = !{i32 64, i32 1, i32 1}";
    assert_eq!(surprises(module, "--mcpu gfx900 --llc llc-22 -- -global-isel"), [""; 0]);
}

#[test]
#[ignore = "needs llc-22"]
fn a_caller_keeps_the_promise_of_an_extended_argument() {
    let module = "define <4 x i8> @put(<4 x i8> %bytes, i8 zeroext %new) {
          %changed = insertelement <4 x i8> %bytes, i8 %new, i32 2
          ret <4 x i8> %changed
        }";
    assert_eq!(surprises(module, "--mcpu gfx90a --llc llc-22 -- -global-isel"), [""; 0]);
}

#[test]
#[ignore = "needs llc-22"]
fn an_operation_that_only_the_scalar_unit_has_takes_a_uniform_operand() {
    let module = "define i64 @doubled(i32 %mask) {
          %wide = call i64 @llvm.amdgcn.s.bitreplicate(i32 %mask)
          ret i64 %wide
        }";
    assert_eq!(surprises(module, "--mcpu gfx1100 --llc llc-22"), [""; 0]);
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

#[test]
#[ignore = "needs llc-22"]
fn a_pass_is_checked_under_each_run_line_and_a_misspelt_one_is_refused() {
    let lines = "; DEFINE: %{llc} = llc -mtriple=amdgcn < %s\n; RUN: %{llc} -mcpu=fiji && %{llc} -mcpu=gfx1030\n";
    let desk = Desk::with(&[("a.ll", &format!("{lines}{SCALING_KERNEL}"))]);
    assert_eq!(desk.run("check a.ll --pass amdgpu-isel --llc llc-22 --json").rows(&["mcpu"]), ["fiji", "gfx1030"]);
    desk.run("check a.ll --pass machine-sinc --llc llc-22").assert_says(2, "did you mean machine-sink?");
    desk.run("check a.ll --mcpu gfx900 --llc llc-22 -- -no-such-flag").assert_says(2, "Unknown command line argument");
}

#[test]
#[ignore = "needs llc-22"]
fn a_reduction_gives_up_on_candidates_that_run_away() {
    let llc = r#"#!/bin/sh
        grep -qs 'candidate\.1' input.ll || exec llc-22 "$@"
        echo >> "$(dirname "$0")/floods"
        exec cat /dev/zero"#;
    let desk = Desk::with(&[("a.ll", SCALING_KERNEL), ("llc", llc)]);
    assert_eq!(desk.shell("chmod +x llc").status, 0);
    assert_eq!(desk.run("reduce a.ll --mcpu gfx900 --llc ./llc --out small").status, 1);
    assert_eq!(desk.run("check small/scale_by_neighbour/llc-input.ll --llc llc-22").status, 1);
    let floods = std::fs::read_to_string(desk.path("floods")).unwrap().lines().count();
    assert!((1..=8).contains(&floods), "{floods}");
}

#[test]
#[ignore = "needs llc-22"]
fn bitcode_is_reduced_to_a_report_without_the_rest_of_its_module() {
    let secret =
        "@recipe = addrspace(1) global i32 7\ndefine ptr addrspace(1) @secret() {\n  ret ptr addrspace(1) @recipe\n}\n";
    let desk = Desk::with(&[("a.ll", &format!("{secret}{SCALING_KERNEL}"))]);
    assert_eq!(desk.shell("llvm-as-22 a.ll").status, 0);
    assert_eq!(desk.run("reduce a.bc --mcpu gfx900 --llc llc-22 --out ir").status, 1);
    assert_eq!(desk.run("check a.ll --mcpu gfx900 --llc llc-22 --out whole").status, 1);
    assert_eq!(desk.run("reduce whole/scale_by_neighbour/before.mir --llc llc-22 --out mir").status, 1);
    for (folder, input) in [("ir/scale_by_neighbour", "llc-input.ll"), ("mir/scale_by_neighbour", "before.mir")] {
        assert_eq!(desk.shell(&format!("grep -r -e secret -e recipe {folder}")).stdout, "");
        assert_eq!(desk.run(&format!("check {folder}/{input} --llc llc-22")).status, 1);
        let report = std::fs::read_to_string(desk.path(&format!("{folder}/report.md"))).unwrap();
        assert!(
            ["gcn-dpp-combine", "LLVM version 22", "RUN: llc"].iter().all(|fact| report.contains(fact)),
            "{report}"
        );
    }
    let reduced = std::fs::read_to_string(desk.path("ir/scale_by_neighbour/llc-input.ll")).unwrap();
    assert!(!reduced.contains("load") && !reduced.contains("store"), "{reduced}");
}

#[test]
#[ignore = "needs llc-22"]
fn a_mutated_corpus_gives_one_folder_for_a_cause_across_campaigns() {
    let desk = Desk::with(&[("a.ll", include_str!("../../../examples/float-to-bool.ll"))]);
    let folders = || Vec::from_iter(desk.path("found").read_dir().unwrap().map(|entry| entry.unwrap().file_name()));
    let campaign = || {
        desk.run(
            "fuzz --corpus a.ll --mcpu gfx900 --llc llc-22 --cases 8 --timeout 60 --out found --json -- -global-isel=0",
        )
    };
    assert!(campaign().rows(&["verdict", "pass"]).contains(&"mismatch amdgpu-isel".to_owned()));
    let first = folders();
    assert!(first.contains(&"amdgpu_isel_fptoui_half".into()), "{first:?}");
    assert_eq!((campaign().status, folders()), (1, first));
}

#[test]
#[ignore = "needs llc-19 and llc-22"]
fn llc_reads_all_generated_ir() {
    for (llc, cpu) in [("llc-19", "fiji"), ("llc-22", "gfx1100")] {
        let options = "--cases 16 --trials 2 --timeout 60 --out found --json -- -global-isel=0 -O1";
        let rows =
            Desk::with(&[]).run(&format!("fuzz --stage ir --mcpu {cpu} --llc {llc} {options}")).rows(&["reason"]);
        assert!(rows.len() == 16 && !rows.contains(&"invalid-mir".to_owned()), "{llc}: {rows:?}");
    }
}

#[test]
#[ignore = "needs llc-22"]
fn an_acquire_need_not_empty_the_caches_where_llc_is_told_so() {
    let file = "; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=gfx900 -amdgcn-skip-cache-invalidations < %s\n\
                define i32 @f(ptr addrspace(1) %p) {\n%v = load atomic i32, ptr addrspace(1) %p acquire, align 4\nret i32 %v\n}\n";
    let rows = Desk::with(&[("a.ll", file)]).run("check a.ll --llc llc-22 --json").rows(&["pass", "verdict"]);
    assert!(rows.contains(&"si-memory-legalizer preserved".to_owned()), "{rows:?}");
}

#[test]
#[ignore = "needs llc-22"]
fn a_loop_may_stand_in_for_an_atomic_whose_operand_can_be_poison() {
    let file = "define i32 @f(float %x, ptr addrspace(1) inreg %p) {\n%v = fptoui float %x to i32\n\
                %r = atomicrmw nand ptr addrspace(1) %p, i32 %v monotonic\nret i32 %r\n}\n";
    let outcome =
        Desk::with(&[("a.ll", file)]).run("check a.ll --mcpu gfx803 --llc llc-22 --pass atomic-expand --json");
    assert_eq!(outcome.rows(&["verdict"]), ["preserved"]);
}
