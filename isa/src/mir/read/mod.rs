//! The reader: from text to the tree.

mod body;
mod cursor;
mod document;
mod dump;
mod memory;
mod operand;
mod registers;
mod yaml;

use std::collections::HashSet;
use std::str::FromStr;

use self::body::BodyReader;
use self::cursor::Cursor;
pub use self::dump::{DumpBody, DumpEntry, read_dump};
use self::registers::Registers;
use super::error::{Fault, Parsed};
use super::{Function, Instruction, Module, SyntaxError};

impl FromStr for Module {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let (module, errors) = Self::read_leniently(text);
        errors.into_iter().next().map_or(Ok(module), Err)
    }
}

impl Module {
    /// Reads the functions that are well formed, and gives one error for each of the others.
    ///
    /// The text may also be a dump (see [`read_dump`]), of which the last version of each function counts.
    pub fn read_leniently(text: &str) -> (Self, Vec<SyntaxError>) {
        let file = document::without_byte_order_mark(text);
        if dump::is_dump(file) {
            return dump::last_versions(file);
        }
        let mut module = Self::default();
        if let Err(fault) = refuse_other_formats(file) {
            return (module, vec![fault.locate(file, None)]);
        }
        let mut documents = document::split(file).into_iter().peekable();
        let Some(first) = documents.peek() else {
            let message =
                if file.trim().is_empty() { "the file is empty" } else { "the file is empty but for comments" };
            return (module, vec![Fault::new(0, message).locate(file, None)]);
        };
        module.ir = document::embedded_ir(&file[first.clone()]);
        let mut errors = Vec::new();
        let mut names = HashSet::new();
        for range in documents.skip(module.ir.iter().len()) {
            let start = range.start;
            match document::function(file, range) {
                Ok(function) if names.insert(function.name.clone()) => module.functions.push(function),
                Ok(Function { name, .. }) => {
                    errors.push(Fault::new(start, "an earlier function has the same name").locate(file, Some(&name)));
                }
                Err(error) => errors.push(error),
            }
        }
        (module, errors)
    }
}

impl Function {
    /// Reads one instruction, and records the virtual registers that it names. It is not added to any block.
    pub fn parse_instruction(&mut self, text: &str) -> Result<Instruction, SyntaxError> {
        let mut reader = BodyReader::new(Cursor::new(text, 0), Registers::new(&mut self.registers));
        reader.next_statement();
        let instruction = reader.instruction().and_then(|instruction| match reader.next_statement() {
            true => Err(reader.cursor.expected("the end of the instruction")),
            false => Ok(instruction),
        });
        instruction.map_err(|fault| fault.locate(text, Some(&self.name)))
    }
}

/// Names the usual mistakes, which would otherwise show as puzzling YAML errors.
fn refuse_other_formats(file: &str) -> Parsed<()> {
    const IR_OPENINGS: [&str; 7] = ["define ", "declare ", "target ", "source_filename", "attributes #", "@", "%"];
    if file.contains('\0') {
        return Err(Fault::new(0, "this is a binary file, not MIR text in UTF-8"));
    }
    let is_comment = |line: &str| line.trim().is_empty() || line.trim_start().starts_with([';', '#']);
    match document::lines(file, 0..file.len()).find(|(_, line)| !is_comment(line)) {
        Some((offset, line)) if IR_OPENINGS.iter().any(|opening| line.trim_start().starts_with(opening)) => {
            Err(Fault::new(offset, "this is LLVM IR, not Machine IR; `llc -stop-after=PASS` turns one into the other"))
        }
        _ => Ok(()),
    }
}
