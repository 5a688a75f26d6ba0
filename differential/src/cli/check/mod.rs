//! `wavecheck check`: finds the files, shares them among the threads and reports on them in order.

mod against;
mod file;
mod job;
mod options;
mod sweep;

use std::collections::BTreeMap;
use std::sync::mpsc;

pub use options::Check;
use rayon::prelude::*;
use sweep::Sweep;

use super::report::{Event, Listing, Reporter};
use super::status::{Error, Status};
use super::terminal;

impl Check {
    pub fn run(self) -> Result<Status, Error> {
        let sweep = Sweep::new(&self)?;
        let files: Vec<_> = self.paths.iter().flat_map(|path| file::find_files(path)).collect();
        let listing = if files.len() > 1 { Listing::Mismatches } else { Listing::Changes };
        let mut reporter =
            Reporter::new(&self.report, listing)?.with_baseline(&self.baseline)?.for_shard(&self.shard)?;
        let own: Vec<_> = (0..).zip(files).filter(|(number, _)| self.shard.shard.owns(*number)).collect();
        let progress = terminal::progress_bar(own.len() as u64, "files");
        reporter.show_progress(progress.clone());
        let outcome = in_order(
            &own,
            |(_, found)| sweep.check_file(found),
            |events| {
                events?.into_iter().for_each(|event| reporter.report(event));
                progress.set_message(reporter.headline());
                progress.inc(1);
                reporter.end_piece()
            },
        );
        if let Err(error) = outcome {
            return Ok(reporter.abandon(error));
        }
        if let Some(name) = self.code.function.as_ref().filter(|_| reporter.is_empty()) {
            reporter.report(Event::Note(format!("no function named {name} was checked")));
        }
        Ok(reporter.finish())
    }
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
