//! The dumps of `llc -print-changed` and `-print-after-all`.
//!
//! A dumped function is rewritten as MIR line by line, and then read like any other.

mod preamble;
mod rewrite;

use std::ops::Range;

use super::body::BodyReader;
use super::cursor::Cursor;
use super::document::{lines, without_byte_order_mark};
use super::registers::Registers;
use crate::mir::error::{Fault, Parsed};
use crate::mir::{Function, Module, SyntaxError};

const FUNCTION_START: &str = "# Machine code for function ";
const FUNCTION_END: &str = "# End machine code for function";

/// What a dump shows after one pass ran on one function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DumpEntry {
    /// The name for people. It is empty for a function printed without a header.
    pub pass_name: String,
    /// The name for `-run-pass`. LLVM 15 gives it only when the function changed.
    pub pass_argument: Option<String>,
    pub function: String,
    pub body: DumpBody,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DumpBody {
    Unchanged,
    /// Without debug instructions and locations, which a dump prints in a form that llc cannot read.
    Machine(Function),
    Unreadable(SyntaxError),
    /// LLVM IR, or a function that llc was told not to print.
    Other,
}

/// Reads every entry of a dump, in order, and skips any other text.
pub fn read_dump(text: &str) -> Vec<DumpEntry> {
    let file = without_byte_order_mark(text);
    let mut entries: Vec<DumpEntry> = Vec::new();
    let mut follows_header = false;
    let mut lines = lines(file, 0..file.len()).map(|(offset, line)| (offset, line.trim())).peekable();
    while let Some((start, line)) = lines.next() {
        if let Some(title) = line.strip_prefix(FUNCTION_START) {
            let (name, properties) = title.rsplit_once(':').unwrap_or((title, ""));
            while lines.next_if(|(_, line)| !line.starts_with(['#', '*'])).is_some() {}
            let function = match lines.peek() {
                Some(&(end, line)) if line.starts_with(FUNCTION_END) => function(file, start..end, name, properties),
                _ => Err(Fault::new(start, format!("the dump of this function stops before `{FUNCTION_END}`"))),
            };
            let body =
                function.map_or_else(|fault| DumpBody::Unreadable(fault.locate(file, Some(name))), DumpBody::Machine);
            let (pass_name, pass_argument) = entries
                .pop_if(|_| follows_header)
                .map_or_else(Default::default, |header| (header.pass_name, header.pass_argument));
            entries.push(DumpEntry { pass_name, pass_argument, function: name.to_owned(), body });
            follows_header = false;
        } else if !line.is_empty() {
            let header = header(line);
            follows_header =
                header.is_some() && !line.ends_with("no change ***") && !line.ends_with("filtered out ***");
            entries.extend(header);
        }
    }
    entries
}

fn header(line: &str) -> Option<DumpEntry> {
    let title = line.trim_start_matches(['#', ';', ' ']).strip_prefix("*** IR Dump After ")?;
    let title = title.trim_end_matches(':').strip_suffix(" ***")?;
    let (title, body) = match title.strip_suffix(" omitted because no change") {
        Some(title) => (title, DumpBody::Unchanged),
        None => (title.strip_suffix(" filtered out").unwrap_or(title), DumpBody::Other),
    };
    let (pass, function) = match title.find(") on ") {
        Some(parenthesis) => (&title[..=parenthesis], &title[parenthesis + ") on ".len()..]),
        None => title.split_once(" on ").unwrap_or((title, "")),
    };
    let named = pass.strip_suffix(')').and_then(|pass| pass.rsplit_once(" ("));
    let named = named.filter(|(_, argument)| !argument.contains(' '));
    Some(DumpEntry {
        pass_name: named.map_or(pass, |(name, _)| name).to_owned(),
        pass_argument: named.map(|(_, argument)| argument.to_owned()).filter(|argument| !argument.is_empty()),
        function: function.to_owned(),
        body,
    })
}

fn function(file: &str, range: Range<usize>, name: &str, properties: &str) -> Parsed<Function> {
    let first_block = lines(file, range.clone()).find(|(_, line)| rewrite::without_slot(line).starts_with("bb."));
    let body_start = first_block.map_or(range.end, |(offset, _)| offset);
    let mut body = String::with_capacity(range.end - body_start);
    // Where each line's first token is, in the rewritten body and in the file.
    let mut origins = Vec::new();
    for (offset, line) in lines(file, body_start..range.end) {
        let content = rewrite::without_slot(line);
        origins.push((body.len(), offset + line.len() - content.len()));
        rewrite::line(content.trim_end(), &mut body);
        body.push('\n');
    }

    let mut function = Function { name: name.to_owned(), ..Function::default() };
    let blocks = BodyReader::new(Cursor::new(&body, 0), Registers::new(&mut function.registers)).blocks();
    function.blocks = blocks.map_err(|fault| {
        let offset = fault.offset();
        let (rewritten, original) = origins.iter().rfind(|(start, _)| *start <= offset).copied().unwrap_or_default();
        let length = file[original..].find('\n').unwrap_or(0);
        fault.moved_to(original + length.min(offset - rewritten))
    })?;
    for block in &mut function.blocks {
        block.successors.get_or_insert_default();
        for instruction in &mut block.instructions {
            instruction.location =
                instruction.attributes.iter().find_map(|one| rewrite::source_line(one)).map(Into::into);
            instruction.attributes.retain(|attribute| !attribute.starts_with("debug-"));
        }
    }
    function.header = preamble::header(file, range.start..body_start, properties, &function.registers)?;
    Ok(function)
}

/// Whether a file is a dump, and not MIR that quotes one in a comment.
pub(super) fn is_dump(file: &str) -> bool {
    let has_line = |opening: &str| file.lines().any(|line| line.trim_start().starts_with(opening));
    !has_line("body:") && has_line(FUNCTION_START)
}

/// The last version of each function in a dump.
pub(super) fn last_versions(file: &str) -> (Module, Vec<SyntaxError>) {
    let mut versions: Vec<DumpEntry> = Vec::new();
    for entry in read_dump(file) {
        if matches!(entry.body, DumpBody::Machine(_) | DumpBody::Unreadable(_)) {
            match versions.iter_mut().find(|version| version.function == entry.function) {
                Some(version) => *version = entry,
                None => versions.push(entry),
            }
        }
    }
    let (mut module, mut errors) = (Module::default(), Vec::new());
    for version in versions {
        match version.body {
            DumpBody::Machine(function) => module.functions.push(function),
            DumpBody::Unreadable(error) => errors.push(error),
            DumpBody::Unchanged | DumpBody::Other => {}
        }
    }
    (module, errors)
}
