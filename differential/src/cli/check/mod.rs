//! `wavecheck check`: finds the files, shares them among the threads and reports on them in order.

mod file;
mod job;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};

use clap::Args;
use rayon::prelude::*;
use walkdir::WalkDir;
use wavecheck::Checker;
use wavecheck::llc::Llc;

use super::options::{ChosenPass, CodeOptions, InputOption, LlcOptions, ReportOptions, TrialOptions};
use super::report::{Event, Listing, Reporter};
use super::source::has_extension;
use super::{Error, Status};

/// Run passes on MIR or LLVM IR, and compare each function before and after
///
/// With --pass, runs that pass on MIR. With --mcpu, runs llc's pipeline on LLVM IR and checks each machine pass. With
/// neither, takes llc's flags from each RUN line of the file; no shell runs them.
#[derive(Args)]
#[command(after_help = "\
Examples:
  wavecheck check f.mir --pass builtin:dpp-combine --mcpu gfx900
  wavecheck check f.mir --pass si-fold-operands --mcpu fiji --llc llc-19 --out findings
  wavecheck check kernel.ll --mcpu gfx90a -- -global-isel -O1
  wavecheck check llvm/test/CodeGen/AMDGPU --llc build/bin/llc --json")]
pub struct Check {
    /// Files, or folders to search for .mir and .ll files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The passes of llc to run, or one builtin:NAME. On LLVM IR, the passes of the pipeline to report
    #[arg(long, value_name = "P[,P]")]
    pass: Option<String>,
    #[command(flatten)]
    code: CodeOptions,
    #[command(flatten)]
    trials: TrialOptions,
    #[command(flatten)]
    input: InputOption,
    #[command(flatten)]
    report: ReportOptions,
    #[command(flatten)]
    llc: LlcOptions,
}

/// What the files of one command share.
struct Sweep<'a> {
    options: &'a Check,
    checker: Checker,
    builtin: Option<ChosenPass>,
    llc: OnceLock<Result<Llc, Error>>,
}

impl Sweep<'_> {
    /// Looks for llc when it is first needed, since built-in passes work without one.
    fn llc(&self) -> Result<&Llc, Error> {
        self.llc.get_or_init(|| self.options.llc.find()).as_ref().map_err(Error::clone)
    }
}

impl Check {
    pub fn run(self) -> Result<Status, Error> {
        let builtin = self.pass.as_deref().map(ChosenPass::builtin).transpose()?.flatten();
        let mut checker = self.trials.start()?;
        checker.input = self.input.read()?;
        let sweep = Sweep { options: &self, checker, builtin, llc: OnceLock::new() };

        let files: Vec<_> = self.paths.iter().flat_map(|path| find_files(path)).collect();
        let mut reporter =
            Reporter::new(&self.report, if files.len() > 1 { Listing::Mismatches } else { Listing::Changes });
        reporter.show_progress(files.len() as u64, "files");
        let check = |file: &Result<PathBuf, Error>| match file {
            Ok(path) => sweep.check_file(path),
            Err(error) => Ok(vec![Event::Error(error.clone())]),
        };
        let outcome = in_order(&files, check, |events| {
            events?.into_iter().for_each(|event| reporter.report(event));
            reporter.advance();
            Ok(())
        });
        if let Err(error) = outcome {
            reporter.report(Event::Error(error));
        } else if let Some(name) = self.code.function.as_ref().filter(|_| reporter.is_empty()) {
            reporter.report(Event::Note(format!("no function named {name} was checked")));
        }
        Ok(reporter.finish())
    }
}

fn find_files(path: &Path) -> Vec<Result<PathBuf, Error>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let is_code = |path: &Path| (has_extension(path, "mir") || has_extension(path, "ll")) && path.is_file();
    let found = WalkDir::new(path).sort_by_file_name().into_iter().map(|entry| Ok(entry?.into_path()));
    found.filter(|path| path.as_deref().map_or(true, is_code)).collect()
}

/// Maps the items in parallel, and consumes each result as soon as those before it are done. Stops at an error.
fn in_order<Item: Sync, Mapped: Send>(
    items: &[Item],
    map: impl Fn(&Item) -> Mapped + Sync,
    mut consume: impl FnMut(Mapped) -> Result<(), Error>,
) -> Result<(), Error> {
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let map = &map;
        // The bridge hands out items from the front, so few results wait for their turn.
        let numbered = items.iter().enumerate().par_bridge();
        scope.spawn(move || numbered.try_for_each(|(position, item)| sender.send((position, map(item))).ok()));
        let mut waiting = BTreeMap::new();
        let mut next = 0;
        for (position, mapped) in receiver {
            waiting.insert(position, mapped);
            while let Some(mapped) = waiting.remove(&next) {
                consume(mapped)?;
                next += 1;
            }
        }
        Ok(())
    })
}
