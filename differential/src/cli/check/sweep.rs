//! What the files of one command share.

use std::sync::OnceLock;

use wavecheck::Checker;
use wavecheck::llc::Llc;

use super::options::Check;
use crate::cli::options::ChosenPass;
use crate::cli::status::Error;

pub struct Sweep<'a> {
    pub options: &'a Check,
    pub checker: Checker,
    pub builtin: Option<ChosenPass>,
    pub llc: OnceLock<Result<Llc, Error>>,
}

impl Sweep<'_> {
    /// Looks for llc when it is first needed, since built-in passes work without one.
    pub fn llc(&self) -> Result<&Llc, Error> {
        self.llc.get_or_init(|| self.options.llc.find()).as_ref().map_err(Error::clone)
    }
}
