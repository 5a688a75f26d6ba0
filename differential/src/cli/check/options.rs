//! The arguments of `wavecheck check`.

use std::path::PathBuf;

use clap::Args;

use crate::cli::input::InputOptions;
use crate::cli::options::{BaselineOptions, CodeOptions, LlcOptions, ReportOptions, ShardOptions, TrialOptions};

/// Run passes on MIR or LLVM IR, and compare each function before and after
///
/// With --pass, runs that pass on MIR. With --mcpu, runs llc's pipeline on LLVM IR and checks each pass. With
/// neither, takes llc's flags from each RUN line of the file; no shell runs them.
#[derive(Args)]
#[command(after_help = "\
Examples:
  wavecheck check f.mir --pass builtin:dpp-combine --mcpu gfx900
  wavecheck check f.mir --pass si-fold-operands --mcpu fiji --llc llc-19 --out findings
  wavecheck check kernel.ll --mcpu gfx90a -- -global-isel -O1
  wavecheck check llvm/test/CodeGen/AMDGPU --llc build/bin/llc --against old/bin/llc
  wavecheck check kernel.ll --block 256 --grid 4 --arg x.npy --arg 'f32[1024]' --arg 1000")]
#[command(mut_arg("update_baseline", |update| update.conflicts_with("results")))]
pub struct Check {
    /// Files, - for standard input, or folders to search for .mir, .ll, .llir and .bc files
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// The passes of llc to run, or one builtin:NAME. On LLVM IR, the passes of the pipeline to report
    #[arg(long, value_name = "P[,P]")]
    pub pass: Option<String>,
    /// An older llc. Only what the two compile differently is checked, and only what has changed counts
    #[arg(long, value_name = "BIN", conflicts_with = "baseline")]
    pub against: Option<PathBuf>,
    #[command(flatten)]
    pub code: CodeOptions,
    #[command(flatten)]
    pub trials: TrialOptions,
    #[command(flatten)]
    pub input: InputOptions,
    #[command(flatten)]
    pub report: ReportOptions,
    #[command(flatten)]
    pub baseline: BaselineOptions,
    #[command(flatten)]
    pub shard: ShardOptions,
    #[command(flatten)]
    pub llc: LlcOptions,
}
