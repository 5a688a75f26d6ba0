//! The arguments of `wavecheck fuzz`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, ValueEnum};
use wavecheck::fuzz::{Limit, Stage};
use wavecheck::isa::Target;

use crate::cli::options::{LlcOptions, ReportOptions, ShardOptions, TrialOptions};

/// Look for miscompiles in random functions, and save a small reproducer of each
#[derive(Args)]
#[command(group(ArgGroup::new("limit").required(true)), mut_arg("out", |out| out.required(true)))]
#[command(mut_arg("timeout", |timeout| timeout.default_value("4")))]
pub struct Fuzz {
    /// A pass of llc, or builtin:NAME [default: each pass of llc that has a generator]
    #[arg(long, value_name = "PASS")]
    pub pass: Option<String>,
    /// The processor, such as gfx900 or fiji
    #[arg(long, value_name = "CPU")]
    pub mcpu: Target,
    /// Stop after this many functions, counting those of all shards
    #[arg(long, value_name = "N", group = "limit", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Start no more functions after this long
    #[arg(long, value_name = "N", group = "limit", value_parser = clap::value_parser!(u64).range(1..))]
    seconds: Option<u64>,
    /// The kind of code to generate: ir, or that of a pass which has no generator of its own
    #[arg(long, value_name = "STAGE")]
    pub stage: Option<StageName>,
    /// Mutate the functions of this folder, in place of generating any: its IR, or with --pass its MIR
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<PathBuf>,
    #[command(flatten)]
    pub shard: ShardOptions,
    #[command(flatten)]
    pub trials: TrialOptions,
    #[command(flatten)]
    pub report: ReportOptions,
    #[command(flatten)]
    pub llc: LlcOptions,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum StageName {
    /// LLVM IR, through all of llc
    Ir,
    Generic,
    Legalized,
    Banked,
    Selected,
    OutOfSsa,
    Allocated,
}

impl StageName {
    pub fn of_mir(self) -> Option<Stage> {
        match self {
            Self::Ir => None,
            Self::Generic => Some(Stage::Generic),
            Self::Legalized => Some(Stage::Legalized),
            Self::Banked => Some(Stage::Banked),
            Self::Selected => Some(Stage::Selected),
            Self::OutOfSsa => Some(Stage::OutOfSsa),
            Self::Allocated => Some(Stage::Allocated),
        }
    }
}

impl Fuzz {
    pub fn limit(&self) -> Limit {
        self.cases.map_or(Limit::Time(Duration::from_secs(self.seconds.unwrap_or_default())), Limit::Cases)
    }
}
