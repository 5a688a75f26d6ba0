//! `wavecheck reduce`

mod ir;
mod machine;
mod options;

pub use options::Reduce;

use super::report::{Listing, Reporter};
use super::source::{Language, Source};
use super::status::{Error, Status};

impl Reduce {
    pub fn run(self) -> Result<Status, Error> {
        let (checker, source) = (self.trials.start()?, Source::read(&self.file, &self.llc.choice)?);
        let listing = if source.language == Language::Ir { Listing::Changes } else { Listing::Everything };
        let mut reporter = Reporter::new(&self.report, listing)?;
        match source.language {
            Language::Ir => self.reduce_ir(&checker, &source, &mut reporter)?,
            Language::Mir => self.reduce_mir(checker, &source, &mut reporter)?,
        }
        Ok(reporter.finish())
    }
}
