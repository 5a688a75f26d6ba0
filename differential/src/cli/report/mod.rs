//! Results on their way to the user: as text or JSON, into `--out`, and into the exit status.

mod human;
mod json;
mod reproducer;
mod row;
mod summary;
mod tally;

use indicatif::ProgressBar;
use wavecheck::Verdict;

use super::options::ReportOptions;
use super::status::{Error, Status};
use super::terminal;
pub use reproducer::Reproducer;
pub use row::{Row, Subject};
use tally::Tally;

pub enum Event {
    Row(Box<Row>),
    /// A mismatch like one already shown. It counts, but only JSON lists it.
    Repeat(Box<Row>),
    /// Something was left out, through no fault of the input.
    Note(String),
    /// Each pass of a pipeline on one function.
    Pipeline(Vec<Row>),
    Error(Error),
    /// A rendered syntax error.
    Syntax(String),
}

impl From<Row> for Event {
    fn from(row: Row) -> Self {
        Self::Row(Box::new(row))
    }
}

/// Which rows are printed as text. JSON has them all.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    Everything,
    /// All but the unchanged.
    Changes,
    Mismatches,
}

pub struct Reporter<'a> {
    options: &'a ReportOptions,
    listing: Listing,
    progress: ProgressBar,
    tally: Tally,
    status: Status,
    /// `None` until a row is printed.
    last_was_long: Option<bool>,
}

impl<'a> Reporter<'a> {
    pub fn new(options: &'a ReportOptions, listing: Listing) -> Self {
        let listing = if options.verbose { Listing::Everything } else { listing };
        Self {
            options,
            listing,
            progress: ProgressBar::hidden(),
            tally: Tally::default(),
            status: Status::Success,
            last_was_long: None,
        }
    }

    pub fn show_progress(&mut self, steps: u64, unit: &str) {
        self.progress = terminal::progress_bar(steps, unit);
    }

    pub fn advance(&self) {
        self.progress.set_message(self.tally.headline());
        self.progress.inc(1);
    }

    /// Whether no row has been reported.
    pub fn is_empty(&self) -> bool {
        self.tally.rows() == 0
    }

    pub fn report(&mut self, event: Event) {
        if matches!(event, Event::Error(_) | Event::Syntax(_)) {
            self.status = self.status.max(Status::BadInput);
        }
        match event {
            Event::Repeat(row) if !self.options.json => self.tally.add(&row),
            Event::Row(row) | Event::Repeat(row) => self.report_row(&row, self.listing),
            Event::Pipeline(rows) => self.report_pipeline(&rows),
            Event::Note(message) => self.progress.suspend(|| terminal::note(&message)),
            Event::Error(error) => self.progress.suspend(|| terminal::error(&error)),
            Event::Syntax(rendered) => self.progress.suspend(|| terminal::remark(&rendered)),
        }
    }

    fn report_pipeline(&mut self, rows: &[Row]) {
        let listing = if self.listing == Listing::Everything { self.listing } else { Listing::Mismatches };
        rows.iter().for_each(|row| self.report_row(row, listing));
        if !self.options.json && self.listing != Listing::Mismatches {
            self.print(&summary::pipeline(rows), false);
        }
    }

    /// A long text stands apart from its neighbours.
    fn print(&mut self, text: &str, is_long: bool) {
        let gap =
            if self.last_was_long.replace(is_long).is_some_and(|was_long| was_long || is_long) { "\n" } else { "" };
        self.progress.suspend(|| terminal::print(&format!("{gap}{text}")));
    }

    fn report_row(&mut self, row: &Row, listing: Listing) {
        self.tally.add(row);
        let (status, is_listed) = match row.comparison.verdict {
            Verdict::Mismatch(_) => (Status::Mismatch, true),
            Verdict::Unchanged => (Status::Success, listing == Listing::Everything),
            Verdict::Inconclusive(..) => (Status::Inconclusive, listing != Listing::Mismatches),
            _ => (Status::Success, listing != Listing::Mismatches),
        };
        self.status = self.status.max(status);
        let saved = match (&row.comparison.verdict, &row.reproducer, &self.options.out) {
            (Verdict::Mismatch(found), Some(reproducer), Some(out)) => {
                let saved = reproducer.save(out, &found.input);
                saved.map_err(|cause| self.report(Event::Error(Error::in_file(out, cause)))).ok()
            }
            _ => None,
        };
        if self.options.json {
            self.progress.suspend(|| terminal::print(&format!("{}\n", json::row(row, saved.as_ref()))));
        } else if is_listed {
            self.print(&human::row(row, saved.as_ref()), status == Status::Mismatch);
        }
    }

    pub fn finish(self) -> Status {
        self.progress.finish_and_clear();
        if self.is_empty() {
            if self.status == Status::Success {
                terminal::note("found nothing to check");
            }
            return self.status.max(Status::Inconclusive);
        }
        if !self.options.json && (self.tally.rows() > 1 || self.listing != Listing::Everything) {
            let table = self.tally.table();
            terminal::print(if self.last_was_long.is_some() { &table } else { table.trim_start_matches('\n') });
        }
        self.status
    }
}
