//! `wavecheck merge`

use std::path::PathBuf;

use clap::Args;

use super::options::{BaselineOptions, FormatOptions};
use super::report::{Reporter, Shards};
use super::shell;
use super::status::{Error, Status};
use super::terminal::some_of;

/// Give one report for the shards of a check or a fuzzing campaign
#[derive(Args)]
#[command(after_help = "\
Example:
  wavecheck check tests --shard 1/2 --results results
  wavecheck check tests --shard 2/2 --results results
  wavecheck merge results --junit report.xml")]
pub struct Merge {
    /// The folder that the shards had as --results
    #[arg(value_name = "DIR")]
    results: PathBuf,
    #[command(flatten)]
    format: FormatOptions,
    #[command(flatten)]
    baseline: BaselineOptions,
}

impl Merge {
    pub fn run(self) -> Result<Status, Error> {
        let shards = Shards::open(&self.results)?;
        let mut reporter =
            Reporter::without_reproducers(&self.format, shards.header.listing)?.with_baseline(&self.baseline)?;
        let whole = require_all(&shards);
        Ok(match shards.for_each(|event| reporter.replay(event)).and(whole) {
            Ok(()) => reporter.finish(),
            Err(error) => reporter.abandon(error),
        })
    }
}

fn require_all(shards: &Shards) -> Result<(), Error> {
    let Some(first) = shards.missing.first() else { return Ok(()) };
    let names: Vec<_> = shards.missing.iter().map(ToString::to_string).collect();
    let (command, arguments) = shards.header.command.split_at(shards.header.command.len().min(1));
    let words = [&["wavecheck".to_owned()], command, &["--shard".to_owned(), first.to_string()], arguments].concat();
    let names = some_of(&names);
    Err(Error(format!(
        "this report lacks shard {names}, which did not finish. To run one alone: {}",
        shell::command(&words)
    )))
}
