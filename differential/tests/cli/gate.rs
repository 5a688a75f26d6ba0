//! Many tests and two builds: baselines, JUnit and shards.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::desk::{Desk, constant};

/// Each build of llc rewrites its input with `sed`. The constants say what becomes of a function.
const BUILDS: [(&str, &str); 2] = [
    ("old", "s/_e32 1,/_e32 9,/; s/_e32 2,/_e32 9,/; s/V_MOV_B32_e32 4,/V_MOV_B32_e64 4,/"),
    ("new", "s/_e32 1,/_e32 8,/; s/_e32 3,/_e32 9,/; s/V_MOV_B32_e32 4,/V_NOVEL_e32 4,/"),
];

const FUNCTIONS: [&str; 5] = ["steady", "still_wrong", "mended", "broken", "novel"];

fn desk() -> Desk {
    let desk = Desk::with(&[]);
    fs::create_dir(desk.path("tests")).unwrap();
    for (name, value) in FUNCTIONS.into_iter().zip(0..) {
        let text = format!("# RUN: llc -mcpu=gfx900 -run-pass=p %s\n# RUN: not llc %s\n{}", constant(name, value));
        fs::write(desk.path(&format!("tests/{name}.mir")), text).unwrap();
    }
    for (name, edit) in BUILDS {
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = --version ] && echo 'LLVM version 19.1.0' && exit\nsed '{edit}' input.mir\n"
        );
        fs::write(desk.path(name), script).unwrap();
        fs::set_permissions(desk.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    desk
}

const NEWS: [&str; 4] = ["broken became-wrong", "mended became-right", "novel no-longer-decided", "still_wrong known"];

#[test]
fn only_what_two_builds_compile_differently_is_checked() {
    let outcome = desk().run("check tests --llc ./new --against ./old --json");
    assert_eq!(outcome.rows(&["function", "news"]), NEWS);
    outcome.assert_says(1, "1 function with the same code");
    outcome.assert_says(1, "5 RUN lines skipped");
    desk().run("check tests --llc ./new --against ./new").assert_says(0, "5 functions with the same code");
}

#[test]
fn a_baseline_fails_only_on_news() {
    let desk = desk();
    fs::write(desk.path("tests/empty.mir"), "").unwrap();
    let gate = |options: &str| desk.run(&format!("check {options} --baseline accepted.jsonl"));
    gate("tests --llc ./old").assert_says(2, "--update-baseline writes one");
    gate("tests --llc ./old --update-baseline").assert_says(0, "has 3 lines");
    // Neither the number of a RUN line nor the spelling of a path counts.
    fs::write(
        desk.path("tests/mended.mir"),
        format!("# A remark.\n{}", fs::read_to_string(desk.path("tests/mended.mir")).unwrap()),
    )
    .unwrap();
    assert_eq!(gate("./tests --llc ./old").status, 0);

    let outcome = gate("tests --llc ./new --json --out found");
    assert_eq!(
        Vec::from_iter(outcome.rows(&["function", "news"]).into_iter().filter(|row| row != "steady null")),
        NEWS
    );
    assert_eq!(
        Vec::from_iter(desk.path("found").read_dir().unwrap().map(|entry| entry.unwrap().file_name())),
        ["broken"]
    );
    assert_eq!((outcome.status, gate("tests/novel.mir --llc ./new").status), (1, 3));

    gate("tests/mended.mir tests/broken.mir --llc ./new --update-baseline").assert_says(0, "has 3 lines");
    assert!(
        gate("tests --llc ./new").stdout.ends_with("0 became wrong, 0 became right, 1 no longer decided, 2 known\n")
    );
    fs::write(desk.path("accepted.jsonl"), "\n<<<<<<< ours\n").unwrap();
    gate("tests --llc ./new --update-baseline").assert_says(2, "accepted.jsonl:2: this is no line of a baseline");
}

#[test]
fn junit_has_a_case_for_each_function_and_keeps_names_as_text() {
    let desk = desk();
    fs::rename(desk.path("tests/broken.mir"), desk.path("tests/<a>&\u{1}.mir")).unwrap();
    assert_eq!(desk.run("check tests --llc ./new --junit report.xml").status, 1);
    let xml = fs::read_to_string(desk.path("report.xml")).unwrap();
    assert_eq!(["<testcase ", "<failure ", "<skipped "].map(|tag| xml.matches(tag).count()), [10, 2, 6], "{xml}");
    assert!(xml.contains(r#"<testsuite name="tests/&lt;a&gt;&amp;\u{1}.mir" tests="2" failures="1""#), "{xml}");
}

#[test]
fn shards_merge_into_the_report_of_one_process() {
    let desk = desk();
    let shard = |part: &str| desk.run(&format!("check tests --shard {part} --llc ./new --results parts"));
    ["3/3", "1/3"].into_iter().for_each(|part| drop(shard(part)));
    desk.run("merge parts")
        .assert_says(1, "lacks shard 2/3, which did not finish. To run one alone: wavecheck check --shard 2/3 tests");
    shard("2/3");
    for format in ["", " --json", " --verbose"] {
        let [merged, whole] =
            ["merge parts", "check tests --llc ./new"].map(|command| desk.run(&format!("{command}{format}")));
        assert_eq!((merged.status, merged.stdout, merged.stderr), (whole.status, whole.stdout, whole.stderr));
    }
    desk.run("check tests --shard 2/3 --llc ./old --results parts");
    desk.run("merge parts").assert_says(2, "of another command");
}

#[test]
fn an_out_that_cannot_be_written_is_refused_before_any_work() {
    for command in ["check tests", "reduce tests/broken.mir"] {
        let outcome = desk().run(&format!("{command} --llc ./new --out new/found"));
        outcome.assert_says(2, "new/found: cannot write there");
        assert_eq!(outcome.stdout, "");
    }
}
