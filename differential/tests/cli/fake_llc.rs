//! An llc that misbehaves, and a user who stops the program.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::time::Duration;

use assert_cmd::Command;

use crate::desk::{Desk, constant};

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
    assert_costs_one_result("exec dd if=/dev/zero bs=1048576 seek=300 count=1", "", "llc wrote more than");
}

#[test]
fn an_interrupt_leaves_no_child_and_no_file() {
    let desk = desk("echo $$ > ../../pid.new; mv ../../pid.new ../../pid; exec sleep 60");
    let mut program = desk.command(CHECK).spawn().unwrap();
    let llc = loop {
        assert!(program.try_wait().unwrap().is_none());
        match fs::read_to_string(desk.path("pid")) {
            Ok(id) => break id,
            Err(_) => std::thread::sleep(Duration::from_millis(10)),
        }
    };
    let signal = |name: &str, id: &str| Command::new("sh").args(["-c", &format!("kill -{name} {id}")]).ok().is_ok();
    assert!(signal("INT", &program.id().to_string()));
    assert_eq!((program.wait().unwrap().code(), leftovers(&desk), signal("0", &llc)), (Some(130), 0, false));
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = desk(":").command(CHECK).stdout(writer).stderr(Stdio::piped()).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(141), &b""[..]));
}
