//! `wavecheck run`.

mod output;

use std::path::PathBuf;

use clap::Args;
use output::{listing, save, state, trace};
use wavecheck::isa::mir::Function;
use wavecheck::llc::LlcFlags;
use wavecheck::sim::{LowerError, Snapshot};
use wavecheck::{Checker, State};

use super::input::{InputOptions, is_kernel};
use super::options::{CodeOptions, LlcChoice};
use super::processor::{Precedence, Processor};
use super::source::{Mir, Source, render};
use super::status::{Error, Status};
use super::terminal::{self, some_of};
use super::{files, names};

/// Run one function, and print what it returns and stores
#[derive(Args)]
#[command(after_help = "\
Examples:
  wavecheck run f.mir --mcpu gfx900 --input state.json
  wavecheck run out/f/after.mir --mcpu gfx900 --input out/f/input.json --trace
  wavecheck run kernel.ll --block 256 --grid 4 --arg x.npy --arg 'f32[1024]' --arg 1000 --save results")]
pub struct Run {
    /// A file of MIR or LLVM IR with one function or one kernel, unless --function picks one
    file: PathBuf,
    /// The flags that llc had, such as -mattr=+wavefrontsize64
    #[arg(last = true, value_name = "LLC_FLAGS")]
    llc_flags: Vec<String>,
    /// Print each instruction as it runs, with its results. With --json it goes to standard error
    #[arg(long)]
    trace: bool,
    /// The most instructions to execute
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    max_steps: u64,
    /// The seed of what memory holds where the input does not say
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Print the final state as one JSON object
    #[arg(long)]
    json: bool,
    /// Save each buffer in this folder, as NAME.npy or as the raw NAME.bin
    #[arg(long, value_name = "DIR")]
    save: Option<PathBuf>,
    #[command(flatten)]
    input: InputOptions,
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    llc: LlcChoice,
}

impl Run {
    pub fn run(self) -> Result<Status, Error> {
        if let Some(folder) = &self.save {
            files::require_writable_folder(folder)?;
        }
        let source = Source::read(&self.file, &self.llc)?;
        let flags = self.code.with_processor(&LlcFlags::new(&self.llc_flags), source.run_line_flags());
        let mir = source.runnable(&flags, self.code.dialect())?;
        source.require_amdgpu(&mir.ir)?;
        if let Some(error) = mir.errors_in(&self.code).next() {
            terminal::remark(&render(&self.file, error));
            return Ok(Status::BadInput);
        }
        let is_alone = self.code.function.is_some() || mir.module.functions.is_empty();
        for (name, why) in mir.untranslated.iter().filter(|(name, _)| self.code.selects(name)) {
            if let Some(error) = source.complaint(why) {
                return Err(error);
            }
            if is_alone {
                terminal::error(&Error::in_file(&self.file, format_args!("cannot run @{name}: unsupported: {why}")));
                return Ok(Status::Inconclusive);
            }
            terminal::note(&format!("@{name} cannot be run: unsupported: {why}"));
        }
        let function = self.chosen(&mir)?;
        let inconclusive = |cause: &dyn std::fmt::Display| {
            terminal::error(&Error::in_file(&self.file, format_args!("cannot run @{}: {cause}", function.name)));
            Ok(Status::Inconclusive)
        };
        let mut checker = match Processor::of(&function.name, &mir.ir, &flags, Precedence::Flags).target {
            Ok(target) => Checker::new(target),
            Err(cause) => return inconclusive(&cause),
        };
        (checker.seed, checker.dialect) = (self.seed, self.code.dialect().or(function.printed_by()));
        flags.configure(&mut checker);
        let input = self.input.read()?;
        input.require_kernel(&mir.ir, &self.code)?;
        input.apply(&mut checker, &mir.ir, &function.name)?;
        let (arrays, left_out) = (input.arrays(&mir.ir, &function.name), input.left_out(&mir.ir, &function.name));
        if !left_out.is_empty() {
            terminal::note(&format!("no --arg gives {}", left_out.join(", ")));
        }
        let progress = terminal::progress_bar(checker.input.as_ref().map_or(1, State::workgroup_count), "workgroups");
        let snapshot = Snapshot { function, ir: &mir.ir, callees: &mir.module.functions };
        let outcome = checker.run_watched(snapshot, self.max_steps, self.trace, &mut || progress.inc(1));
        progress.finish_and_clear();
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(cause @ LowerError::Invalid(_)) => return inconclusive(&format_args!("invalid MIR: {cause}")),
            Err(cause) => return inconclusive(&format_args!("unsupported: {cause}")),
        };

        if self.json {
            trace(&outcome).lines().for_each(terminal::remark);
            terminal::print(&format!("{}\n", state(&outcome, function)));
        } else {
            terminal::print(&(trace(&outcome) + &listing(&outcome, &arrays)));
        }
        if let Some(folder) = &self.save {
            save(folder, &outcome, &arrays).map_err(|cause| Error::in_file(folder, cause))?;
        }
        for unknown in &outcome.unknown_functions {
            terminal::note(&format!("{unknown} is not modelled: it did nothing, and any results are made up"));
        }
        if let Some(race) = &outcome.race {
            terminal::note(&format!("{race}, so a GPU may give another result"));
        }
        if let Some(barrier) = &outcome.unmet_barrier {
            terminal::note(&format!("some wave never reaches the barrier at `{barrier}`"));
        }
        let Some((fault, instruction)) = &outcome.fault else {
            return Ok(if outcome.is_guesswork { Status::Inconclusive } else { Status::Success });
        };
        terminal::error(&Error::in_file(&self.file, format_args!("@{} {fault}, at {instruction}", function.name)));
        Ok(Status::Inconclusive)
    }

    fn chosen<'a>(&self, mir: &'a Mir) -> Result<&'a Function, Error> {
        let defined = || mir.module.functions.iter().filter(|function| !function.blocks.is_empty());
        let selected: Vec<_> = defined().filter(|function| self.code.selects(&function.name)).collect();
        let is_kernel = |function: &&Function| mir.ir.function(&function.name).is_some_and(is_kernel);
        let kernels: Vec<_> = selected.iter().copied().filter(is_kernel).collect();
        match (&selected[..], &kernels[..]) {
            ([only], _) | (_, [only]) => Ok(only),
            ([], _) if defined().next().is_none() => Err(Error::in_file(&self.file, "no function can be run")),
            _ => {
                let names: Vec<_> = defined()
                    .map(|function| names::demangled(&function.name).unwrap_or(function.name.clone()))
                    .collect();
                Err(Error::in_file(
                    &self.file,
                    format_args!("choose one of these with --function: {}", some_of(&names)),
                ))
            }
        }
    }
}
