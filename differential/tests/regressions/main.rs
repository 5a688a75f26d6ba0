//! Checks the verdicts that the `.mir` files in this folder state. A new regression test is one more file.
//!
//! A file holds several versions of some code, each as a function. Its opening comment says why, and then:
//!
//! ```text
//! # mcpu: gfx803
//! # llvm: 22
//! # input: { "exec": "0xff" }
//! # before -> wrong: mismatch
//! # before -> right: preserved
//! # unknown -> right: inconclusive unsupported
//! ```
//!
//! The processor is gfx900 unless stated, and the dialect and the partial input are optional.

use std::path::Path;

use wavecheck::isa::ir::IrModule;
use wavecheck::isa::mir::Module;
use wavecheck::isa::{Dialect, Target};
use wavecheck::{Checker, State, Verdict};

/// A verdict that holds for only one seed is luck.
const SEEDS: [u64; 3] = [1, 2, 3];

fn words(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Inconclusive(reason, _) => format!("inconclusive {}", reason.name()),
        _ => verdict.name().to_owned(),
    }
}

fn detail(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Inconclusive(_, detail) => format!(" ({detail})"),
        Verdict::Mismatch(found) => format!(" ({}, on {})", found.summary, found.input_summary),
        _ => String::new(),
    }
}

/// Each way in which the checker disagrees with a file.
fn disagreements(text: &str) -> Vec<String> {
    let comments = text.lines().map_while(|line| line.strip_prefix('#'));
    let settings: Vec<_> = comments.filter_map(|line| line.trim().split_once(": ")).collect();
    let setting = |wanted| settings.iter().find(|(key, _)| *key == wanted).map(|(_, value)| value);
    let mut checker = Checker::new(setting("mcpu").map_or(Target::GFX900, |name| name.parse().unwrap()));
    checker.dialect = setting("llvm").map(|version| Dialect(version.parse().unwrap()));
    // Even an input that fixes nothing turns off shrinking, which is slow in a debug build.
    checker.input = Some(State::from_json(setting("input").unwrap_or(&"{}")).unwrap());
    let claims: Vec<_> =
        settings.iter().filter_map(|(key, verdict)| Some((key.split_once(" -> ")?, *verdict))).collect();
    if claims.is_empty() {
        return vec!["states no verdict".to_owned()];
    }

    let module: Module = match text.parse() {
        Ok(module) => module,
        Err(error) => return vec![error.to_string()],
    };
    let ir = module.ir.as_deref().map(IrModule::parse).unwrap_or_default();
    let function = |name| module.functions.iter().find(|function| function.name == name);
    let disagreement = |&((first, second), expected): &((&str, &str), &str)| {
        let (Some(before), Some(after)) = (function(first.to_owned()), function(second.to_owned())) else {
            return Some(format!("{first} -> {second}: no such function"));
        };
        SEEDS.into_iter().find_map(|seed| {
            let mut checker = checker.clone();
            checker.seed = seed;
            let verdict = checker.compare(before, after, &ir, &module.functions).verdict;
            if words(&verdict) != expected {
                let (got, detail) = (words(&verdict), detail(&verdict));
                return Some(format!("{first} -> {second}, seed {seed}: expected {expected}, got {got}{detail}"));
            }
            let Verdict::Mismatch(found) = verdict else { return None };
            checker.input = Some(State::from_json(&found.input.to_json().to_string()).unwrap());
            let replayed = words(&checker.compare(before, after, &ir, &module.functions).verdict);
            (replayed != expected).then(|| format!("{first} -> {second}, seed {seed}: the replay is {replayed}"))
        })
    };
    claims.iter().filter_map(disagreement).collect()
}

#[test]
fn each_file_gets_the_verdicts_that_it_states() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/regressions");
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "mir")).collect();
    paths.sort();
    assert!(!paths.is_empty());

    let mut failures = Vec::new();
    for path in paths {
        let found = disagreements(&std::fs::read_to_string(&path).unwrap());
        failures.extend(found.iter().map(|failure| format!("{}: {failure}", path.file_name().unwrap().display())));
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}
