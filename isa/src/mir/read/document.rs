//! A file's YAML documents: the IR module, and one for each function.
//!
//! Documents and bodies are found by their lines. That keeps offsets, is much faster than a YAML parser, and accepts
//! what LLVM's own lax reader does.

use std::ops::Range;

use super::body::BodyReader;
use super::cursor::Cursor;
use super::registers::{Registers, constrain};
use super::yaml;
use crate::mir::error::{Fault, Parsed};
use crate::mir::{Function, SyntaxError, VReg, VirtualInfo, Yaml};

/// Each line of a part of the file, with its offset and its ending.
pub(super) fn lines(file: &str, part: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    file[part.clone()].split_inclusive('\n').scan(part.start, |next, line| {
        *next += line.len();
        Some((*next - line.len(), line))
    })
}

fn indentation(line: &str) -> usize {
    line.bytes().take_while(|&byte| byte == b' ' || byte == b'\t').count()
}

fn has_content(line: &str) -> bool {
    !matches!(line.trim_ascii_start().bytes().next(), None | Some(b'#'))
}

/// The documents that hold more than comments, each from just after its `---`.
pub(super) fn split(file: &str) -> Vec<Range<usize>> {
    let mut documents = Vec::new();
    let mut start = 0;
    for (offset, line) in lines(file, 0..file.len()) {
        if line.starts_with("---") || line.starts_with("...") {
            documents.push(start..offset);
            start = offset + line.find(|symbol| symbol != '-' && symbol != '.').unwrap_or(line.len());
        }
    }
    documents.push(start..file.len());
    documents.retain(|document| file[document.clone()].lines().any(has_content));
    documents
}

/// The text of a document that is one block scalar.
pub(super) fn embedded_ir(document: &str) -> Option<String> {
    let mut lines = document.lines().skip_while(|line| !has_content(line));
    lines.next().filter(|first| first.trim_start().starts_with('|'))?;
    let mut lines = lines.skip_while(|line| !has_content(line)).peekable();
    let margin = lines.peek().map_or(0, |first| indentation(first));
    let mut ir = String::with_capacity(document.len());
    for line in lines.filter(|line| has_content(line) || !line.trim_start().starts_with('#')) {
        ir.extend([line[indentation(line).min(margin)..].trim_end(), "\n"]);
    }
    ir.truncate(ir.trim_end().len());
    Some(ir + "\n")
}

/// One function's document, cut around its body.
struct Document<'a> {
    file: &'a str,
    /// The header's lines before the `body:` key.
    head: Range<usize>,
    body: Range<usize>,
    /// The header's lines after the body.
    tail: Range<usize>,
}

pub(super) fn function(file: &str, range: Range<usize>) -> Result<Function, SyntaxError> {
    let document = Document::cut(file, range);
    document.read().map_err(|fault| fault.locate(file, document.written_name()))
}

impl<'a> Document<'a> {
    fn cut(file: &'a str, Range { start, end }: Range<usize>) -> Self {
        let mut content = lines(file, start..end).filter(|(_, line)| has_content(line)).peekable();
        let margin = content.peek().map_or(0, |(_, line)| indentation(line));
        let mut keys = content.filter(|(_, line)| indentation(line) <= margin);
        let opens_body = |line: &str| value_of(line, "body").is_some_and(|value| value.starts_with('|'));
        let Some((key, line)) = keys.find(|(_, line)| opens_body(line)) else {
            return Self { file, head: start..end, body: end..end, tail: end..end };
        };
        let after = keys.next().map_or(end, |(offset, _)| offset);
        Self { file, head: start..key, body: key + line.len()..after, tail: after..end }
    }

    fn header_lines(&self) -> impl Iterator<Item = (usize, &'a str)> {
        lines(self.file, self.head.clone()).chain(lines(self.file, self.tail.clone()))
    }

    /// The name, found without parsing YAML that may be broken.
    fn written_name(&self) -> Option<&'a str> {
        let name = self.header_lines().find_map(|(_, line)| value_of(line, "name"))?;
        Some(name.split(" #").next()?.trim_end().trim_matches(['\'', '"']))
    }

    /// Where the header first has some text, or else where its first key is.
    fn offset_of(&self, text: &str) -> usize {
        let content = || self.header_lines().filter(|(_, line)| has_content(line));
        let found = content().find_map(|(offset, line)| Some(offset + line.find(text)?));
        found.or_else(|| content().next().map(|(offset, _)| offset)).unwrap_or(self.head.end)
    }

    fn header(&self) -> Parsed<Yaml> {
        // LLVM takes a tab wherever YAML wants a space.
        let text = [&self.file[self.head.clone()], &self.file[self.tail.clone()]].concat().replace('\t', " ");
        yaml::parse(&text).map_err(|(line, column, message)| {
            let (start, line) = self.header_lines().take(line).last().unwrap_or((self.head.start, ""));
            Fault::new(start + line.trim_end().chars().take(column).map(char::len_utf8).sum::<usize>(), message)
        })
    }

    fn read(&self) -> Parsed<Function> {
        let mut header = self.header()?;
        let Some(Yaml::Scalar(name)) = header.remove("name") else {
            return Err(Fault::new(self.offset_of("name:"), "expected a machine function, which has a `name:`"));
        };
        if header.remove("body").is_some_and(|body| !body.is_empty()) {
            return Err(Fault::new(self.offset_of("body:"), "expected `|` after `body:`"));
        }
        let declarations = header.remove("registers").unwrap_or_default();
        let mut function = Function { name, header, ..Function::default() };

        let cursor = Cursor::new(&self.file[..self.body.end], self.body.start);
        function.blocks = BodyReader::new(cursor, Registers::new(&mut function.registers)).blocks()?;

        let mut registers = Registers::new(&mut function.registers);
        for mention in function.header.virtual_mentions().into_iter().chain(declarations.virtual_mentions()) {
            // A scalar that is no register after all, such as a block, is llc's to judge.
            _ = registers.virtual_register(&mut Cursor::new(mention, 0));
        }
        declarations.items().iter().try_for_each(|declaration| self.declare(&mut function, declaration))?;
        Ok(function)
    }

    /// Applies an entry under `registers`. llc lists every number that it ever used, and the idle ones are dropped.
    fn declare(&self, function: &mut Function, declaration: &Yaml) -> Parsed<()> {
        let id = declaration.integer("id").and_then(|id| id.try_into().ok()).map(VReg);
        let (Some(id), Some(class), Yaml::Map(entries)) =
            (id.filter(|&id| id <= VReg::LAST_NUMBERED), declaration.text("class"), declaration)
        else {
            return Err(Fault::new(
                self.offset_of("registers:"),
                "each entry of `registers` needs an `id` and a `class`",
            ));
        };
        let is_extra = |(key, value): &&(String, Yaml)| key != "id" && key != "class" && !value.is_empty();
        let extras: Vec<_> = entries.iter().filter(is_extra).cloned().collect();
        let mut idle = VirtualInfo::default();
        let info = if extras.is_empty() {
            function.registers.get_mut(&id).unwrap_or(&mut idle)
        } else {
            function.registers.entry(id).or_default()
        };
        info.extras = extras;
        constrain(info, class, 0).map_err(|fault| fault.moved_to(self.offset_of(class)))
    }
}

/// What follows `key:` on a line.
fn value_of<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    Some(line.trim_start().strip_prefix(key)?.trim_start().strip_prefix(':')?.trim())
}

pub(super) fn without_byte_order_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
