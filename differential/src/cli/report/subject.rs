//! What a result is about.

use std::path::PathBuf;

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
