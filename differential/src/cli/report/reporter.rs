//! Takes each event to every report that was asked for.

use std::path::PathBuf;

use indicatif::ProgressBar;

use super::baseline::Baseline;
use super::event::{Event, Results};
use super::junit::{Junit, Outcome};
use super::news::{self, Flaw};
use super::printer::{Listing, Printer};
use super::record::{Record, VerdictName};
use super::row::Row;
use super::shards::ShardWriter;
use super::tally::Tally;
use crate::cli::files;
use crate::cli::options::{BaselineOptions, FormatOptions, ReportOptions, ShardOptions};
use crate::cli::status::{Error, Status};
use crate::cli::terminal;

pub struct Reporter {
    printer: Printer,
    listing: Listing,
    out: Option<PathBuf>,
    baseline: Option<Baseline>,
    junit: Option<Junit>,
    shard: Option<ShardWriter>,
    /// Other shards may have all the work.
    may_be_empty: bool,
    tally: Tally,
    status: Status,
}

impl Reporter {
    /// It fails if a file that it is to write cannot be written.
    pub fn new(options: &ReportOptions, listing: Listing) -> Result<Self, Error> {
        if let Some(out) = &options.out {
            files::require_writable_folder(out)?;
        }
        Ok(Self { out: options.out.clone(), ..Self::without_reproducers(&options.format, listing)? })
    }

    pub fn without_reproducers(options: &FormatOptions, listing: Listing) -> Result<Self, Error> {
        Ok(Self {
            printer: Printer::new(options, listing),
            listing,
            out: None,
            baseline: None,
            junit: options.junit.as_deref().map(Junit::new).transpose()?,
            shard: None,
            may_be_empty: false,
            tally: Tally::default(),
            status: Status::Success,
        })
    }

    pub fn with_baseline(self, options: &BaselineOptions) -> Result<Self, Error> {
        let baseline = options.baseline.as_deref().map(|path| Baseline::open(path, options.update_baseline));
        Ok(Self { baseline: baseline.transpose()?, ..self })
    }

    pub fn for_shard(self, options: &ShardOptions) -> Result<Self, Error> {
        let writer = options.results.as_deref().map(|folder| ShardWriter::create(folder, options.shard, self.listing));
        Ok(Self { shard: writer.transpose()?, may_be_empty: options.shard.count() > 1, ..self })
    }

    /// The bar is hidden while anything is printed.
    pub fn show_progress(&mut self, bar: ProgressBar) {
        self.printer.progress = bar;
    }

    pub fn headline(&self) -> String {
        self.tally.headline()
    }

    /// Whether no function has been looked at.
    pub fn is_empty(&self) -> bool {
        self.tally.rows() + self.tally.same_code == 0
    }

    pub fn report(&mut self, event: Event) {
        let event = event.map(|results| self.settle(results));
        self.deliver(event);
    }

    /// Reports an event that a shard has stored.
    pub fn replay(&mut self, mut event: Event<Record>) {
        if let (Event::Results(results), Some(baseline)) = (&mut event, &mut self.baseline) {
            baseline.compare(results);
        }
        self.deliver(event);
    }

    /// Ends a piece of work, of those that go round the shards.
    pub fn end_piece(&mut self) -> Result<(), Error> {
        self.shard.as_mut().map_or(Ok(()), ShardWriter::end_piece)
    }

    /// Finds the news, and saves each mismatch that is not known.
    fn settle(&mut self, Results { kind, own: rows, earlier }: Results) -> Results<Record> {
        let mut results = Results { kind, own: rows.iter().map(Row::record).collect(), earlier: None };
        if let Some(earlier) = earlier {
            let flaws: Vec<_> = earlier.iter().filter_map(|row| Flaw::of(&row.record())).collect();
            news::compare(&mut results.own, kind, &flaws);
        } else if let Some(baseline) = &mut self.baseline {
            baseline.compare(&mut results);
        }
        for (row, record) in rows.iter().zip(&mut results.own).filter(|(_, record)| !record.is_known()) {
            if let (Some(reproducer), Some(out)) = (&row.reproducer, &self.out)
                && let Err(cause) = reproducer.save(out, &row.comparison, record)
            {
                self.deliver(Event::Error(Error::in_file(out, cause)));
            }
        }
        results
    }

    fn deliver(&mut self, event: Event<Record>) {
        match &event {
            Event::Results(results) => self.deliver_results(results),
            Event::Note(message) => self.printer.note(message),
            Event::SameCode(count) => self.tally.same_code += count,
            Event::SkippedLine { file, line, why } => {
                self.tally.skipped_lines += 1;
                self.printer.note(&format!("{file}:{line}: skipped this RUN line: {why}"));
                self.add_case(file, &format!("RUN line {line}"), Outcome::Skipped, why);
            }
            Event::BadFile { file, complaint } => {
                let is_known = self.baseline.as_mut().is_some_and(|baseline| baseline.accepts_bad_file(file));
                self.add_case(file, "reading it", if is_known { Outcome::Skipped } else { Outcome::Error }, complaint);
                if !is_known {
                    self.printer.remark(complaint);
                    self.fail_unless_accepted(Status::BadInput);
                }
            }
            Event::Error(error) => {
                self.add_case("wavecheck", "running it", Outcome::Error, &error.0);
                self.printer.remark(&terminal::error_line(error));
                self.status = self.status.max(Status::BadInput);
            }
        }
        if let Some(shard) = &mut self.shard {
            shard.add(event);
        }
    }

    fn add_case(&mut self, file: &str, name: &str, outcome: Outcome, text: &str) {
        if let Some(junit) = &mut self.junit {
            junit.add(file, name, outcome, text);
        }
    }

    fn deliver_results(&mut self, results: &Results<Record>) {
        results.own.iter().for_each(|record| self.tally.add(record));
        for record in results.own.iter().filter(|record| !record.is_known()) {
            match record.verdict {
                VerdictName::Mismatch => self.fail_unless_accepted(Status::Mismatch),
                VerdictName::Inconclusive => self.fail_unless_accepted(Status::Inconclusive),
                _ => {}
            }
        }
        self.printer.results(results);
        if let Some(junit) = &mut self.junit {
            junit.add_results(&results.own);
        }
    }

    fn fail_unless_accepted(&mut self, status: Status) {
        if !self.baseline.as_ref().is_some_and(Baseline::is_updated) {
            self.status = self.status.max(status);
        }
    }

    /// Ends a command that could not do all its work. A shard stays unfinished, and the baseline as it was.
    pub fn abandon(mut self, error: Error) -> Status {
        (self.shard, self.baseline) = (None, None);
        self.report(Event::Error(error));
        self.finish()
    }

    pub fn finish(mut self) -> Status {
        self.printer.finish(&self.tally);
        if self.is_empty() && !self.may_be_empty {
            if self.status == Status::Success {
                terminal::note("found nothing to check");
            }
            self.status = self.status.max(Status::Inconclusive);
        }
        let status = self.status;
        let Err(error) = self.write_files() else { return status };
        terminal::error(&error);
        status.max(Status::BadInput)
    }

    fn write_files(mut self) -> Result<(), Error> {
        self.end_piece()?;
        if let Some(shard) = self.shard {
            shard.finish()?;
        }
        if let Some(junit) = self.junit {
            junit.write()?;
        }
        if let Some(baseline) = self.baseline.filter(Baseline::is_updated) {
            terminal::note(&format!("the baseline now has {}", terminal::counted(baseline.write()?, "line")));
        }
        Ok(())
    }
}
