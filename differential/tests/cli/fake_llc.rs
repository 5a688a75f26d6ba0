//! An llc that misbehaves, and a user who stops the program.

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use assert_cmd::Command;

use crate::desk::{Desk, Outcome, constant};

const CHECK: &str = "check a.mir --pass p --llc ./llc --json";

/// An llc that prints its input back, unless that has a function named `bad`.
fn desk(misbehaviour: &str) -> Desk {
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && echo 'LLVM version 19.1.0' && exit\n\
         if grep -q '^name: *bad' input.mir; then {misbehaviour}; fi\ncat input.mir\n"
    );
    let desk = Desk::with(&[("a.mir", &["f", "bad", "g"].map(|name| constant(name, 1)).concat()), ("llc", &script)]);
    fs::set_permissions(desk.path("llc"), PermissionsExt::from_mode(0o755)).unwrap();
    desk
}

fn leftovers(desk: &Desk) -> usize {
    desk.path("tmp").read_dir().unwrap().count()
}

#[track_caller]
fn assert_costs_one_result(misbehaviour: &str, options: &str, detail: &str) {
    let desk = desk(misbehaviour);
    let outcome = desk.run(&format!("{CHECK}{options}"));
    assert_eq!(outcome.rows(&["function", "verdict"]), ["f unchanged", "bad inconclusive", "g unchanged"]);
    assert!(outcome.rows(&["reason", "detail"])[1].starts_with(&format!("pass-failed {detail}")), "{}", outcome.stdout);
    assert_eq!((outcome.status, leftovers(&desk)), (3, 0));
}

#[test]
fn a_crash_costs_one_result() {
    assert_costs_one_result("kill -KILL $$", "", "llc ended with signal");
}

#[test]
fn a_hang_costs_one_result() {
    assert_costs_one_result("exec sleep 60", " --timeout 1", "llc did not finish in 1 s");
}

#[test]
fn a_flood_costs_one_result() {
    assert_costs_one_result("exec cat /dev/zero", "", "llc wrote more than");
}

/// Makes llc a wrapper, whose child holds a pipe open for as long as it lives.
const WRAPPER: &str = "sleep 600 > ../../pipe";

/// Acts on the program once llc's child has started, and returns once that child has ended.
fn outlive_child(options: &str, act: impl FnOnce(&mut Child)) -> (Option<i32>, usize) {
    let desk = desk(WRAPPER);
    assert_eq!(desk.shell("mkfifo pipe").status, 0);
    let mut program = desk.command(&format!("{CHECK} --function bad{options}")).stdout(Stdio::null()).spawn().unwrap();
    let mut pipe = fs::File::open(desk.path("pipe")).unwrap();
    act(&mut program);
    let start = Instant::now();
    assert_eq!(pipe.read(&mut [0]).unwrap(), 0);
    assert!(start.elapsed() < Duration::from_secs(500), "the child ran to its end");
    (program.wait().unwrap().code(), leftovers(&desk))
}

#[test]
fn an_interrupt_leaves_no_child_and_no_file() {
    let interrupt =
        |program: &mut Child| drop(Command::new("sh").args(["-c", &format!("kill -INT {}", program.id())]).unwrap());
    assert_eq!(outlive_child("", interrupt), (Some(130), 0));
}

#[test]
fn no_child_outlives_a_timeout_or_a_kill() {
    assert_eq!(outlive_child(" --timeout 1", |_| {}), (Some(3), 0));
    assert_eq!(outlive_child("", |program| program.kill().unwrap()).0, None);
}

#[test]
fn an_llc_that_is_too_old_is_passed_over_or_refused() {
    let desk = desk(":");
    fs::write(desk.path("a.ll"), "define void @f() {\n  ret void\n}\n").unwrap();
    fs::copy(desk.path("llc"), desk.path("llc-19")).unwrap();
    fs::write(desk.path("llc"), "#!/bin/sh\necho 'LLVM version 14.0.6'\n").unwrap();
    desk.run("check a.ll --mcpu gfx900 --llc ./llc").assert_says(2, "needs llc 15 or later");
    let mut command = desk.command("check a.ll --mcpu gfx900");
    command.env("PATH", desk.path(""));
    assert!(Outcome::of(command).stderr.contains("llc-19 (LLVM version 19.1.0); --llc names another"));
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = desk(":").command(CHECK).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(141), &b""[..]));
}
