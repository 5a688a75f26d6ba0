//! A function's blocks and instructions, each still a run of tokens.

use std::borrow::Cow;

use super::tokens::Token::{self, Name, Quoted, Symbol, Word};
use super::tokens::Tokens;

/// The instructions that people write without a name for the result, and those that have none.
const NAMELESS: [&str; 14] = [
    "store",
    "br",
    "ret",
    "switch",
    "fence",
    "unreachable",
    "call",
    "tail",
    "musttail",
    "notail",
    "load",
    "atomicrmw",
    "cmpxchg",
    "alloca",
];

pub(super) struct Statement<'a> {
    pub result: Option<Cow<'a, str>>,
    /// From the opcode on.
    pub tokens: Tokens<'a>,
    pub first: Token<'a>,
}

pub(super) struct Block<'a> {
    pub label: Cow<'a, str>,
    pub statements: Vec<Statement<'a>>,
}

impl<'a> Block<'a> {
    /// The labels that its last instruction names.
    pub fn targets(&self) -> impl Iterator<Item = &'a str> {
        let tokens = self.statements.last().map_or(&[][..], |last| last.tokens.0);
        tokens
            .windows(2)
            .filter_map(|pair| if let [Word("label"), Name('%', label)] = pair { Some(*label) } else { None })
    }
}

/// Values and blocks without a name are numbered in order.
#[derive(Default)]
pub(super) struct Numbering {
    next: u64,
}

impl Numbering {
    pub fn name<'a>(&mut self, written: Option<&'a str>) -> Cow<'a, str> {
        let name = written.map_or_else(|| self.next.to_string().into(), Cow::from);
        self.next = name.parse().map_or(self.next, |number: u64| number.saturating_add(1));
        name
    }
}

/// `tokens` are those between the braces.
pub(super) fn blocks<'a>(mut tokens: Tokens<'a>, numbering: &mut Numbering) -> Vec<Block<'a>> {
    let (mut blocks, mut is_open) = (Vec::<Block<'a>>::new(), false);
    while let Some(&first) = tokens.0.first() {
        if let [Word(label) | Quoted(label), Symbol(':'), rest @ ..] = tokens.0 {
            blocks.push(Block { label: numbering.name(Some(label)), statements: Vec::new() });
            (tokens.0, is_open) = (rest, true);
            continue;
        }
        if !is_open {
            blocks.push(Block { label: numbering.name(None), statements: Vec::new() });
        }
        let written = if let [Name('%', name), Symbol('='), rest @ ..] = tokens.0 {
            tokens.0 = rest;
            Some(*name)
        } else {
            None
        };
        let own = take_statement(&mut tokens);
        let result = (written.is_some() || has_result(own)).then(|| numbering.name(written));
        is_open = !matches!(own.0, [Word("br" | "ret" | "switch" | "unreachable"), ..]);
        let is_debug_record = matches!(first, Name('#', _));
        if !is_debug_record && let Some(block) = blocks.last_mut() {
            block.statements.push(Statement { result, tokens: own, first });
        }
    }
    blocks
}

fn take_statement<'a>(tokens: &mut Tokens<'a>) -> Tokens<'a> {
    let start = *tokens;
    let opening = if matches!(start.0, [Word("tail" | "musttail" | "notail"), ..]) { 2 } else { 1 };
    tokens.0 = start.0.get(opening..).unwrap_or_default();
    tokens.until(|rest| match rest {
        [Name('%', _), Symbol('='), ..] | [Word(_) | Quoted(_), Symbol(':'), ..] => true,
        [Name('#', record), ..] => record.starts_with("dbg_"),
        [Word(word), ..] => NAMELESS.contains(word),
        _ => false,
    });
    tokens.since(start)
}

fn has_result(mut tokens: Tokens<'_>) -> bool {
    match tokens.0 {
        [Word("load" | "atomicrmw" | "cmpxchg" | "alloca"), ..] => true,
        [Word("call" | "tail" | "musttail" | "notail"), ..] => {
            !tokens.until(|rest| matches!(rest[0], Name('@', _) | Word("asm"))).has_word("void")
        }
        _ => false,
    }
}
