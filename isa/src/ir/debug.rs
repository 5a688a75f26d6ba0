//! Lines of the user's source, from debug metadata.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::IrModule;
use super::tokens::Token::{self, Name, Quoted, Symbol, Word};
use super::tokens::Tokens;
use crate::literal::unescape_name;
use crate::mir::{Instruction, SourceLine};

impl IrModule {
    /// The line that an instruction of one of its functions comes from.
    #[doc(hidden)]
    pub fn source_line(&self, instruction: &Instruction) -> Option<SourceLine> {
        let number =
            || instruction.attributes.iter().find_map(|one| one.strip_prefix("debug-location !")?.trim().parse().ok());
        instruction.location.as_ref().or_else(|| self.locations.get(&number()?)).map(|line| SourceLine::clone(line))
    }
}

/// Each `!DILocation` by its number. Line 0 stands for no line.
pub(super) fn locations(entities: &[Tokens<'_>]) -> BTreeMap<u32, Arc<SourceLine>> {
    let is_debug = |rest: &[Token<'_>]| {
        rest.iter().take(2).any(|token| matches!(token, Name('!', kind) if kind.starts_with("DI")))
    };
    let nodes: HashMap<_, _> = entities
        .iter()
        .filter_map(|entity| match entity.0 {
            [Name('!', id), _, rest @ ..] if is_debug(rest) => Some((*id, Tokens(rest))),
            _ => None,
        })
        .collect();
    let linked = |node, key| if let Name('!', id) = field(node, key)? { nodes.get(id).copied() } else { None };
    let location = |(id, &node): (&&str, _)| {
        let (Word(line), Quoted(file)) =
            (field(node, "line")?, field(linked(linked(node, "scope")?, "file")?, "filename")?)
        else {
            return None;
        };
        let line = line.parse().ok().filter(|&line| line > 0)?;
        Some((id.parse().ok()?, Arc::new(SourceLine { file: unescape_name(file), line })))
    };
    nodes.iter().filter(|(_, node)| node.0.contains(&Name('!', "DILocation"))).filter_map(location).collect()
}

fn field<'a>(node: Tokens<'a>, key: &str) -> Option<Token<'a>> {
    node.0.windows(3).find(|three| three[..2] == [Word(key), Symbol(':')]).map(|three| three[2])
}

/// A line of IR without the numbers of attributes and metadata, which printing it again may change.
pub(super) fn code_of(line: &str) -> &str {
    line.split(['!', '#']).next().unwrap_or_default().trim_start().trim_end_matches([' ', ','])
}

/// The source of each line of a function, by its code. `None` where two that look alike differ.
pub(super) fn lines_by_code(text: &str, module: &IrModule) -> HashMap<String, Option<Arc<SourceLine>>> {
    let mut lines = HashMap::new();
    for line in text.lines().filter(|_| !module.locations.is_empty()) {
        let number = line.split_once("!dbg !").and_then(|(_, rest)| rest.split([',', ' ']).next()?.parse().ok());
        let location = number.and_then(|number| module.locations.get(&number)).cloned();
        let known = lines.entry(code_of(line).to_owned()).or_insert(location.clone());
        known.take_if(|known| Some(&*known) != location.as_ref());
    }
    lines
}
