//! The runs of llc that print a pipeline: one for the machine passes, and one for the passes on IR.

use wavecheck_isa::Dialect;
use wavecheck_isa::mir::{DumpBody, DumpEntry, Module, read_dump};

use super::child::{InputFile, Output};
use super::diagnosis::LlcFailure;
use super::flags::LlcFlags;
use super::program::Llc;
use super::snapshots::is_analysis;
use crate::failure::PassFailure;

/// Printing the IR after each pass takes llc several times as long as compiling it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IrDumps {
    All,
    None,
}

/// One `-print-changed` run.
pub(super) struct Dump {
    pub output: Output,
    pub entries: Vec<DumpEntry>,
}

impl Dump {
    pub fn record(llc: &Llc, flags: &LlcFlags, input: InputFile, makes_calls: bool) -> Result<Self, LlcFailure> {
        let mut flags = flags.clone();
        flags.extend(&LlcFlags::new(["-print-changed", "-debug-pass=Arguments"]));
        // By default a dump cuts a call's mask short. This many names take in every whole dword.
        if makes_calls {
            flags.set("print-regmask-num-regs", "1600");
        }
        let output = llc.run(flags.words(), Some(input));
        let mut entries = read_dump(&output.stderr);
        entries.retain(|entry| !matches!(entry.body, DumpBody::Other));
        match output.failure {
            Some(failure) if entries.is_empty() || matches!(failure, LlcFailure::Unfit(_)) => Err(failure),
            _ => Ok(Self { output, entries }),
        }
    }

    /// The IR module and the function headers, which the dump lacks, from as late in instruction selection as llc gets.
    /// The same run dumps the IR after each pass.
    pub fn headers(
        &self,
        llc: &Llc,
        flags: &LlcFlags,
        text: &str,
        with_ir: IrDumps,
    ) -> Result<(Module, String), LlcFailure> {
        let read = |mir: &str| Some(Module::read_leniently(mir).0).filter(|module| !module.functions.is_empty());
        let stopping_after = |pass: Option<&str>| {
            let mut flags = flags.clone();
            if let Some(pass) = pass {
                flags.remove(&["stop-before"]);
                flags.set("stop-after", pass);
            }
            if with_ir == IrDumps::All {
                flags.extend(&LlcFlags::new([
                    &self.print_after_ir_passes(),
                    "-print-before=pre-isel-intrinsic-lowering",
                ]));
                let prints_functions = llc.dialect().is_none_or(|dialect| dialect >= Dialect(20));
                if prints_functions {
                    flags.extend(&LlcFlags::new(["-print-loop-func-scope"]));
                }
            }
            llc.run(flags.words(), Some(InputFile::ir(text)))
        };
        if self.entries.is_empty() {
            return Ok((Module::default(), stopping_after(None).stderr));
        }
        let finalized = self.entries.iter().any(|entry| entry.pass_name.starts_with("Finalize ISel"));
        // llc never stops after an analysis.
        let first_pass = self
            .entries
            .iter()
            .find_map(|entry| entry.pass_argument.as_deref().filter(|argument| !is_analysis(entry, argument)));
        let output = stopping_after(if finalized { Some("finalize-isel") } else { first_pass });
        let headers = match finalized {
            true => read(&output.stdout).or_else(|| read(&stopping_after(Some(first_pass?)).stdout)),
            false => read(&self.output.stdout).or_else(|| read(&output.stdout)),
        };
        let no_mir = || PassFailure::Crashed("llc printed no MIR to read".into()).into();
        Ok((headers.ok_or_else(|| self.output.failure.clone().unwrap_or_else(no_mir))?, output.stderr))
    }

    /// The flag that prints the IR after each pass. Printing the machine passes too does no harm, but it takes long.
    fn print_after_ir_passes(&self) -> String {
        let (passes, selector) = (self.passes(), self.entries.first().and_then(|entry| entry.pass_argument.as_ref()));
        match passes.iter().position(|pass| Some(pass) == selector) {
            Some(count) => format!("-print-after={}", passes[..count].join(",")),
            None => "-print-after-all".to_owned(),
        }
    }

    /// The arguments of the passes that llc listed.
    pub fn passes(&self) -> Vec<String> {
        let lists = self.output.stderr.lines().filter_map(|line| line.strip_prefix("Pass Arguments:"));
        lists.flat_map(str::split_whitespace).map(|word| word.trim_start_matches('-').to_owned()).collect()
    }
}
