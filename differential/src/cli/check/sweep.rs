//! What the files of one command share.

use std::sync::OnceLock;

use wavecheck::Checker;
use wavecheck::llc::Llc;

use super::options::Check;
use crate::cli::input::Input;
use crate::cli::passes::{self, ChosenPass};
use crate::cli::status::Error;

pub struct Sweep<'a> {
    pub options: &'a Check,
    pub checker: Checker,
    pub input: Input,
    pub builtin: Option<ChosenPass>,
    /// The build that the chosen llc is checked against.
    pub old_llc: Option<Llc>,
    spelling: OnceLock<Result<(), Error>>,
}

impl<'a> Sweep<'a> {
    pub fn new(options: &'a Check) -> Result<Self, Error> {
        let builtin = options.pass.as_deref().map(ChosenPass::builtin).transpose()?.flatten();
        if builtin.is_some() && options.against.is_some() {
            return Err(Error("--against compares two builds of llc, and a built-in pass runs without any".to_owned()));
        }
        let old_llc = options.against.as_deref().map(|path| options.llc.find_other(path)).transpose()?;
        let (checker, input) = (options.trials.start()?, options.input.read()?);
        Ok(Self { options, checker, input, builtin, old_llc, spelling: OnceLock::new() })
    }

    /// Asks llc about `--pass`, which is worth its time only once a pipeline has lacked the pass.
    pub fn require_pass_names(&self) -> Result<(), Error> {
        let ask = |names| passes::require_names(self.options.llc.find()?, names);
        self.spelling.get_or_init(|| self.options.pass.as_deref().map_or(Ok(()), ask)).clone()
    }
}
