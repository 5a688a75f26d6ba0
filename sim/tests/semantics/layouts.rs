//! The catalog's operand layouts against LLVM's own.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::{Command, Stdio};

use wavecheck_isa::Dialect;
use wavecheck_isa::opcode::{Descriptor, Properties, descriptors};

use crate::writer::Writer;

const PREAMBLE: &str = "---\nname: f\nbody: |\n  bb.0:\n";

/// What llc's parser and verifier say about these instructions.
fn complaints(dialect: Dialect, cpu: &str, instructions: &[(&str, String)]) -> String {
    let mut llc = Command::new(format!("llc-{}", dialect.0))
        .args(["-x", "mir", "-mtriple=amdgcn", "-run-pass=none", "-verify-machineinstrs", "-filetype=null"])
        .args([&format!("-mcpu={cpu}"), "-disable-symbolication"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let body: String = instructions.iter().map(|(_, text)| format!("    {text}\n")).collect();
    llc.stdin.take().unwrap().write_all(format!("{PREAMBLE}{body}").as_bytes()).unwrap();
    let output = llc.wait_with_output().unwrap();
    if output.status.success() { String::new() } else { String::from_utf8_lossy(&output.stderr).into_owned() }
}

/// The position of the instruction at which the parser stopped, and why.
fn syntax_error(complaints: &str) -> Option<(usize, &str)> {
    let (line, rest) = complaints.split_once("<stdin>:")?.1.split_once(':')?;
    Some((line.parse::<usize>().ok()? - PREAMBLE.lines().count() - 1, rest.lines().next()?))
}

#[test]
#[ignore = "needs llc-15, llc-19 and llc-22"]
fn llc_accepts_every_alu_opcode_as_we_lay_it_out() {
    let mut failures = BTreeSet::new();
    let mut missing_from = BTreeMap::<&str, Vec<Dialect>>::new();
    for (dialect, cpu) in
        Dialect::ALL.into_iter().flat_map(|it| ["gfx700", "gfx803", "gfx900", "gfx90a"].map(|cpu| (it, cpu)))
    {
        let mut writer = Writer { target: cpu.parse().unwrap(), dialect, choose: &mut |_| 0 };
        let mut instructions: Vec<_> =
            descriptors().iter().filter_map(|opcode| Some((&*opcode.name, writer.instruction(opcode)?))).collect();
        instructions.retain(|(name, _)| !missing_from.get(name).is_some_and(|dialects| dialects.contains(&dialect)));
        // LLVM 15 gives these three no modifiers, a layout that we do not support.
        let unmodified = ["V_DOT2C_I32_I16_e64", "V_DOT4C_I32_I8_e64", "V_DOT8C_I32_I4_e64"];
        instructions.retain(|(name, _)| dialect != Dialect::LLVM_15 || !unmodified.contains(name));
        instructions.sort_by_key(|(name, _)| Descriptor::named(name).unwrap().is(Properties::TERMINATOR));

        // The parser stops at its first error, so it is run again on what follows.
        let mut parsed = 0;
        while let Some((position, error)) = syntax_error(&complaints(dialect, cpu, &instructions[parsed..])) {
            parsed += position;
            let (name, text) = instructions.remove(parsed);
            if error.contains("unknown machine instruction name") {
                missing_from.entry(name).or_default().push(dialect);
            } else {
                failures.insert(format!("llc-{}: {text}: {error}", dialect.0));
            }
        }
        let verdict = complaints(dialect, cpu, &instructions);
        assert!(verdict.is_empty() || verdict.contains("Bad machine code"), "{verdict}");
        for report in verdict.split("*** Bad machine code: ").skip(1) {
            let instruction = report.lines().find_map(|line| line.strip_prefix("- instruction: ")).unwrap_or_default();
            failures.insert(format!("llc-{} on {cpu}: {instruction}: {}", dialect.0, report.lines().next().unwrap()));
        }
    }
    let invented = missing_from.iter().filter(|(_, dialects)| dialects.len() == Dialect::ALL.len());
    failures.extend(invented.map(|(name, _)| format!("no llc has {name}")));
    assert!(failures.is_empty(), "\n{}", Vec::from_iter(failures).join("\n"));
}
