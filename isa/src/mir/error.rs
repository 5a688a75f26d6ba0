//! Syntax errors, and their place in the file.

use std::fmt;

/// Why a text is not MIR, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    line: usize,
    column: usize,
    source_line: String,
    message: String,
    function: Option<String>,
}

impl SyntaxError {
    /// Counted from 1, in the whole file.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// Counted from 1, in characters.
    pub fn column(&self) -> usize {
        self.0.column
    }

    /// The text of the line, without its ending.
    pub fn source_line(&self) -> &str {
        &self.0.source_line
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The function that the error is in, where its name could be read.
    pub fn function(&self) -> Option<&str> {
        self.0.function.as_deref()
    }
}

/// Prints `line:column: message`, to follow a file name and a colon.
impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line(), self.column(), self.message())
    }
}

impl std::error::Error for SyntaxError {}

/// An error that knows only its byte offset. Lines are counted once it leaves the reader.
#[derive(Debug)]
pub(super) struct Fault {
    offset: usize,
    message: String,
}

pub(super) type Parsed<T> = Result<T, Fault>;

impl Fault {
    #[cold]
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn moved_to(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    pub fn locate(self, file: &str, function: Option<&str>) -> SyntaxError {
        let (before, after) = (0..=self.offset).rev().find_map(|at| file.split_at_checked(at)).unwrap_or(("", file));
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let end = before.len() + after.find('\n').unwrap_or(after.len());
        SyntaxError(Box::new(Details {
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: before[start..].chars().count() + 1,
            source_line: file[start..end].trim_end().to_owned(),
            message: self.message,
            function: function.map(str::to_owned),
        }))
    }
}
