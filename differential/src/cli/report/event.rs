//! What a command has to report.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::row::Row;
use crate::cli::status::Error;
use crate::cli::terminal;

/// A command gives rows. They are printed, compared and stored as records.
#[derive(Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Event<Item = Row> {
    Results(Results<Item>),
    /// Something was left out, through no fault of the input.
    Note(String),
    SkippedLine {
        file: String,
        line: usize,
        why: String,
    },
    /// So many functions were left out, since two builds of llc give them the same code.
    SameCode(usize),
    /// The complaint is ready for a terminal.
    BadFile {
        file: String,
        complaint: String,
    },
    Error(Error),
}

/// All the results of one function under one set of flags.
#[derive(Deserialize, Serialize)]
pub struct Results<Item = Row> {
    pub kind: ResultsKind,
    pub own: Vec<Item>,
    /// Those of the llc that this one is checked against.
    #[serde(skip, default = "Option::default")]
    pub earlier: Option<Vec<Item>>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ResultsKind {
    Single,
    /// A mismatch like one already shown. It counts, but only JSON lists it.
    Repeat,
    /// One for each pass of a pipeline.
    Pipeline,
    /// Likewise, but only for the passes that the user named.
    Chosen,
}

impl Event {
    pub fn results(kind: ResultsKind, own: Vec<Row>) -> Self {
        Self::Results(Results { kind, own, earlier: None })
    }

    pub fn bad_file(path: &Path, error: &Error) -> Self {
        Self::rendered(path, terminal::error_line(error))
    }

    pub fn rendered(path: &Path, complaint: String) -> Self {
        Self::BadFile { file: path.to_string_lossy().into_owned(), complaint }
    }

    pub fn map<Other>(self, convert: impl FnOnce(Results) -> Results<Other>) -> Event<Other> {
        match self {
            Self::Results(results) => Event::Results(convert(results)),
            Self::Note(message) => Event::Note(message),
            Self::SkippedLine { file, line, why } => Event::SkippedLine { file, line, why },
            Self::SameCode(count) => Event::SameCode(count),
            Self::BadFile { file, complaint } => Event::BadFile { file, complaint },
            Self::Error(error) => Event::Error(error),
        }
    }
}

impl From<Row> for Event {
    fn from(row: Row) -> Self {
        Self::results(ResultsKind::Single, vec![row])
    }
}
