//! `wavecheck check`: finds the files, shares them among the threads and reports on them in order.

mod file;
mod job;
mod options;
mod sweep;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};

pub use options::Check;
use rayon::prelude::*;
use sweep::Sweep;
use walkdir::WalkDir;

use super::options::ChosenPass;
use super::report::{Event, Listing, Reporter};
use super::source::has_extension;
use super::status::{Error, Status};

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
