//! The types that a function stores, which machine code has forgotten.

use super::tokens::Token::{Name, Symbol, Word};
use super::tokens::{Tokens, tokenize};

/// A store to global or flat memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Store {
    /// The name of its address.
    pub pointer: String,
    /// As IR spells it. For a vector, that of an element.
    pub scalar_type: String,
}

impl Store {
    pub fn in_line(line: &str) -> Option<Self> {
        Self::all_in(Tokens(&tokenize(line))).pop()
    }

    pub(super) fn all_in(body: Tokens<'_>) -> Vec<Self> {
        let starts = body.0.iter().enumerate().filter(|(_, token)| **token == Word("store"));
        starts.filter_map(|(start, _)| Self::read(Tokens(&body.0[start + 1..]))).collect()
    }

    fn read(mut tokens: Tokens<'_>) -> Option<Self> {
        let is_type = |word: &str| !matches!(word, "atomic" | "volatile" | "x") && word.parse::<u32>().is_err();
        let mut value = tokens.until(|rest| rest[0] == Symbol(','));
        let scalar_type =
            value.find_map(|token| if let Word(word) = token { is_type(word).then_some(word) } else { None })?;
        match tokens.0 {
            [_, Word("ptr"), Name(_, pointer), ..]
            | [_, _, Word("addrspace"), _, Word("1"), _, Name(_, pointer), ..] => {
                Some(Self { pointer: (*pointer).to_owned(), scalar_type: scalar_type.to_owned() })
            }
            _ => None,
        }
    }
}
