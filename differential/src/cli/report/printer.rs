//! Results on the terminal, as text or JSON.

use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};

use super::event::{Results, ResultsKind};
use super::human::{self, Detail};
use super::record::{News, Record, VerdictName};
use super::summary;
use super::tally::Tally;
use crate::cli::options::FormatOptions;
use crate::cli::terminal;

/// Which results are printed as text. JSON has them all.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Listing {
    Everything,
    /// All but the unchanged.
    Changes,
    /// Only those, and any news.
    Mismatches,
}

impl Listing {
    fn has(self, record: &Record) -> bool {
        match (self, record.verdict, record.news) {
            (Self::Everything, ..) => true,
            (_, _, Some(news)) => news != News::Known,
            (_, VerdictName::Unchanged, _) => false,
            (_, verdict, _) => self == Self::Changes || verdict == VerdictName::Mismatch,
        }
    }
}

pub struct Printer {
    is_json: bool,
    detail: Detail,
    listing: Listing,
    pub progress: ProgressBar,
    /// `None` until a result is printed.
    last_was_long: Option<bool>,
}

impl Printer {
    pub fn new(options: &FormatOptions, listing: Listing) -> Self {
        Self {
            is_json: options.json,
            detail: if options.trace { Detail::Traced } else { Detail::Usual },
            listing: if options.verbose { Listing::Everything } else { listing },
            progress: ProgressBar::hidden(),
            last_was_long: None,
        }
    }

    pub fn remark(&self, line: &str) {
        self.progress.suspend(|| terminal::remark(line));
    }

    pub fn note(&self, message: &str) {
        self.progress.suspend(|| terminal::note(message));
    }

    pub fn results(&mut self, results: &Results<Record>) {
        if self.is_json {
            let lines = results.own.iter().filter_map(|record| serde_json::to_string(record).ok());
            let text: String = lines.map(|line| line + "\n").collect();
            return self.progress.suspend(|| terminal::print(&text));
        }
        let is_summed_up = matches!(results.kind, ResultsKind::Pipeline | ResultsKind::Chosen);
        let listing = if is_summed_up && self.listing == Listing::Changes { Listing::Mismatches } else { self.listing };
        for record in results.own.iter().filter(|record| results.kind != ResultsKind::Repeat && listing.has(record)) {
            self.print(&human::record(record, self.detail), record.verdict == VerdictName::Mismatch);
        }
        if is_summed_up && self.listing != Listing::Mismatches {
            self.print(&summary::pipeline(&results.own), false);
        }
    }

    /// A long text stands apart from its neighbours.
    fn print(&mut self, text: &str, is_long: bool) {
        let is_apart = self.last_was_long.replace(is_long).is_some_and(|was_long| was_long || is_long);
        self.progress.suspend(|| terminal::print(&format!("{}{text}", if is_apart { "\n" } else { "" })));
    }

    pub fn finish(&self, tally: &Tally) {
        self.progress.finish_and_clear();
        if self.is_json || tally.rows() == 0 {
            tally.omissions().iter().for_each(|omission| terminal::note(omission));
        } else if tally.rows() > 1 || self.listing != Listing::Everything {
            let table = tally.table();
            terminal::print(if self.last_was_long.is_some() { &table } else { table.trim_start_matches('\n') });
        }
    }
}
