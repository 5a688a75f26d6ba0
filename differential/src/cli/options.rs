//! Groups of options that several commands share, for `#[command(flatten)]`.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use wavecheck::isa::{Dialect, Target};
use wavecheck::llc::{Llc, LlcFlags, LlcPass};
use wavecheck::pass::builtin;
use wavecheck::{Checker, Pass, State};

use super::processor::known_name;
use super::source;
use super::status::Error;

/// Idle threads look for work in all the others, so thousands of them bring a machine to a halt.
const MAX_JOBS: i64 = 512;

/// Which code is meant, and for which machine.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Code")]
pub struct CodeOptions {
    /// The processor, such as gfx942, gfx1100 or gfx90a:xnack- [default: the RUN line's, or the function's target-cpu]
    #[arg(long, value_name = "CPU", value_parser = known_name)]
    pub mcpu: Option<String>,
    /// Only the function with this name
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// The major version of LLVM whose MIR this is, where neither llc nor the file shows it
    #[arg(long, value_name = "N")]
    pub llvm: Option<u32>,
}

impl CodeOptions {
    pub fn selects(&self, function: &str) -> bool {
        self.function.as_deref().is_none_or(|wanted| wanted == function)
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
pub struct InputOption {
    /// A state that fixes all or part of the input, such as a saved input.json
    #[arg(long, value_name = "STATE.json")]
    pub input: Option<PathBuf>,
}

impl InputOption {
    pub fn read(&self) -> Result<Option<State>, Error> {
        let read = |path| State::from_json(&source::read_text(path)?).map_err(|cause| Error::in_file(path, cause));
        self.input.as_deref().map(read).transpose()
    }

    /// Refuses a state that is written for another size of wave.
    pub fn require_fit(&self, checker: &Checker) -> Result<(), Error> {
        match (&self.input, &checker.input) {
            (Some(path), Some(state)) => state.fits(checker.target).map_err(|cause| Error::in_file(path, cause)),
            _ => Ok(()),
        }
    }
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Output")]
pub struct ReportOptions {
    /// Print one JSON object for each function and pass
    #[arg(long)]
    pub json: bool,
    /// Save each mismatch in a new folder here, with the commands that replay it
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// List every result, even of many files or of passes that changed nothing
    #[arg(long, short)]
    pub verbose: bool,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "llc")]
pub struct LlcOptions {
    /// The llc to run [default: $LLC, or llc or the newest llc-NN on the PATH]
    #[arg(long, value_name = "BIN")]
    pub llc: Option<PathBuf>,
    /// How long one run of llc may take
    #[arg(long, value_name = "SECONDS", default_value_t = Llc::DEFAULT_TIMEOUT.as_secs(), value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: u64,
    /// More flags for llc, which runs in a temporary folder
    #[arg(last = true, value_name = "LLC_FLAGS")]
    pub llc_flags: Vec<String>,
}

impl LlcOptions {
    pub fn find(&self) -> Result<Llc, Error> {
        Ok(Llc::find(self.llc.as_deref())?.with_timeout(Duration::from_secs(self.timeout)))
    }

    pub fn flags(&self) -> LlcFlags {
        LlcFlags::new(&self.llc_flags)
    }
}

/// A pass that `--pass` can name.
pub enum ChosenPass {
    Builtin(Box<dyn Pass>),
    Llc(LlcPass),
}

impl ChosenPass {
    pub const BUILTIN: &str = "builtin:";

    /// The built-in pass of this name, or `None` if the name is for llc.
    pub fn builtin(name: &str) -> Result<Option<Self>, Error> {
        if !name.contains(Self::BUILTIN) {
            return Ok(None);
        }
        let pass = name.strip_prefix(Self::BUILTIN).and_then(builtin::by_name).ok_or_else(|| {
            let known: Vec<_> = builtin::NAMES.iter().map(|name| format!("{}{name}", Self::BUILTIN)).collect();
            Error(format!("there is no pass {name}. A built-in pass runs alone, and is one of: {}", known.join(", ")))
        })?;
        Ok(Some(Self::Builtin(pass)))
    }

    pub fn as_pass(&self) -> &dyn Pass {
        match self {
            Self::Builtin(pass) => pass.as_ref(),
            Self::Llc(pass) => pass,
        }
    }

    pub fn as_llc(&self) -> Option<&LlcPass> {
        match self {
            Self::Builtin(_) => None,
            Self::Llc(pass) => Some(pass),
        }
    }
}
