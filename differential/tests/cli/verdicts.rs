//! Verdicts as text and as JSON, their exit statuses, and saved mismatches.

use serde_json::json;

use crate::desk::{Desk, Outcome, constant, example, function};

/// Shifts each row right by a lane. The first lane of each row gets `edge`.
fn shift(name: &str, edge: u32) -> String {
    function(
        name,
        &format!(
            "%edge:vgpr_32 = V_MOV_B32_e32 {edge}, implicit $exec
             $vgpr0 = V_MOV_B32_dpp %edge, $vgpr1, 273, 15, 15, 0, implicit $exec
             SI_RETURN implicit $vgpr0"
        ),
    )
}

fn differing_edges(name: &str) -> Desk {
    Desk::with(&[("a.mir", &shift(name, 5)), ("b.mir", &shift(name, 7))])
}

#[test]
fn the_first_example_of_the_readme_is_preserved() {
    let desk = Desk::with(&[("a.mir", &example("dpp-combine.mir"))]);
    let outcome = desk.run("check a.mir --pass builtin:dpp-combine --mcpu gfx900");
    assert!(outcome.stdout.ends_with("\n4 preserved\n") && !outcome.stdout.contains("never ran"), "{}", outcome.stdout);
    assert_eq!(outcome.status, 0);
}

#[test]
fn a_mismatch_shows_the_change_the_lanes_and_the_input() {
    let outcome = differing_edges("f").run("diff a.mir b.mir --mcpu gfx900");
    let expected = "\
  - %edge:vgpr_32 = V_MOV_B32_e32 5, implicit $exec
  + %edge:vgpr_32 = V_MOV_B32_e32 7, implicit $exec
$vgpr0, lane 0: 0x00000005 before, 0x00000007 after; 4 of 64 lanes differ
  row 0  X... .... .... ....      X differs  . agrees  - inactive  ? undefined
  row 1  X... .... .... ....
  row 2  X... .... .... ....
  row 3  X... .... .... ....
";
    assert!(outcome.stdout.contains(expected), "{}", outcome.stdout);
    assert!(outcome.labelled("smallest input").starts_with("exec = all"));
    assert_eq!((outcome.status, outcome.labelled("exposed by")), (1, "SI_RETURN implicit $vgpr0"));
}

#[test]
fn json_has_the_documented_keys() {
    let row = differing_edges("f").run("diff a.mir b.mir --mcpu gfx900 --json --seed 9").json();
    let keys = |value: &serde_json::Value| value.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(
        keys(&row),
        "file line function pass mcpu verdict reason detail trials valid_trials never_ran caveats counterexample \
         demangled flags obstacle news"
    );
    let found = &row["counterexample"];
    assert_eq!(
        keys(found),
        "seed trial summary input input_summary lanes changes first_difference exposed_by assumptions folder replay \
         replay_pass element source_line trace"
    );
    assert_eq!([&found["seed"], &found["lanes"]], [&json!(9), &json!("X...............".repeat(4))]);
}

#[test]
fn an_input_fixes_the_trials() {
    let desk = differing_edges("f");
    std::fs::write(desk.path("lane0.json"), r#"{"exec": 1}"#).unwrap();
    let row = desk.run("diff a.mir b.mir --mcpu gfx900 --json --input lane0.json").json();
    assert_eq!(row["counterexample"]["lanes"], format!("X{}", "-".repeat(63)));
}

#[test]
fn code_that_shows_nothing_is_inconclusive() {
    let unseen = |value| function("unseen", &format!("%0:sreg_32 = S_MOV_B32 {value}\nS_ENDPGM 0"));
    let unknown = |value| function("unknown", &format!("V_NO_SUCH_OPCODE {value}"));
    let desk = Desk::with(&[("a.mir", &(unseen(1) + &unknown(1))), ("b.mir", &(unseen(2) + &unknown(2)))]);
    let outcome = desk.run("diff a.mir b.mir --json");
    assert_eq!(outcome.rows(&["reason"]), ["nothing-observed", "unsupported"]);
    assert!(outcome.rows(&["detail"])[1].contains("V_NO_SUCH_OPCODE"));
    assert_eq!(outcome.status, 3);
}

#[test]
fn a_respelling_is_unchanged_only_if_it_means_the_same() {
    let verdict = |before: &str, after: &str| {
        let desk = Desk::with(&[("a.mir", before), ("b.mir", after)]);
        desk.run("diff a.mir b.mir --mcpu gfx900 --json").json()["verdict"].clone()
    };
    let pair = |low: &str, high: &str| {
        function(
            "f",
            &format!(
                "%0:vreg_64 = REG_SEQUENCE $vgpr0, {low}, $vgpr1, {high}\n    $vgpr0 = COPY %0.sub0\nSI_RETURN implicit $vgpr0"
            ),
        )
    };
    assert_eq!(verdict(&pair("3", "11"), &pair("%subreg.sub0", "%subreg.sub1")), "unchanged");
    assert_eq!(verdict(&pair("3", "11"), &pair("%subreg.sub1", "%subreg.sub0")), "mismatch");

    let product = function(
        "f",
        "$vgpr0 = V_MUL_F32_e32 $vgpr0, $vgpr1, implicit $mode, implicit $exec\nSI_RETURN implicit $vgpr0",
    );
    let stating = |flag| {
        product.replace("body:", &format!("machineFunctionInfo: {{ mode: {{ fp32-input-denormals: {flag} }} }}\nbody:"))
    };
    assert_eq!([true, false].map(|flag| verdict(&product, &stating(flag))), ["unchanged", "mismatch"]);
}

#[test]
fn calls_and_exports_show_all_their_operands() {
    let call = "$vgpr0 = V_MOV_B32_e32 BIT, implicit $exec
    $sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu, implicit $vgpr0_vgpr1_vgpr2_vgpr3";
    let export = "EXP_DONE 0, $vgpr0, $vgpr0, $vgpr0, $vgpr0, BIT, 0, 15, implicit $exec";
    for body in [call, export] {
        let [before, after] = ["0", "1"].map(|bit| function("f", &format!("{}\nSI_RETURN", body.replace("BIT", bit))));
        let desk = Desk::with(&[("a.mir", &before), ("b.mir", &after)]);
        assert_eq!(desk.run("diff a.mir b.mir --mcpu gfx900 --json").json()["verdict"], "mismatch", "{body}");
    }
}

#[test]
fn what_ran_follows_exec_within_a_block() {
    let version = |value| {
        let [unrun, run] = ["$vgpr0", "$vgpr1"].map(|to| format!("{to} = V_MOV_B32_e32 {value}, implicit $exec"));
        let body = format!("$exec = S_MOV_B64 0\n{unrun}\nbb.1:\n$exec = S_MOV_B64 -1\n{run}");
        function("f", &format!("{body}\nSI_RETURN implicit $vgpr0"))
    };
    let row = Desk::with(&[("a.mir", &version(1)), ("b.mir", &version(2))]).run("diff a.mir b.mir --json").json();
    let unrun =
        [("-", 1), ("+", 2)].map(|(side, value)| format!("{side} $vgpr0 = V_MOV_B32_e32 {value}, implicit $exec"));
    assert_eq!(row["never_ran"], json!(unrun));
}

#[test]
fn a_change_that_never_ran_is_named() {
    let version = |value| {
        let dead = format!("$vgpr0 = V_MOV_B32_e32 {value}, implicit $exec");
        function("f", &format!("S_BRANCH %bb.2\nbb.1:\n{dead}\nbb.2:\nSI_RETURN implicit $vgpr0"))
    };
    let row = Desk::with(&[("a.mir", &version(1)), ("b.mir", &version(2))]).run("diff a.mir b.mir --json").json();
    assert_eq!(row["verdict"], "preserved");
    assert_eq!(
        row["never_ran"],
        json!(["- $vgpr0 = V_MOV_B32_e32 1, implicit $exec", "+ $vgpr0 = V_MOV_B32_e32 2, implicit $exec"])
    );
}

#[test]
fn a_mismatch_outranks_a_broken_function() {
    let file = |value| function("bad", "$vgpr0 = COPY $nonsense") + &constant("f", value);
    assert_eq!(Desk::with(&[("a.mir", &file(1)), ("b.mir", &file(2))]).run("diff a.mir b.mir").status, 1);
}

#[test]
fn the_number_of_jobs_changes_nothing() {
    let file = |edge: u32| (0..8).map(|number| shift(&format!("f{number}"), edge * number)).collect::<String>();
    let desk = Desk::with(&[("a.mir", &file(1)), ("b.mir", &file(2)), ("c.mir", &example("dpp-combine.mir"))]);
    for (command, rows) in [("diff a.mir b.mir", 8), ("check . --pass builtin:dpp-combine", 20)] {
        let [alone, together] = [1, 4].map(|jobs| desk.run(&format!("{command} --mcpu gfx900 --json --jobs {jobs}")));
        assert_eq!((&alone.stdout, alone.stdout.lines().count()), (&together.stdout, rows));
    }
}

#[test]
fn colour_can_be_forced_and_forbidden() {
    let desk = differing_edges("f");
    let has_colour = |variables: &[&str]| {
        let mut command = desk.command("diff a.mir b.mir --mcpu gfx900");
        command.env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        Outcome::of(command).stdout.contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour), [false, true, false]);
}

#[test]
#[cfg(unix)]
fn a_saved_mismatch_replays_and_is_never_overwritten() {
    let desk = differing_edges("f");
    for folder in ["f", "f-2"] {
        let outcome = desk.run("diff a.mir b.mir --mcpu gfx900 --seed 5 --out=-out");
        assert!(outcome.labelled("replay").contains(&format!("./-out/{folder}/input.json")), "{}", outcome.stdout);
        for command in [outcome.labelled("replay"), &format!("./-out/{folder}/replay.sh")] {
            let replayed = desk.shell(command);
            assert_eq!(replayed.labelled("$vgpr0, lane 0"), outcome.labelled("$vgpr0, lane 0"));
            assert_eq!(replayed.status, 1);
        }
    }
}

#[test]
#[cfg(unix)]
fn a_name_cannot_leave_the_folder_or_break_the_replay() {
    for name in [r"../../up", r"$(touch made); 'x", r"two\nlines\e[2J", "--help", "größe"] {
        let desk = differing_edges(&format!("\"{name}\""));
        let outcome = desk.run("diff a.mir b.mir --mcpu gfx900 --out out");
        assert!(!outcome.stdout.contains('\x1b'), "{name}");
        assert_eq!(desk.shell(outcome.labelled("replay")).status, 1, "{name}");
        assert_eq!((desk.path("out").read_dir().unwrap().count(), desk.path("made").exists()), (1, false), "{name}");
    }
}

#[test]
fn a_lost_wait_is_named_with_its_counter() {
    let version = |wait| {
        let load = "$vgpr1 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec";
        function(
            "f",
            &format!("{load}\n{wait}$vgpr0 = V_NOT_B32_e32 $vgpr1, implicit $exec\nSI_RETURN implicit $vgpr0"),
        )
    };
    let desk = Desk::with(&[("a.mir", &version("S_WAITCNT 49279\n")), ("b.mir", &version(""))]);
    let row = desk.run("diff a.mir b.mir --mcpu gfx900 --json").json();
    assert!(row["detail"].as_str().unwrap().contains("uses $vgpr1 without a wait for lgkmcnt(0)"), "{row}");
    assert_eq!(desk.run("diff b.mir a.mir --mcpu gfx900").status, 0);
}
