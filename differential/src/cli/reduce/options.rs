//! The arguments of `wavecheck reduce`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::options::{CodeOptions, LlcOptions, ReportOptions, TrialOptions};

/// Shrink each function that llc miscompiles, and save it with a report that is ready to file
#[derive(Args)]
#[command(mut_arg("out", |out| out.required(true)))]
#[command(after_help = "\
Examples:
  wavecheck reduce kernel.ll --mcpu gfx942 --out bug
  wavecheck reduce f.mir --pass gcn-dpp-combine --mcpu gfx900 --out bug")]
pub struct Reduce {
    /// LLVM IR, or the MIR before the pass
    #[arg(value_name = "FILE")]
    pub file: PathBuf,
    /// Passes of llc with commas between, or builtin:NAME [default: for MIR the RUN line's, for IR the first guilty one]
    #[arg(long, value_name = "PASS")]
    pub pass: Option<String>,
    #[command(flatten)]
    pub code: CodeOptions,
    #[command(flatten)]
    pub trials: TrialOptions,
    #[command(flatten)]
    pub report: ReportOptions,
    #[command(flatten)]
    pub llc: LlcOptions,
}
