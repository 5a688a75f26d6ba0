//! Groups of options that several commands share, for `#[command(flatten)]`.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use clap::Args;
use wavecheck::Checker;
use wavecheck::fuzz::Shard;
use wavecheck::isa::{Dialect, Target};
use wavecheck::llc::{Llc, LlcFlags};

use super::processor::known_name;
use super::status::Error;
use super::{names, terminal};

/// Idle threads look for work in all the others, so thousands of them bring a machine to a halt.
const MAX_JOBS: i64 = 512;

/// Which code is meant, and for which machine.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Code")]
pub struct CodeOptions {
    /// The processor, such as gfx942, gfx1100 or gfx90a:xnack- [default: the RUN line's, or the function's target-cpu]
    #[arg(long, value_name = "CPU", value_parser = known_name)]
    pub mcpu: Option<String>,
    /// Only the function with this name, mangled or not
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// The major version of LLVM whose MIR this is, where neither llc nor the file shows it
    #[arg(long, value_name = "N")]
    pub llvm: Option<u32>,
}

impl CodeOptions {
    pub fn selects(&self, function: &str) -> bool {
        self.function.as_deref().is_none_or(|wanted| names::is_meant_by(function, wanted))
    }

    pub fn dialect(&self) -> Option<Dialect> {
        self.llvm.map(Dialect)
    }

    /// The flags, with the processor of `--mcpu`. If neither names one, that of a RUN line and its size of wave.
    pub fn with_processor(&self, given: &LlcFlags, run_line: Option<&LlcFlags>) -> LlcFlags {
        let mut flags = LlcFlags::default();
        let run_line = run_line.filter(|_| self.mcpu.is_none() && given.processor().is_none());
        if let Some((name, features)) = run_line.and_then(|line| Some((line.processor()?, line.features()))) {
            flags.set("mcpu", &name);
            let of_wave = features.split(',').filter(|feature| feature.contains("wavefrontsize"));
            flags.extend(&LlcFlags::new(of_wave.map(|feature| format!("-mattr={feature}"))));
        }
        flags.extend(given);
        if let Some(name) = &self.mcpu {
            flags.set("mcpu", name);
        }
        flags
    }
}

/// How two versions are tried.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Trials")]
pub struct TrialOptions {
    /// The seed that all inputs follow from
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// How many inputs to try on each function
    #[arg(long, value_name = "N")]
    pub trials: Option<NonZeroU32>,
    /// How many threads to use [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MAX_JOBS))]
    pub jobs: Option<u16>,
}

impl TrialOptions {
    /// Starts the threads, and gives a checker whose target is yet to be set.
    pub fn start(&self) -> Result<Checker, Error> {
        rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, usize::from)).build_global()?;
        let mut checker = Checker::new(Target::default());
        checker.seed = self.seed;
        checker.trials = self.trials.map(NonZeroU32::get);
        Ok(checker)
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct FormatOptions {
    /// Print one JSON object for each function and pass
    #[arg(long)]
    pub json: bool,
    /// List every result, even of many files or of passes that changed nothing
    #[arg(long, short)]
    pub verbose: bool,
    /// For each mismatch, show the two runs of a lane side by side
    #[arg(long)]
    pub trace: bool,
    /// Write the results to this file too, as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct ReportOptions {
    /// Save each mismatch in a new folder here, with the commands that replay it
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub format: FormatOptions,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Gate")]
pub struct BaselineOptions {
    /// Fail only on results that this file does not accept
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Make the baseline accept the results of this run
    #[arg(long, requires = "baseline")]
    pub update_baseline: bool,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Shards")]
pub struct ShardOptions {
    /// Run only part I of N, counting from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    pub shard: Shard,
    /// Keep this shard's results in this folder, for `wavecheck merge`
    #[arg(long, value_name = "DIR")]
    pub results: Option<PathBuf>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "llc")]
pub struct LlcChoice {
    /// The llc to run, whose llvm-dis reads bitcode [default: $LLC, or the first of llc and llc-NN on the PATH that will do]
    #[arg(long, value_name = "BIN")]
    llc: Option<PathBuf>,
    #[arg(skip)]
    found: OnceLock<Result<Llc, Error>>,
}

impl LlcChoice {
    /// Looks when it is first needed, since much works without one.
    pub fn find(&self) -> Result<&Llc, Error> {
        let find = || {
            let llc = Llc::find(self.llc.as_deref())?;
            if self.llc.is_none() && Llc::named_by_environment().is_none() {
                terminal::note(&format!("using {} ({}); --llc names another", llc.path().display(), llc.version()));
            }
            Ok(llc)
        };
        self.found.get_or_init(find).as_ref().map_err(Error::clone)
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "llc")]
pub struct LlcOptions {
    #[command(flatten)]
    pub choice: LlcChoice,
    /// How long one run of llc may take
    #[arg(long, value_name = "SECONDS", default_value_t = Llc::DEFAULT_TIMEOUT.as_secs(), value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// More flags for llc, which runs in a temporary folder
    #[arg(last = true, value_name = "LLC_FLAGS")]
    llc_flags: Vec<String>,
    #[arg(skip)]
    timed: OnceLock<Llc>,
}

impl LlcOptions {
    pub fn find(&self) -> Result<&Llc, Error> {
        let llc = self.choice.find()?;
        Ok(self.timed.get_or_init(|| llc.clone().with_timeout(Duration::from_secs(self.timeout))))
    }

    pub fn find_other(&self, path: &Path) -> Result<Llc, Error> {
        Ok(Llc::find(Some(path))?.with_timeout(Duration::from_secs(self.timeout)))
    }

    pub fn flags(&self) -> LlcFlags {
        LlcFlags::new(&self.llc_flags)
    }
}
