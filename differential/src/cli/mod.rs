//! The command line. Each command has a file with its arguments and a `run` method.

mod check;
mod compilation;
mod diff;
mod files;
mod folder;
mod fuzz;
mod input;
mod merge;
mod names;
mod ops;
mod options;
mod passes;
mod plan;
mod processor;
mod reduce;
mod report;
mod run;
mod shell;
mod source;
mod status;
mod terminal;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use status::Status;

const AFTER_HELP: &str = "\
Examples:
  wavecheck check f.mir --pass gcn-dpp-combine --mcpu gfx900    one pass of llc
  wavecheck check kernel.ll --mcpu gfx900                       every pass
  wavecheck check llvm/test/CodeGen/AMDGPU --llc build/bin/llc  each test's RUN lines
  wavecheck diff before.mir after.mir --mcpu gfx900             two versions at hand

Exit status:
  0  all is preserved, inexact or unchanged
  1  there is a mismatch
  2  wrong usage, or an unreadable file
  3  something is inconclusive, or there was nothing to check";

/// Checks that LLVM's AMDGPU passes keep a function's behaviour, by running it on an emulated wave
#[derive(Parser)]
#[command(name = "wavecheck", version, after_help = AFTER_HELP)]
enum Command {
    Check(check::Check),
    Diff(diff::Diff),
    Run(run::Run),
    Fuzz(fuzz::Fuzz),
    Reduce(reduce::Reduce),
    Merge(merge::Merge),
    Ops(ops::Ops),
    /// Print a shell's completion script
    Completions {
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    let command = Command::parse();
    terminal::exit_cleanly_on_signals();
    let outcome = match command {
        Command::Check(check) => check.run(),
        Command::Diff(diff) => diff.run(),
        Command::Run(run) => run.run(),
        Command::Fuzz(fuzz) => fuzz.run(),
        Command::Reduce(reduce) => reduce.run(),
        Command::Merge(merge) => merge.run(),
        Command::Ops(ops) => ops.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "wavecheck", &mut script);
            terminal::print(&String::from_utf8_lossy(&script));
            Ok(Status::Success)
        }
    };
    let status = outcome.unwrap_or_else(|error| {
        terminal::error(&error);
        Status::BadInput
    });
    status.into()
}
