//! What a result is about.

use std::path::{Path, PathBuf};

use wavecheck::llc::LlcFlags;

#[derive(Clone, Debug, Default)]
pub struct Subject {
    pub file: PathBuf,
    /// Of the RUN line.
    pub line: Option<usize>,
    pub function: String,
    pub pass: Option<String>,
    pub mcpu: String,
    pub flags: LlcFlags,
}

impl Subject {
    pub fn new(file: &Path, function: &str, mcpu: String, flags: &LlcFlags) -> Self {
        Self {
            file: file.to_owned(),
            line: None,
            function: function.to_owned(),
            pass: None,
            mcpu,
            flags: flags.clone(),
        }
    }
}
