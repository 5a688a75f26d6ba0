//! The code that `--corpus` names.

use std::path::Path;

use walkdir::WalkDir;
use wavecheck::isa::mir::{Function, Module};
use wavecheck::llc::run_lines;

use crate::cli::files;
use crate::cli::source::Language;
use crate::cli::status::Error;

/// Of a function in MIR.
const MOST_INSTRUCTIONS: usize = 200;

pub fn modules_of_ir(folder: &Path) -> Result<Vec<String>, Error> {
    some(folder, texts(folder, Language::Ir)?, "LLVM IR")
}

/// The functions that need no IR module, of the files that have no RUN line or one with this pass.
pub fn functions_for(folder: &Path, pass: &str) -> Result<Vec<Function>, Error> {
    let suits = |text: &&String| {
        let lines = run_lines(text);
        let mut named = lines.iter().filter_map(|line| line.flags.as_ref().ok()?.passes());
        lines.is_empty() || named.any(|passes| passes == pass || passes.split(',').next() == Some(pass))
    };
    let stands_alone = |function: &Function| {
        let text = Module::new(None, vec![function.clone()]).to_string();
        (1..=MOST_INSTRUCTIONS).contains(&function.instructions().count())
            && !text.contains("%ir")
            && !text.contains('@')
    };
    let texts = texts(folder, Language::Mir)?;
    let functions = texts.iter().filter(suits).flat_map(|text| Module::read_leniently(text).0.functions);
    some(folder, functions.filter(stands_alone).collect(), &format!("MIR for {pass} that needs no IR module"))
}

/// A file that is no text is no part of the corpus.
fn texts(folder: &Path, language: Language) -> Result<Vec<String>, Error> {
    let entries: Vec<_> = WalkDir::new(folder).sort_by_file_name().into_iter().collect::<Result<_, _>>()?;
    let paths = entries.iter().map(|entry| entry.path()).filter(|path| Language::of_extension(path) == Some(language));
    Ok(paths.filter_map(|path| files::read_text(path).ok()).collect())
}

fn some<Code>(folder: &Path, found: Vec<Code>, what: &str) -> Result<Vec<Code>, Error> {
    if found.is_empty() { Err(Error::in_file(folder, format_args!("the corpus has no {what}"))) } else { Ok(found) }
}
