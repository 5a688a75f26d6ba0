//! Files and options that are odd or wrong.

use crate::desk::{Desk, constant, function};

#[test]
fn equal_functions_are_unchanged_however_they_are_saved() {
    let saved_elsewhere = format!("\u{feff}{}", constant("f", 1).replace(' ', "\u{a0}").replace('\n', " \r\n"));
    let outcome = Desk::with(&[("a.mir", &constant("f", 1)), ("b.mir", &saved_elsewhere)])
        .run("diff a.mir b.mir --json --mcpu fiji");
    assert_eq!(outcome.rows(&["file", "line", "function", "mcpu", "verdict"]), ["a.mir null f fiji unchanged"]);
    assert_eq!(outcome.status, 0);
}

#[test]
fn the_colours_of_a_terminal_are_ignored() {
    let coloured = constant("f", 1).replace("name", "\x1b[1;31mname\x1b[0m\x1b[K");
    let outcome = Desk::with(&[("a.mir", &constant("f", 1)), ("b.mir", &coloured)]).run("diff a.mir b.mir --json");
    assert_eq!(outcome.rows(&["function", "verdict"]), ["f unchanged"]);
}

#[test]
fn length_alone_does_not_use_up_the_steps() {
    let long = |last: &str| {
        function("f", &format!("{}{last}\n    SI_RETURN implicit $sgpr0", "S_BARRIER\n    ".repeat(51_000)))
    };
    let (before, after) = (long("$sgpr0 = COPY $sgpr1"), long("$sgpr0 = S_MOV_B32 $sgpr1"));
    let outcome = Desk::with(&[("a.mir", &before), ("b.mir", &after)]).run("diff a.mir b.mir --json --trials 2");
    assert_eq!(outcome.rows(&["verdict", "valid_trials"]), ["preserved 2"]);
}

#[test]
fn a_search_finds_files_however_they_are_named_and_their_lines_end() {
    let file = format!("# RUN: llc -mcpu=gfx1250 -run-pass=p %s\n{}", constant("f", 1)).replace('\n', "\r");
    assert_eq!(
        Desk::with(&[("Prüfung.MIR", &file)]).run("check . --json").rows(&["file", "pass"]),
        ["./Prüfung.MIR p"]
    );
}

#[test]
fn unusable_files_get_a_message_that_names_the_cause() {
    let foreign = format!("--- |\n  target triple = \"x86_64--\"\n...\n{}", constant("f", 1));
    let desk = Desk::with(&[
        ("f.mir", &constant("f", 1)),
        ("g.mir", &constant("g", 1)),
        ("empty.mir", "\n"),
        ("binary.mir", "\0\x01"),
        ("x86.mir", &foreign),
    ]);
    for (file, cause) in [
        ("empty", "is empty"),
        ("binary", "binary file"),
        ("x86", "not for AMDGPU"),
        ("absent", "absent.mir: "),
        ("g", "matched by name"),
    ] {
        desk.run(&format!("diff f.mir {file}.mir")).assert_says(2, cause);
    }
}

#[test]
fn a_syntax_error_costs_one_function() {
    let file = function("bad", "$vgpr0 = COPY $nonsense") + &constant("good", 1);
    let outcome = Desk::with(&[("a.mir", &file)]).run("diff a.mir a.mir --json");
    outcome.assert_says(2, "a.mir:5:");
    outcome.assert_says(2, "COPY $nonsense");
    assert_eq!(
        outcome.rows(&["function", "verdict", "reason"]),
        ["good unchanged null", "bad inconclusive invalid-mir"]
    );
}

#[test]
fn names_cannot_steer_the_terminal() {
    let outcome = Desk::with(&[("a.mir", &constant("\"f\\e[2J\"", 1))]).run("diff a.mir a.mir");
    assert!(outcome.stdout.contains("@f\\u{1b}[2J"), "{}", outcome.stdout);
}

#[test]
fn a_quoted_line_cannot_steer_the_terminal() {
    let outcome = Desk::with(&[("a.mir", &function("f", "S_NOP $\x1b[2J\u{9b}2J"))]).run("run a.mir");
    outcome.assert_says(2, "S_NOP $");
    assert!(!outcome.stderr.contains(['\x1b', '\u{9b}']), "{:?}", outcome.stderr);
}

#[test]
fn later_processors_and_skipped_lines_need_no_llc() {
    let file = format!("# RUN: not llc %s\n# RUN: llc -mcpu=gfx1250 -run-pass=a,b %s\n{}", constant("f", 1));
    let outcome = Desk::with(&[("a.mir", &file)]).run("check . --json --llc ./absent");
    assert_eq!(outcome.rows(&["file", "line", "pass", "reason"]), ["./a.mir 2 a,b unsupported-target"]);
    outcome.assert_says(3, "a.mir:1: skipped this RUN line: it expects llc to fail");
}

#[test]
fn wrong_usage_says_what_to_do() {
    let desk = Desk::with(&[("a.mir", &constant("f", 1))]);
    desk.run("check a.mir --pass p --llc ./absent").assert_says(2, "--llc or $LLC");
    desk.run("check a.mir --pass builtin:absent").assert_says(2, "there is no pass builtin:absent");
    desk.run("check a.mir --mcpu gfx900").assert_says(2, "name a pass with --pass");
    desk.run("check a.mir --jobs 513").assert_says(2, "1..=512");
    desk.run("check a.mir").assert_says(3, "no RUN line");
}

#[test]
fn completions_know_the_options() {
    assert!(Desk::with(&[]).run("completions bash").stdout.contains("--mcpu"));
}
