//! What llc makes of each function, to tell whether two builds of it differ.

use rustc_hash::FxHashMap;
use wavecheck_isa::mir::Module;

use super::child::InputFile;
use super::flags::LlcFlags;
use super::pass::LlcPass;
use super::pipeline::PipelineInput;
use super::program::Llc;

impl Llc {
    /// The code of each function by its name, without comments. It is empty if llc fails.
    #[doc(hidden)]
    pub fn outputs(&self, flags: &LlcFlags, input: PipelineInput) -> FxHashMap<String, String> {
        let output = match input {
            PipelineInput::Ir(text) => self.run(self.adapt(flags, Some(text)).words(), Some(InputFile::ir(text))),
            PipelineInput::Mir(module) => {
                let flags = self.adapt(flags, module.ir.as_deref());
                self.run(flags.words(), Some(InputFile::mir(&LlcPass::input(module))))
            }
        };
        match output.failure {
            Some(_) => FxHashMap::default(),
            None if output.stdout.starts_with("---") => in_mir(&output.stdout),
            None => in_assembly(&output.stdout),
        }
    }
}

fn in_mir(text: &str) -> FxHashMap<String, String> {
    let functions = Module::read_leniently(text).0.functions.into_iter();
    functions
        .map(|one| (one.name.clone(), one.instructions().map(|line| format!("{}\n", one.display(line))).collect()))
        .collect()
}

/// A function runs from its label to the next `.Lfunc_end`. A kernel's descriptor lies between, and counts too.
fn in_assembly(text: &str) -> FxHashMap<String, String> {
    let (mut functions, mut open) = (FxHashMap::default(), None::<(String, String)>);
    for line in text.lines() {
        let code = line.split(';').next().unwrap_or_default().trim_end();
        match (&mut open, line.split_once(": ").filter(|(_, comment)| comment.trim_start().starts_with("; @"))) {
            (_, Some((name, _))) => {
                open = Some((name.trim_matches('"').trim_start_matches(".L").to_owned(), String::new()))
            }
            _ if code.starts_with(".Lfunc_end") => functions.extend(open.take()),
            (Some((_, body)), _) if !code.is_empty() && !is_note(code.trim_start()) => body.extend([code, "\n"]),
            _ => {}
        }
    }
    functions
}

/// A directive that says nothing of how the code runs.
fn is_note(line: &str) -> bool {
    [".cfi_", ".loc", ".file", ".section", ".text", ".p2align"].iter().any(|directive| line.starts_with(directive))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_notes_are_no_part_of_a_function() {
        let text = "\t.globl\tf\nf:     ; @f\n; %bb.0:\n\t.loc 1 2\n\ts_nop 0 ; pad\n.Lfunc_end0:\n\t.size\tf, 4\n";
        assert_eq!(Vec::from_iter(in_assembly(text)), [("f".to_owned(), "\ts_nop 0\n".to_owned())]);
    }
}
