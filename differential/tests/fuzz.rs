//! Short seeded campaigns, through the library and through the program.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use assert_cmd::Command;
use proptest::prelude::Strategy;
use proptest::test_runner::{Config, RngAlgorithm, TestCaseError, TestError, TestRng, TestRunner};
use serde_json::Value;
use wavecheck::fuzz::{Campaign, Case, Limit, Outcome, Profile, Stage, Statistics, Subject, ir_programs, programs};
use wavecheck::isa::mir::{Function, Instruction, Module, Operand};
use wavecheck::isa::{Dialect, Target};
use wavecheck::pass::builtin;
use wavecheck::{Checker, Pass, PassFailure, Verdict};

fn checker(target: Target) -> Checker {
    let mut checker = Checker::new(target);
    (checker.dialect, checker.trials) = (Some(Dialect::LLVM_22), Some(24));
    checker
}

fn campaign(pass: &dyn Pass, target: Target, cases: u64) -> (Vec<Case>, Statistics) {
    let subject = Subject::new(pass, Profile::for_pass(pass.name()).unwrap());
    let (mut all, mut statistics) = (Vec::new(), Statistics::default());
    Campaign::new(checker(target), vec![subject], Limit::Cases(cases)).run(|case| {
        statistics.add(&case.outcome);
        all.push(case);
    });
    (all, statistics)
}

fn findings(cases: &[Case]) -> Vec<(u64, &Function)> {
    let found = cases.iter().filter_map(|case| match &case.outcome {
        Outcome::Found(_, miscompile) => Some((case.number, &miscompile.before)),
        _ => None,
    });
    found.collect()
}

#[test]
fn each_built_in_pass_preserves_generated_programs() {
    for name in builtin::NAMES {
        for cpu in ["gfx803", "gfx900"] {
            let (cases, statistics) = campaign(builtin::by_name(name).unwrap().as_ref(), cpu.parse().unwrap(), 120);
            if let Some((_, function)) = findings(&cases).first() {
                panic!("{name} on {cpu} miscompiles\n{function}");
            }
            assert!(statistics.decided >= 30, "{name} on {cpu}: {statistics}");
        }
    }
}

#[test]
fn proptest_shrinks_a_failing_program_to_a_few_instructions() {
    let (target, dialect) = (Target::GFX900, Dialect::LLVM_22);
    let runner = || {
        TestRunner::new_with_rng(
            Config { failure_persistence: None, ..Config::default() },
            TestRng::deterministic_rng(RngAlgorithm::ChaCha),
        )
    };
    let functions = programs(Profile::new(Stage::Generic), target, dialect).prop_map(|function| function.to_string());
    let modules = ir_programs(target, dialect);
    // One step is left, which in IR may be a whole loop.
    for (strategy, culprit, most) in [(functions.boxed(), "G_MUL ", 12), (modules.boxed(), " mul ", 24)] {
        let result =
            runner().run(&strategy, |text| if text.contains(culprit) { Err(TestCaseError::fail("")) } else { Ok(()) });
        let Err(TestError::Fail(_, small)) = result else { panic!("nothing has {culprit}") };
        assert!(small.lines().filter(|line| line.contains(" = ")).count() <= most, "{small}");
    }
}

/// The DPP combiner, with a slip in each instruction that it makes.
struct Slipping(fn(&mut Instruction));

impl Pass for Slipping {
    fn name(&self) -> &str {
        "builtin:dpp-combine"
    }

    fn run(&self, function: &mut Function, target: Target) -> Result<(), PassFailure> {
        let original: Vec<_> = function.instructions().cloned().collect();
        builtin::by_name("dpp-combine").unwrap().run(function, target)?;
        let instructions = function.blocks.iter_mut().flat_map(|block| &mut block.instructions);
        instructions.filter(|made| made.opcode.ends_with("_dpp") && !original.contains(made)).for_each(self.0);
        Ok(())
    }
}

fn forgets_bound_control(combined: &mut Instruction) {
    *combined.operands.last_mut().unwrap() = Operand::Immediate(0);
}

fn confuses_min_and_max(combined: &mut Instruction) {
    combined.opcode = combined.opcode.replace("V_MIN_", "V_MAX_");
}

#[test]
fn a_broken_combiner_is_caught_and_reduced() {
    for slip in [forgets_bound_control, confuses_min_and_max] {
        let (cases, statistics) = campaign(&Slipping(slip), Target::GFX900, 200);
        assert!(statistics.findings > 0 && statistics.mismatches > statistics.findings, "{statistics}");
        for (_, function) in findings(&cases) {
            assert!(function.instructions().count() <= 8, "{function}");
            let module = Module::new(None, vec![function.clone()]);
            let replay = Checker::new(Target::GFX900).check_pass(&Slipping(slip), &module).remove(0);
            assert!(matches!(replay.comparison.verdict, Verdict::Mismatch(_)), "{function}");
        }
    }
}

#[test]
fn findings_do_not_depend_on_the_number_of_threads() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| campaign(&Slipping(confuses_min_and_max), Target::GFX900, 450))
    });
    assert_eq!((findings(&one.0), one.1), (findings(&three.0), three.1));
    assert!(one.1.findings > 0);
}

/// Crashes on any function with a loop.
struct Fragile;

impl Pass for Fragile {
    fn name(&self) -> &str {
        "machine-sink"
    }

    fn run(&self, function: &mut Function, _: Target) -> Result<(), PassFailure> {
        let has_loop = function.instructions().any(|instruction| instruction.opcode == "SI_LOOP");
        if has_loop { Err(PassFailure::Crashed("a loop".into())) } else { Ok(()) }
    }
}

#[test]
fn a_crash_costs_only_its_function() {
    let (_, statistics) = campaign(&Fragile, Target::GFX900, 100);
    assert_eq!((statistics.cases, statistics.mismatches), (100, 0));
    assert!((1..50).contains(&statistics.crashes), "{statistics}");
}

/// Gives the exit status, the JSON rows and standard error.
fn wavecheck(arguments: &str, out: &Path) -> (i32, Vec<Value>, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wavecheck"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).args(arguments.split(' ')).args(["--json", "--out"]).arg(out);
    let output = command.output().unwrap();
    let rows = String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    (output.status.code().unwrap(), rows, String::from_utf8(output.stderr).unwrap())
}

#[test]
fn shards_run_each_case_once() {
    let out = tempfile::tempdir().unwrap();
    let rows = |shard: &str| {
        let arguments = format!("fuzz --pass builtin:dpp-combine --mcpu gfx900 --trials 4 --cases 41 --shard {shard}");
        wavecheck(&arguments, out.path()).1.iter().map(Value::to_string).collect::<BTreeSet<_>>()
    };
    let (first, second) = (rows("1/2"), rows("2/2"));
    assert_eq!((first.len(), second.len()), (21, 20));
    assert_eq!(&first | &second, rows("1/1"));
}

#[test]
fn wrong_usage_is_explained() {
    let out = tempfile::tempdir().unwrap();
    for (arguments, advice) in [
        ("fuzz --pass builtin:dpp-combine --mcpu gfx900", "--cases"),
        ("fuzz --pass builtin:dpp-combine --mcpu mi250 --cases 1", "gfx90a"),
        ("fuzz --pass builtin:dpp-combine --mcpu gfx900 --cases 1 --shard 3/2", "from 1 to N"),
        ("fuzz --pass greedy --mcpu gfx900 --cases 1", "--stage"),
        ("reduce absent.mir --pass builtin:dpp-combine --mcpu gfx900", "absent.mir"),
    ] {
        let (status, _, stderr) = wavecheck(arguments, out.path());
        assert!(status == 2 && stderr.contains(advice), "{arguments}: {stderr}");
    }
}

#[test]
fn reduce_saves_nothing_for_a_correct_pass() {
    let out = tempfile::tempdir().unwrap();
    let arguments = "reduce ../examples/dpp-combine.mir --pass builtin:dpp-combine --mcpu gfx900";
    let (status, rows, _) = wavecheck(arguments, out.path());
    assert_eq!((status, rows[0]["verdict"].as_str()), (0, Some("preserved")));
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 0);
}

#[test]
#[ignore = "needs llc-22"]
fn generated_functions_pass_the_verifier() {
    let out = tempfile::tempdir().unwrap();
    for stage in ["generic", "selected", "out-of-ssa", "allocated"] {
        for cpu in ["gfx600", "gfx803", "gfx90a", "gfx1100"] {
            let arguments = format!("fuzz --pass none --stage {stage} --mcpu {cpu} --llc llc-22 --cases 200");
            let (_, rows, _) = wavecheck(&arguments, out.path());
            let invalid: Vec<_> = rows.iter().filter(|row| row["reason"] == "invalid-mir").collect();
            assert!(rows.len() == 200 && invalid.len() <= 10, "{stage} code for {cpu}: {invalid:#?}");
        }
    }
}

#[test]
#[ignore = "needs llc-22"]
fn findings_in_llc_replay_through_check() {
    let [out, replays] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let pass = "--pass gcn-dpp-combine --mcpu gfx900 --llc llc-22";
    assert_eq!(wavecheck(&format!("fuzz {pass} --cases 400"), out.path()).0, 1);
    let saved = fs::read_dir(out.path()).unwrap().map(|folder| folder.unwrap().path().join("before.mir"));
    let replay =
        |before: &Path| wavecheck(&format!("check {} {pass} --trials 4096", before.display()), replays.path()).0;
    let statuses: BTreeSet<_> = saved.filter(|before| before.exists()).map(|before| replay(&before)).collect();
    assert_eq!(statuses, [1].into());
}

#[test]
#[ignore = "needs llc-22"]
fn findings_survive_a_kill() {
    let [out, scratch] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let arguments = "fuzz --pass gcn-dpp-combine --mcpu gfx900 --llc llc-22 --seconds 600 --out".split(' ');
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_wavecheck"));
    let mut campaign =
        command.args(arguments).arg(out.path()).env("TMPDIR", scratch.path()).stdout(Stdio::null()).spawn().unwrap();
    let saved = || {
        let folders = fs::read_dir(out.path()).unwrap().map(|folder| folder.unwrap().path());
        folders
            .filter(|folder| folder.join("before.mir").metadata().is_ok_and(|file| file.len() > 0))
            .collect::<Vec<_>>()
    };
    while saved().is_empty() {
        assert_eq!(campaign.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(10));
    }
    campaign.kill().unwrap();
    campaign.wait().unwrap();
    for folder in saved() {
        let [before, after, input] =
            ["before.mir", "after.mir", "input.json"].map(|name| folder.join(name).display().to_string());
        assert_eq!(wavecheck(&format!("diff {before} {after} --input {input} --mcpu gfx900"), scratch.path()).0, 1);
    }
}

#[test]
#[ignore = "needs llc-22"]
fn reduce_shrinks_a_file() {
    let out = tempfile::tempdir().unwrap();
    let arguments = "reduce ../examples/mul24-identity.mir --pass gcn-dpp-combine --mcpu gfx900 --llc llc-22";
    assert_eq!(wavecheck(arguments, out.path()).0, 1);
    let reduced: Module = fs::read_to_string(out.path().join("amplify/before.mir")).unwrap().parse().unwrap();
    assert_eq!(reduced.functions[0].instructions().count(), 6);
}

#[test]
#[ignore = "needs llc-19"]
fn a_rewrite_that_needs_several_coincidences_is_reached() {
    let out = tempfile::tempdir().unwrap();
    assert_eq!(wavecheck("fuzz --pass si-shrink-instructions --mcpu gfx900 --llc llc-19 --cases 600", out.path()).0, 1);
}
