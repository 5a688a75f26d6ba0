//! What the built-in passes make of their examples, and that llc accepts it.

mod breakages;
mod dpp_combine;
mod memory;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use wavecheck::pass::builtin::{NAMES, by_name};
use wavecheck_isa::mir::{Function, Module, Yaml};

fn transformed(pass: &str, cpu: &str, module: &Module) -> Module {
    let functions = by_name(pass).unwrap().run_on_module(module, cpu.parse().unwrap());
    Module::new(None, functions.into_iter().map(Result::unwrap).collect())
}

fn read(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn example(pass: &str) -> Module {
    read(&format!("../examples/{pass}.mir")).parse().unwrap()
}

/// A module of one function, whose first block starts with these lines.
fn module_of(lines: &[&str]) -> Module {
    format!("name: f\nbody: |\n  bb.0:\n    {}", lines.join("\n    ")).parse().unwrap()
}

fn lines_with(function: &Function, text: &str) -> Vec<String> {
    let lines = function.instructions().map(|instruction| function.display(instruction).to_string());
    lines.filter(|line| line.contains(text)).collect()
}

fn assert_llc_verifies(version: u32, cpu: &str, module: &Module) {
    let mut llc = Command::new(format!("llc-{version}"))
        .args(["-x", "mir", "-mtriple=amdgcn", "-run-pass=none", "-verify-machineinstrs", "-filetype=null"])
        .arg(format!("-mcpu={cpu}"))
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    llc.stdin.take().unwrap().write_all(module.to_string().as_bytes()).unwrap();
    let output = llc.wait_with_output().unwrap();
    assert!(output.status.success(), "llc-{version} on {cpu}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn each_example_gives_its_expected_output() {
    for pass in NAMES {
        let expected = read(&format!("tests/builtin_passes/expected/{pass}.mir"));
        assert_eq!(transformed(pass, "gfx900", &example(pass)).to_string(), expected, "{pass}");
    }
}

#[test]
fn a_sine_of_another_type_is_left_alone() {
    let module = module_of(&["%0:_(s32) = COPY $vgpr0", "%1:_(<2 x s16>) = G_FSIN %0"]);
    assert_eq!(transformed("legalize-fsin", "gfx900", &module), module);
}

#[test]
fn a_sine_is_reduced_and_widened_only_where_the_hardware_needs_it() {
    for (cpu, fractions, extensions) in [("gfx700", 2, 2), ("gfx803", 2, 0), ("gfx900", 0, 0)] {
        let halves = &transformed("legalize-fsin", cpu, &example("legalize-fsin")).functions[1];
        assert_eq!((lines_with(halves, "fract").len(), lines_with(halves, "G_FPEXT").len()), (fractions, extensions));
    }
}

#[test]
#[ignore = "needs llc-15, llc-19 and llc-22"]
fn llc_verifies_the_output_for_each_example() {
    for (pass, version, cpu) in NAMES
        .iter()
        .flat_map(|pass| [(15, "gfx900"), (19, "gfx900"), (22, "gfx900")].map(|(version, cpu)| (pass, version, cpu)))
    {
        let mut module = example(pass);
        if version == 15 {
            // This key, without those of later versions, marks a function as printed by LLVM 15.
            module.functions.iter_mut().for_each(|f| f.header.set("hasWinCFI", Yaml::Scalar("false".to_owned())));
        }
        assert_llc_verifies(version, cpu, &transformed(pass, cpu, &module));
    }
}
