//! Takes each case to the report, the progress line and the folder of findings.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use wavecheck::PassFailure;
use wavecheck::fuzz::Statistics;
use wavecheck::llc::LlcFlags;

use super::options::Fuzz;
use crate::cli::folder::MAX_NAME_CHARS;
use crate::cli::report::{Event, Listing, Reporter, Subject};
use crate::cli::status::{Error, Status};
use crate::cli::terminal;

/// How often progress is printed where it cannot be redrawn.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Log {
    pub out: PathBuf,
    pub statistics: Statistics,
    mcpu: String,
    reporter: Reporter,
    line: ProgressBar,
    start: Instant,
    last_shown: Instant,
}

impl Log {
    pub fn new(options: &Fuzz) -> Result<Self, Error> {
        let mut reporter = Reporter::new(&options.report, Listing::Mismatches)?.for_shard(&options.shard)?;
        let out = options.report.out.clone().unwrap_or_default();
        fs::create_dir_all(&out).map_err(|cause| Error::in_file(&out, cause))?;
        let (line, now) = (ProgressBar::new_spinner(), Instant::now());
        reporter.show_progress(line.clone());
        let (mcpu, statistics) = (options.mcpu.to_string(), Statistics::default());
        Ok(Self { out, statistics, mcpu, reporter, line, start: now, last_shown: now })
    }

    pub fn subject(&self, case: u64, pass: Option<&str>, flags: &LlcFlags) -> Subject {
        let subject = Subject::new(&self.out, &format!("case{case}"), self.mcpu.clone(), flags);
        Subject { pass: pass.map(str::to_owned), ..subject }
    }

    /// Ends a case.
    pub fn report(&mut self, event: Event) {
        self.reporter.report(event);
        if let Err(error) = self.reporter.end_piece() {
            self.reporter.report(Event::Error(error));
        }
        if !self.line.is_hidden() {
            self.line.set_message(self.progress());
        } else if self.last_shown.elapsed() >= LOG_INTERVAL {
            self.last_shown = Instant::now();
            terminal::remark(&self.progress());
        }
    }

    /// Keeps the first input of each name, from this campaign or an earlier one.
    pub fn save_crash(&mut self, name: &Path, failure: &PassFailure, text: &str) {
        let (folder, path) = (self.out.join("crashes"), self.out.join("crashes").join(name));
        if !path.exists() {
            self.reporter.report(match fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)) {
                Ok(()) => Event::Note(format!("llc failed on {}: {failure}", path.display())),
                Err(cause) => Event::Error(Error::in_file(&path, cause)),
            });
        }
    }

    fn progress(&self) -> String {
        let seconds = self.start.elapsed().as_secs_f64();
        format!("{seconds:.0} s, {:.0} cases/s, {}", self.statistics.cases as f64 / seconds, self.statistics)
    }

    /// `details` are lines to print before the last.
    pub fn finish(self, details: impl Iterator<Item = String>) -> Status {
        let (progress, status) = (self.progress(), self.reporter.finish());
        details.chain([progress]).for_each(|line| terminal::remark(&line));
        status
    }
}

/// The words in lower case, as a name that suits both a folder and a function.
pub fn folder_name(description: &str) -> String {
    let words = description.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_ascii_lowercase().chars().take(MAX_NAME_CHARS).collect()
}
