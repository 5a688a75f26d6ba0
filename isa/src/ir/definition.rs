//! The text of one function, with what it needs from its module.

use std::collections::HashMap;
use std::sync::Arc;

use super::IrModule;
use super::debug::lines_by_code;
use super::tokens::Token::{self, Name, Symbol, Word};
use super::tokens::{Tokens, tokenize};
use crate::literal::unescape_name;
use crate::mir::SourceLine;

#[derive(Clone, Debug)]
pub struct Definition {
    pub name: String,
    pub text: String,
    /// Of its first line in the module, counting from 1.
    pub(super) line: usize,
    /// The definitions of the module's named types.
    pub(super) types: Arc<str>,
    /// The `!range` of each instruction, by its [`outline`]. `None` where two that look alike differ.
    pub(super) ranges: Arc<HashMap<String, Option<(i128, i128)>>>,
    /// Likewise the line of the user's source.
    pub(super) source_lines: Arc<HashMap<String, Option<Arc<SourceLine>>>>,
}

impl Definition {
    /// `module` is what [`IrModule::parse`] makes of the same text.
    pub fn all_in(text: &str, module: &IrModule) -> Vec<Self> {
        let tokens = tokenize(text);
        let pieces = Tokens(&tokens).entities_in(text);
        let is_type = |tokens: Tokens| matches!(tokens.0, [Name('%', _), _, Word("type"), ..]);
        let types = pieces.iter().filter(|piece| is_type(piece.0)).map(|(_, place)| &text[place.clone()]);
        let types: Arc<str> = Vec::from_iter(types).join("\n").into();

        let (mut definitions, mut line, mut counted) = (Vec::new(), 1, 0);
        for (tokens, std::ops::Range { start, end }) in
            pieces.into_iter().filter(|piece| piece.0.0[0] == Word("define"))
        {
            let Some(name) = tokens.into_iter().find_map(global_name) else { continue };
            (line, counted) = (line + text[counted..start].matches('\n').count(), start);
            let text = &text[start..end];
            let text = text.rfind("\n}").map_or(text, |last| &text[..last + 2]);
            let (types, ranges) = (types.clone(), ranges(text, module).into());
            let source_lines = lines_by_code(text, module).into();
            definitions.push(Self { name, text: text.to_owned(), line, types, ranges, source_lines });
        }
        definitions
    }

    /// A later version that was printed without its module, so that the numbers of its metadata mean nothing.
    pub fn followed_by(&self, text: &str) -> Self {
        Self { text: text.to_owned(), line: 1, ..self.clone() }
    }

    /// Whether they differ at most in the numbers of attribute groups and metadata.
    pub fn has_same_code(&self, other: &Self) -> bool {
        let code = |text| tokenize(text).into_iter().filter(|token| !is_reference(*token));
        self.text == other.text || code(&self.text).eq(code(&other.text))
    }

    /// The name of the function that a text defines.
    pub fn name_in(text: &str) -> Option<String> {
        tokenize(text.lines().next()?).into_iter().find_map(global_name)
    }
}

fn global_name(token: Token<'_>) -> Option<String> {
    if let Name('@', name) = token { Some(unescape_name(name)) } else { None }
}

fn is_reference(token: Token<'_>) -> bool {
    matches!(token, Name('!' | '#', number) if number.parse::<u32>().is_ok())
}

/// An instruction without what printing it again may renumber.
pub(super) fn outline(tokens: Tokens<'_>) -> String {
    let stable = tokens.filter(|&token| !is_reference(token) && token != Symbol('='));
    let stable = stable.filter(|token| !matches!(token, Name('%', number) if number.parse::<u32>().is_ok()));
    format!("{:?}", Vec::from_iter(stable))
}

fn ranges(text: &str, module: &IrModule) -> HashMap<String, Option<(i128, i128)>> {
    let mut ranges = HashMap::new();
    for tokens in text.lines().filter(|line| line.contains("!range")).map(tokenize) {
        let range = match Tokens(&tokens).after(Name('!', "range")) {
            Some(Tokens([Name('!', id), ..])) => id.parse().ok().and_then(|id| module.ranges.get(&id)).copied(),
            _ => None,
        };
        let instruction = Tokens(&tokens).after(Symbol('=')).unwrap_or(Tokens(&tokens));
        let known = ranges.entry(outline(instruction)).or_insert(range);
        *known = known.filter(|&known| Some(known) == range);
    }
    ranges
}
