//! `wavecheck run`.

use std::fmt::Write;
use std::path::PathBuf;

use clap::Args;
use serde_json::{Map, Value, json};
use wavecheck::isa::ir::CallingConvention;
use wavecheck::isa::mir::Function;
use wavecheck::llc::LlcFlags;
use wavecheck::run::{Dword, Run as Outcome};
use wavecheck::sim::{LowerError, Snapshot};
use wavecheck::{Checker, State};

use super::options::{CodeOptions, InputOption};
use super::processor::{Precedence, Processor};
use super::source::{Mir, Source, render};
use super::status::{Error, Status};
use super::terminal::{self, printable, some_of};

/// Run one function, and print what it returns and stores
#[derive(Args)]
#[command(after_help = "\
Examples:
  wavecheck run f.mir --mcpu gfx900 --input state.json
  wavecheck run out/f/after.mir --mcpu gfx900 --input out/f/input.json --trace")]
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
    #[command(flatten)]
    input: InputOption,
    #[command(flatten)]
    code: CodeOptions,
}

impl Run {
    pub fn run(self) -> Result<Status, Error> {
        let source = Source::read(&self.file)?;
        let flags = self.code.with_processor(&LlcFlags::new(&self.llc_flags), source.run_line_flags());
        let mir = source.runnable(&flags, self.code.dialect())?;
        source.require_amdgpu(&mir.ir)?;
        let mut errors = mir.errors.iter().filter(|error| error.function().is_none_or(|name| self.code.selects(name)));
        if let Some(error) = errors.next() {
            terminal::remark(&render(&self.file, error));
            return Ok(Status::BadInput);
        }
        let is_alone = self.code.function.is_some() || mir.module.functions.is_empty();
        for (name, why) in mir.untranslated.iter().filter(|(name, _)| self.code.selects(name)) {
            source.complaint(why).map_or(Ok(()), Err)?;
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
        (checker.seed, checker.input, checker.dialect) =
            (self.seed, self.input.read()?, self.code.dialect().or(function.printed_by()));
        flags.configure(&mut checker);
        self.input.require_fit(&checker)?;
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
            terminal::print(&(trace(&outcome) + &listing(&outcome)));
        }
        for unknown in &outcome.unknown_functions {
            terminal::note(&format!("{unknown} is not modelled: it did nothing, and any results are made up"));
        }
        outcome.race.iter().for_each(|race| terminal::note(&format!("{race}, so a GPU may give another result")));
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
        let is_kernel = |function: &&Function| {
            mir.ir.function(&function.name).is_some_and(|found| found.convention == CallingConvention::Kernel)
        };
        let kernels: Vec<_> = selected.iter().copied().filter(is_kernel).collect();
        match (&selected[..], &kernels[..]) {
            ([only], _) | (_, [only]) => Ok(only),
            ([], _) if defined().next().is_none() => Err(Error::in_file(&self.file, "no function can be run")),
            _ => {
                let names: Vec<_> = defined().map(|function| function.name.as_str()).collect();
                Err(Error::in_file(
                    &self.file,
                    format_args!("choose one of these with --function: {}", some_of(&names)),
                ))
            }
        }
    }
}

fn state(outcome: &Outcome, function: &Function) -> Value {
    let value = |dword: &Dword| if let [only] = dword.values[..] { json!(only) } else { json!(dword.values) };
    let registers: Map<_, _> = outcome.registers.iter().map(|dword| (dword.name.clone(), value(dword))).collect();
    let buffers: Map<_, _> =
        outcome.buffers.iter().map(|(name, bytes)| (name.clone(), hex::encode(bytes).into())).collect();
    json!({
        "function": function.name,
        "exec": format!("{:#018x}", outcome.exec.0),
        "registers": registers,
        "buffers": buffers,
        "undefined_dwords": outcome.undefined_dwords,
        "instructions": outcome.instructions,
        "fault": outcome.fault.as_ref().map(|(fault, _)| fault.to_string()),
        "trapped": outcome.trapped,
        "unknown_functions": Vec::from_iter(outcome.unknown_functions.iter().map(ToString::to_string)),
    })
}

/// One line for a value that all lanes share, or else a line for each eight lanes.
fn show(text: &mut String, dword: &Dword, indent: &str) {
    let cell = |value: &Option<u32>| value.map_or("????????".to_owned(), |value| format!("{value:08x}"));
    let name = printable(&dword.name);
    if dword.values.iter().all(|value| *value == dword.values[0]) {
        writeln!(text, "{indent}{name} = {}", cell(&dword.values[0])).ok();
        return;
    }
    writeln!(text, "{indent}{name} =").ok();
    for (row, values) in dword.values.chunks(8).enumerate() {
        writeln!(text, "{indent}  {:2}: {}", 8 * row, values.iter().map(cell).collect::<Vec<_>>().join(" ")).ok();
    }
}

fn trace(outcome: &Outcome) -> String {
    let mut text = String::new();
    for step in &outcome.trace {
        writeln!(text, "{:016x}  {}", step.exec.0, printable(&step.instruction)).ok();
        step.results.iter().for_each(|result| show(&mut text, result, "    "));
    }
    text
}

fn listing(outcome: &Outcome) -> String {
    let mut text = String::new();
    outcome.registers.iter().for_each(|dword| show(&mut text, dword, ""));
    for (name, bytes) in &outcome.buffers {
        writeln!(text, "{} = {}", printable(name), hex::encode(bytes)).ok();
    }
    if outcome.undefined_dwords > 0 {
        writeln!(text, "{} dwords of the buffers have undefined bits, shown as junk", outcome.undefined_dwords).ok();
    }
    text + &format!("{} instructions{}\n", outcome.instructions, if outcome.trapped { ", and a trap" } else { "" })
}
