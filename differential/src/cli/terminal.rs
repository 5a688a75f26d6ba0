//! Writing to the user, and leaving without a trace.

use std::borrow::Borrow;
use std::io::{ErrorKind, Write};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};

use super::status::Error;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

/// The statuses that a shell gives to a program ended by SIGINT and by SIGPIPE.
const INTERRUPTED: i32 = 130;
const PIPE_CLOSED: i32 = 141;

/// The text with every character that could steer a terminal escaped.
pub fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        let reorders = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        // XML has no place for these.
        let is_no_character = matches!(letter, '\u{fffe}' | '\u{ffff}');
        if letter.is_control() || reorders || is_no_character {
            escaped.extend(letter.escape_default())
        } else {
            escaped.push(letter)
        }
    }
    escaped
}

/// Escapes the text and styles it. Styles are stripped on output, unless it goes to a terminal that wants them.
pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", printable(text))
}

/// A list for a message, cut short if it is long.
pub fn some_of(names: &[impl Borrow<str>]) -> String {
    const MAX_LISTED: usize = 12;
    match names.split_at_checked(MAX_LISTED) {
        Some((listed, rest @ [_, ..])) => format!("{} and {} more", listed.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// Such as `1 file` or `2 files`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// Writes to standard output, or ends the program if it cannot.
pub fn print(text: &str) {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => {}
        Err(cause) if cause.kind() == ErrorKind::BrokenPipe => exit(PIPE_CLOSED),
        Err(cause) => {
            error(&Error(format!("cannot write the output: {cause}")));
            exit(2);
        }
    }
}

/// Writes a line to standard error.
pub fn remark(line: &str) {
    // There is nowhere left to report a failure.
    let _ = writeln!(anstream::stderr(), "{line}");
}

pub fn error_line(error: &Error) -> String {
    format!("{}: {}", paint(RED.bold(), "error"), printable(&error.0))
}

pub fn error(error: &Error) {
    remark(&error_line(error));
}

pub fn note(message: &str) {
    remark(&format!("{}: {}", paint(BOLD, "note"), printable(message)));
}

/// It is drawn on standard error, if that is a terminal and there are several steps.
pub fn progress_bar(steps: u64, unit: &str) -> ProgressBar {
    match ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {unit}, {{elapsed}} {{msg}}")) {
        Ok(style) if steps > 1 => ProgressBar::new(steps).with_style(style),
        _ => ProgressBar::hidden(),
    }
}

pub fn exit_cleanly_on_signals() {
    // Without the handler, a signal merely leaves a temporary folder behind.
    let _ = ctrlc::set_handler(|| exit(INTERRUPTED));
}

fn exit(status: i32) -> ! {
    wavecheck::llc::stop_all();
    std::process::exit(status)
}
