//! A mismatch saved in a folder of its own, with the commands that replay it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde_json::Value;
use wavecheck::isa::ir::IrModule;
use wavecheck::isa::mir::{Function, Module};
use wavecheck::llc::{LlcFlags, LlcPass};
use wavecheck::{Checker, Pass, State, Verdict, callees};

use crate::cli::terminal::printable;

const MAX_FOLDER_NAME_CHARS: usize = 80;

/// Both versions of a function, each as a module that stands alone.
pub struct Reproducer {
    checker: Checker,
    /// The function comes first in each, and then whatever either version calls.
    versions: [Module; 2],
    /// The llc flags that bear on what the code means.
    semantic_flags: Vec<String>,
    pass: Option<LlcPass>,
    /// The user's IR under a RUN line, if the mismatch lies before the machine passes.
    llc_input: Option<String>,
}

pub struct Saved {
    pub folder: PathBuf,
    /// The `wavecheck diff` command.
    pub replay: String,
    /// The llc command, if it was seen to make the same mistake.
    pub replay_pass: Option<String>,
}

impl Reproducer {
    /// Each version comes with the module around it.
    pub fn new(checker: &Checker, versions: [(&Function, &Module); 2], flags: &LlcFlags) -> Self {
        let alone = |(function, module): (&Function, &Module)| {
            let reached = versions.iter().flat_map(|(version, _)| callees(version, &module.functions));
            let mut functions = vec![function.clone()];
            for callee in reached {
                functions.extend(functions.iter().all(|known| known.name != callee.name).then(|| callee.clone()));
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
        Self { checker: checker.clone(), versions: versions.map(alone), semantic_flags, pass: None, llc_input: None }
    }

    /// Names the pass of llc that may turn the first version into the second.
    pub fn through(self, pass: Option<LlcPass>) -> Self {
        Self { pass, ..self }
    }

    /// Keeps the module that llc was given, to compile again with these flags.
    pub fn compiled_from(self, text: &str, flags: &LlcFlags) -> Self {
        let mut flags = flags.clone();
        if flags.architecture().is_none() && IrModule::parse(text).triple.is_none() {
            let ir = self.versions[0].ir.as_deref().map(IrModule::parse);
            flags.set("mtriple", &ir.and_then(|ir| ir.triple).unwrap_or_else(|| "amdgcn-amd-amdhsa".to_owned()));
        }
        let code = text.lines().filter(|line| !(line.starts_with(';') && line.contains("RUN:")));
        let command = printable(&shell_command(flags.words())).to_string();
        Self { llc_input: Some(format!("; RUN: llc {command} < %s\n{}\n", Vec::from_iter(code).join("\n"))), ..self }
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

    pub fn save(&self, out: &Path, input: &State) -> io::Result<Saved> {
        // The slow part comes first, and the first version last, so that a folder that has one is whole even after a kill.
        let pass = self.pass.as_ref().filter(|pass| self.is_reproduced_by(pass, input));
        let [(before_name, before), (after_name, after)] = [0, 1].map(|side| self.file(side));
        let folder = create_folder(out, &self.function().name)?;
        fs::write(folder.join(&after_name), after)?;
        self.llc_input.iter().try_for_each(|text| fs::write(folder.join("llc-input.ll"), text))?;
        fs::write(folder.join("input.json"), format!("{}\n", by_lines(&input.to_json(), 0)))?;
        let mut llc_input = "before.mir";
        if let Some(text) = pass.map(|_| LlcPass::input(&self.versions[0])).filter(|text| *text != before) {
            llc_input = "llc-input.mir";
            fs::write(folder.join(llc_input), text)?;
        }
        let llc_command = |folder: &Path| {
            pass.map(|pass| self.llc_command(pass, &folder.join(llc_input), &folder.join("llc-output.mir")))
        };

        let here = Path::new("");
        write_script(&folder.join("replay.sh"), &[self.diff_command(here, [&before_name, &after_name])])?;
        if let Some(llc) = llc_command(here) {
            let commands = [format!("{llc} || exit 3"), self.diff_command(here, [&before_name, "llc-output.mir"])];
            write_script(&folder.join("replay-pass.sh"), &commands)?;
        }
        fs::write(folder.join(&before_name), before)?;
        Ok(Saved {
            replay: self.diff_command(&folder, [&before_name, &after_name]),
            replay_pass: llc_command(&folder),
            folder,
        })
    }

    /// A pass run alone often acts otherwise than it did in the pipeline.
    fn is_reproduced_by(&self, pass: &LlcPass, input: &State) -> bool {
        let module = &self.versions[0];
        let Ok(after) = pass.run_on_module(module, self.checker.target).remove(0) else { return false };
        let mut checker = self.checker.clone();
        checker.input = Some(input.clone());
        let ir = module.ir.as_deref().map(IrModule::parse).unwrap_or_default();
        matches!(checker.check_output(self.function(), &after, &ir, &module.functions).verdict, Verdict::Mismatch(_))
    }

    fn diff_command(&self, folder: &Path, [before, after]: [&str; 2]) -> String {
        let [before, after, input] = [before, after, "input.json"].map(|name| path_word(&folder.join(name)));
        let mut words = vec!["wavecheck".into(), "diff".into(), before, after, "--input".into(), input];
        let mut option = |name: &str, value: String| match value.starts_with('-') {
            true => words.push(format!("{name}={value}")),
            false => words.extend([name.to_owned(), value]),
        };
        option("--mcpu", self.checker.target.to_string());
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
        shell_command(&words)
    }

    fn llc_command(&self, pass: &LlcPass, input: &Path, output: &Path) -> String {
        let mut words = vec![pass.llc().path().display().to_string()];
        words.extend_from_slice(pass.flags(&self.versions[0], self.checker.target).words());
        words.extend([path_word(input), "-o".into(), path_word(output)]);
        shell_command(&words)
    }
}

/// Makes a folder that did not exist, directly inside `out` whatever the function is called.
fn create_folder(out: &Path, function: &str) -> io::Result<PathBuf> {
    fs::create_dir_all(out)?;
    let safe = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    let name: String = function.chars().take(MAX_FOLDER_NAME_CHARS).map(safe).collect();
    let mut folder = out.join(&name);
    for copy in 2_u64.. {
        match fs::create_dir(&folder) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => folder = out.join(format!("{name}-{copy}")),
            outcome => return outcome.map(|()| folder),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

/// JSON with a line for each key, so that a register's lanes stay together.
fn by_lines(value: &Value, depth: usize) -> String {
    let Some(object) = value.as_object().filter(|object| !object.is_empty()) else { return value.to_string() };
    let indent = "  ".repeat(depth);
    let line =
        |(key, value): (&String, _)| format!("{indent}  {}: {}", Value::from(key.as_str()), by_lines(value, depth + 1));
    format!("{{\n{}\n{indent}}}", object.iter().map(line).collect::<Vec<_>>().join(",\n"))
}

/// A path that no program takes for an option.
fn path_word(path: &Path) -> String {
    let word = path.display().to_string();
    if word.starts_with('-') { format!("./{word}") } else { word }
}

fn shell_command(words: &[String]) -> String {
    let quote = |word: &String| {
        // shlex would also quote every `-flag=value`.
        let is_plain =
            !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_=+,./".contains(letter));
        if is_plain { word.clone() } else { shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned() }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

fn write_script(path: &Path, commands: &[String]) -> io::Result<()> {
    fs::write(path, format!("#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit 2\n{}\n", commands.join("\n")))?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folders_stay_inside_and_are_never_reused() {
        let out = tempfile::tempdir().unwrap();
        let names = ["../up", "../up", "/root"].map(|function| create_folder(out.path(), function).unwrap());
        assert_eq!(names, ["___up", "___up-2", "_root"].map(|name| out.path().join(name)));
    }

    #[test]
    fn a_shell_reads_back_the_same_words() {
        let words = ["llc", "-mcpu=", "a b", "it's", "$(x); `y`", ""].map(String::from);
        assert_eq!(shlex::split(&shell_command(&words)).unwrap(), words);
        assert!(shell_command(&words).starts_with("llc -mcpu= 'a b'"));
    }
}
