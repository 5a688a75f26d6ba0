//! The parts of a function's definition.

use std::borrow::Cow;

use super::body::Numbering;
use super::tokens::Token::{self, Name, Symbol, Word};
use super::tokens::Tokens;
use super::untranslatable::{Read, expect};

pub(super) struct Outline<'a> {
    /// What stands before the name: the linkage, the convention, and the result's attributes and type.
    pub prefix: Tokens<'a>,
    pub name: Token<'a>,
    pub parameters: Vec<(Cow<'a, str>, Tokens<'a>)>,
    /// What stands between those and the body.
    pub suffix: Tokens<'a>,
    pub body: Tokens<'a>,
    pub numbering: Numbering,
}

impl<'a> Outline<'a> {
    pub fn new(mut tokens: Tokens<'a>) -> Read<Self> {
        let prefix = tokens.until(|rest| matches!(rest[0], Name('@', _)));
        let own_name = expect(tokens.next(), "a name")?;
        expect(tokens.symbol('('), "a list of parameters")?;
        let mut numbering = Numbering::default();
        let items = tokens.items().into_iter().filter(|item| item.0 != [Word("...")]);
        let name = |item: Tokens<'a>| if let [_, .., Name('%', name)] = item.0 { Some(*name) } else { None };
        let parameters = items.map(|item| (numbering.name(name(item)), item)).collect();
        let suffix = tokens.until(|rest| rest[0] == Symbol('{'));
        expect(tokens.symbol('{'), "a body")?;
        let body = tokens.until(|_| false);
        expect(tokens.symbol('}'), "the body to end with a brace")?;
        Ok(Self { prefix, name: own_name, parameters, suffix, body, numbering })
    }

    pub fn uses(&self, name: &str) -> bool {
        self.body.0.contains(&Name('%', name))
    }
}
