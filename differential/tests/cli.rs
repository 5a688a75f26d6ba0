//! The program as its users call it.

use std::fs;
use std::path::PathBuf;

use assert_cmd::Command;
use serde_json::Value;
use tempfile::TempDir;

/// A folder of files, in which the program runs.
struct Desk(TempDir);

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(TempDir::new().unwrap());
        fs::create_dir(desk.path("tmp")).unwrap();
        files.iter().for_each(|(name, text)| fs::write(desk.path(name), text).unwrap());
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, line: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_wavecheck"));
        command.args(line.split(' ')).current_dir(self.path("")).env("TMPDIR", self.path("tmp"));
        command.env_remove("LLC").env_remove("CLICOLOR_FORCE");
        command
    }

    fn run(&self, line: &str) -> Outcome {
        let output = Command::from_std(self.command(line)).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Outcome { status: output.status.code().unwrap(), stdout, stderr }
    }
}

impl Outcome {
    /// The given keys of each JSON line, joined by spaces.
    fn rows(&self, keys: &[&str]) -> Vec<String> {
        let rows = self.stdout.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        rows.map(|row| keys.iter().map(|key| cell(&row[key])).collect::<Vec<_>>().join(" ")).collect()
    }

    #[track_caller]
    fn assert_says(&self, status: i32, message: &str) {
        assert!(self.status == status && self.stderr.contains(message), "status {}: {}", self.status, self.stderr);
    }
}

fn function(name: &str, instructions: &str) -> String {
    let body: String = instructions.lines().map(|line| format!("    {}\n", line.trim())).collect();
    format!("---\nname: {name}\nbody: |\n  bb.0:\n{body}...\n")
}

fn constant(name: &str, value: u32) -> String {
    function(name, &format!("$vgpr0 = V_MOV_B32_e32 {value}, implicit $exec\nS_ENDPGM 0, implicit $vgpr0"))
}

#[test]
fn equal_functions_are_unchanged_however_they_are_saved() {
    let saved_elsewhere = format!("\u{feff}{}", constant("f", 1).replace('\n', " \r\n"));
    let outcome = Desk::with(&[("a.mir", &constant("f", 1)), ("b.mir", &saved_elsewhere)])
        .run("diff a.mir b.mir --json --mcpu fiji");
    assert_eq!(outcome.rows(&["file", "line", "function", "mcpu", "verdict"]), ["a.mir null f fiji unchanged"]);
    assert_eq!(outcome.status, 0);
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
fn later_processors_and_skipped_lines_need_no_llc() {
    let file = format!("# RUN: not llc %s\n# RUN: llc -mcpu=gfx1030 -run-pass=a,b %s\n{}", constant("f", 1));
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
    desk.run("check a.mir").assert_says(3, "no RUN line");
}

#[test]
fn completions_know_the_options() {
    assert!(Desk::with(&[]).run("completions bash").stdout.contains("--mcpu"));
}

#[cfg(unix)]
mod with_a_fake_llc {
    use std::os::unix::fs::PermissionsExt;
    use std::process::Stdio;
    use std::time::Duration;

    use super::*;

    const CHECK: &str = "check a.mir --pass p --llc ./llc --json";

    /// An llc that prints its input back, unless that has a function named `bad`.
    fn desk(misbehaviour: &str) -> Desk {
        let script = format!(
            "#!/bin/sh\n[ \"$1\" = --version ] && echo 'LLVM version 19.1.0' && exit\n\
             if grep -q '^name: *bad' input.mir; then {misbehaviour}; fi\ncat input.mir\n"
        );
        let desk =
            Desk::with(&[("a.mir", &["f", "bad", "g"].map(|name| constant(name, 1)).concat()), ("llc", &script)]);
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
        assert!(
            outcome.rows(&["reason", "detail"])[1].starts_with(&format!("pass-failed {detail}")),
            "{}",
            outcome.stdout
        );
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
}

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
