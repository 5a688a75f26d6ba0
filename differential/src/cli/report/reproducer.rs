//! A mismatch saved in a folder of its own, with the commands that replay it.

use std::io;
use std::path::Path;

use serde_json::Value;
use wavecheck::isa::analysis::callees;
use wavecheck::isa::ir::IrModule;
use wavecheck::isa::mir::{Function, Module};
use wavecheck::llc::{Llc, LlcFlags, LlcPass};
use wavecheck::{Checker, Comparison, Pass, Stage, State, Verdict};

use super::markdown::{self, Input};
use super::record::Record;
use crate::cli::folder::{Clash, Folder};
use crate::cli::shell::{self, path_word};
use crate::cli::terminal::printable;

/// Both versions of a function, each as a module that stands alone.
pub struct Reproducer {
    checker: Checker,
    /// The function comes first in each, and then whatever either version calls.
    versions: [Module; 2],
    /// The llc flags that bear on what the code means.
    semantic_flags: Vec<String>,
    pass: Option<LlcPass>,
    /// The user's IR under a RUN line.
    llc_input: Option<String>,
    /// llc's version, if the code is small enough for a report.
    reported_compiler: Option<String>,
    name: String,
    clash: Clash,
    /// Other files, each with its name.
    extras: Vec<(&'static str, String)>,
}

impl Reproducer {
    /// Each version comes with the module around it.
    pub fn new(checker: &Checker, versions: [(&Function, &Module); 2], flags: &LlcFlags) -> Self {
        let alone = |(function, module): (&Function, &Module)| {
            let reached = versions.iter().flat_map(|(version, _)| callees(version, &module.functions));
            let mut functions = vec![function.clone()];
            for callee in reached {
                if functions.iter().all(|known| known.name != callee.name) {
                    functions.push(callee.clone());
                }
            }
            Module::new(module.ir.clone(), functions)
        };
        let granting = flags.words().iter().filter(|word| !LlcFlags::new([word]).assumed_flags().is_empty()).cloned();
        let triple = checker.triple.iter().map(|triple| format!("-mtriple={triple}"));
        let mut features: Vec<_> =
            checker.features.split(',').filter(|one| !one.is_empty()).map(str::to_owned).collect();
        features.extend(checker.target.wave_feature().filter(|of_wave| !features.contains(of_wave)));
        let features = (!features.is_empty()).then(|| format!("-mattr={}", features.join(",")));
        let semantic_flags = granting.chain(triple).chain(features).collect();
        Self {
            checker: checker.clone(),
            versions: versions.map(alone),
            semantic_flags,
            pass: None,
            llc_input: None,
            reported_compiler: None,
            name: versions[0].0.name.clone(),
            clash: Clash::Number,
            extras: Vec::new(),
        }
    }

    /// Names the pass of llc that may turn the first version into the second.
    pub fn through(self, pass: Option<LlcPass>) -> Self {
        Self { pass, ..self }
    }

    /// Keeps the module that llc was given, to compile again with these flags.
    pub fn compiled_from(self, text: &str, flags: &LlcFlags) -> Self {
        let mut flags = flags.clone();
        if flags.processor().is_none() {
            flags.set("mcpu", &self.checker.target.to_string());
        }
        Self { llc_input: Some(with_run_line(text, &flags)), ..self }
    }

    /// Adds a report in Markdown.
    pub fn reduced_with(self, llc: Option<&Llc>) -> Self {
        Self { reported_compiler: llc.map(|llc| llc.version().to_owned()), ..self }
    }

    /// Gives the folder the name of a cause, of which one reproducer is enough.
    pub fn of_cause(self, name: String) -> Self {
        Self { name, clash: Clash::Yield, ..self }
    }

    pub fn with_file(mut self, name: &'static str, text: String) -> Self {
        self.extras.push((name, text));
        self
    }

    /// The name and text of a version's file.
    fn file(&self, side: usize) -> (String, String) {
        let (module, stem) = (&self.versions[side], ["before", "after"][side]);
        match module.ir.as_ref().filter(|_| module.functions[0].is_translated()) {
            Some(text) => (format!("{stem}.ll"), text.clone()),
            None => (format!("{stem}.mir"), module.to_string()),
        }
    }

    pub fn seed(&self) -> u64 {
        self.checker.seed
    }

    fn function(&self) -> &Function {
        &self.versions[0].functions[0]
    }

    /// Tells the record where it is, and how to replay it.
    pub fn save(&self, out: &Path, comparison: &Comparison, record: &mut Record) -> io::Result<()> {
        let Verdict::Mismatch(found) = &comparison.verdict else { return Ok(()) };
        let pass = self.pass.as_ref().filter(|pass| self.is_reproduced_by(pass, &found.input, record));
        let [(before_name, mut before), (after_name, after)] = [0, 1].map(|side| self.file(side));
        let (mut files, mut pass_input) = (Folder::default(), "before.mir");
        let for_pass = pass.map(|pass| {
            let flags = printable(&shell::command(pass.flags(&self.versions[0], self.checker.target).words()));
            let (run_line, text) = (format!("# RUN: llc {flags} %s -o -\n"), LlcPass::input(&self.versions[0]));
            if text != before {
                pass_input = "llc-input.mir";
                files.add(pass_input, format!("{run_line}{text}"));
            }
            before.insert_str(0, &run_line);
            run_line + &text
        });
        let inputs = [("llc-input.ll", &self.llc_input), (pass_input, &for_pass)];
        let input = inputs.into_iter().find_map(|(name, text)| Some(Input { name, text: text.as_ref()? }));
        if let Some((compiler, input)) = self.reported_compiler.as_ref().zip(input) {
            files.add("report.md", markdown::report(record, compiler, input));
        }
        files.add(&before_name, before);
        files.add(&after_name, after);
        files.add("input.json", format!("{}\n", by_lines(&found.input.to_json(), 0)));
        if let Some(text) = &self.llc_input {
            files.add("llc-input.ll", text.clone());
        }
        self.extras.iter().for_each(|(name, text)| files.add(name, text.clone()));

        let llc_command = |folder: &Path| {
            pass.map(|pass| self.llc_command(pass, &folder.join(pass_input), &folder.join("llc-output.mir")))
        };
        let diff_command = |folder: &Path, after: &str| self.diff_command(folder, [&before_name, after], record);
        let here = Path::new("");
        files.add("replay.sh", shell::script(&[diff_command(here, &after_name)]));
        if let Some(llc) = llc_command(here) {
            files.add(
                "replay-pass.sh",
                shell::script(&[format!("{llc} || exit 3"), diff_command(here, "llc-output.mir")]),
            );
        }
        let folder = files.save(out, &self.name, self.clash)?;
        let replay = diff_command(&folder, &after_name);
        if let Some(witness) = &mut record.counterexample {
            witness.folder = Some(folder.to_string_lossy().into_owned());
            (witness.replay, witness.replay_pass) = (Some(replay), llc_command(&folder));
        }
        Ok(())
    }

    /// A pass run alone often acts otherwise than it did in the pipeline.
    fn is_reproduced_by(&self, pass: &LlcPass, input: &State, record: &Record) -> bool {
        let module = &self.versions[0];
        let Ok(after) = pass.run_on_module(module, self.checker.target).remove(0) else { return false };
        let mut checker = self.checker.clone();
        checker.input = Some(input.clone());
        let ir = module.ir.as_deref().map(IrModule::parse).unwrap_or_default();
        let mut comparison = checker.check_output(self.function(), &after, &ir, &module.functions);
        if let Some(passes) = pass_by_rule(record) {
            checker.check_timing(&mut comparison, [self.function(), &after], &ir, Stage::Passes(passes));
        }
        matches!(comparison.verdict, Verdict::Mismatch(_))
    }

    fn diff_command(&self, folder: &Path, [before, after]: [&str; 2], record: &Record) -> String {
        let [before, after, input] = [before, after, "input.json"].map(|name| path_word(&folder.join(name)));
        let mut words = vec!["wavecheck".into(), "diff".into(), before, after, "--input".into(), input];
        let mut option = |name: &str, value: String| match value.starts_with('-') {
            true => words.push(format!("{name}={value}")),
            false => words.extend([name.to_owned(), value]),
        };
        option("--mcpu", self.checker.target.to_string());
        if let Some(pass) = pass_by_rule(record) {
            option("--pass", pass.to_owned());
        }
        // The two saved files differ in this function alone. So a name that could not be shown as it is can be left out.
        let name = &self.function().name;
        if (self.versions[0].functions.len() > 1 || self.function().is_translated()) && printable(name) == *name {
            option("--function", name.clone());
        }
        if let Some(dialect) = self.checker.dialect {
            option("--llvm", dialect.0.to_string());
        }
        if self.seed() != Checker::new(self.checker.target).seed {
            option("--seed", self.seed().to_string());
        }
        if !self.semantic_flags.is_empty() {
            words.push("--".into());
            words.extend_from_slice(&self.semantic_flags);
        }
        shell::command(&words)
    }

    fn llc_command(&self, pass: &LlcPass, input: &Path, output: &Path) -> String {
        let mut words = vec![pass.llc().path().display().to_string()];
        words.extend_from_slice(pass.flags(&self.versions[0], self.checker.target).words());
        words.extend([path_word(input), "-o".into(), path_word(output)]);
        shell::command(&words)
    }
}

/// The pass, if the mismatch broke a rule that binds from that pass on, and so took no trial.
fn pass_by_rule(record: &Record) -> Option<&str> {
    record.argument().filter(|_| record.counterexample.as_ref().is_some_and(|found| found.trial == 0))
}

/// A module of IR under a RUN line with these flags, and no other.
pub fn with_run_line(text: &str, flags: &LlcFlags) -> String {
    let code = text.lines().filter(|line| !(line.starts_with(';') && line.contains("RUN:")));
    let mut flags = flags.with_triple(Some(text));
    // As in a check, SelectionDAG takes over where GlobalISel gives up.
    if flags.value("global-isel").is_some() {
        flags.set("global-isel-abort", "0");
    }
    let command = printable(&shell::command(flags.words()));
    format!("; RUN: llc {command} < %s\n{}\n", Vec::from_iter(code).join("\n"))
}

/// JSON with a line for each key, so that a register's lanes stay together.
fn by_lines(value: &Value, depth: usize) -> String {
    let Some(object) = value.as_object().filter(|object| !object.is_empty()) else { return value.to_string() };
    let indent = "  ".repeat(depth);
    let line =
        |(key, value): (&String, _)| format!("{indent}  {}: {}", Value::from(key.as_str()), by_lines(value, depth + 1));
    format!("{{\n{}\n{indent}}}", object.iter().map(line).collect::<Vec<_>>().join(",\n"))
}
