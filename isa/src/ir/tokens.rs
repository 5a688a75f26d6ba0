//! The tokens of LLVM IR, grouped into top-level entities.

use crate::literal::{is_name_byte, unescape_name};
use crate::opcode::Sign;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A keyword or a number.
    Word(&'a str),
    /// The inside of a string, still escaped.
    Quoted(&'a str),
    /// A name after `@`, `%`, `!` or `#`, still escaped.
    Name(char, &'a str),
    Symbol(char),
}

impl Token<'_> {
    /// Where it starts in the text that it was read from. A symbol does not know.
    pub fn offset_in(self, text: &str) -> Option<usize> {
        let (Self::Word(inside) | Self::Quoted(inside) | Self::Name(_, inside)) = self else { return None };
        let offset = inside.as_ptr().addr().checked_sub(text.as_ptr().addr())?;
        let before = text.get(..offset)?;
        Some(match self {
            Self::Name(..) => before.strip_suffix('"').unwrap_or(before).len() - 1,
            Self::Quoted(_) => offset - 1,
            _ => offset,
        })
    }

    pub fn nesting(self) -> isize {
        match self {
            Self::Symbol('(' | '[' | '{' | '<') => 1,
            Self::Symbol(')' | ']' | '}' | '>') => -1,
            _ => 0,
        }
    }
}

/// A quoted or bare name and the text after it.
fn split_name(text: &str) -> (&str, &str) {
    match text.strip_prefix('"') {
        Some(inside) => inside.split_once('"').unwrap_or((inside, "")),
        None => text.split_at(text.bytes().take_while(|&byte| is_name_byte(byte) || byte == b'+').count()),
    }
}

pub(super) fn tokenize(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return tokens };
        let after = &text[first.len_utf8()..];
        let (name, rest) = split_name(if "@%!#".contains(first) { after } else { text });
        let (token, rest) = match first {
            ';' => (None, after.split_once('\n').map_or("", |(_, rest)| rest)),
            '"' => (Some(Token::Quoted(name)), rest),
            '@' | '%' | '!' | '#' => (Some(Token::Name(first, name)), rest),
            _ if name.is_empty() => (Some(Token::Symbol(first)), after),
            _ => (Some(Token::Word(name)), rest),
        };
        tokens.extend(token);
        text = rest;
    }
}

/// What is left of a run of tokens.
#[derive(Clone, Copy)]
pub(super) struct Tokens<'a>(pub &'a [Token<'a>]);

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.0.split_off_first().copied()
    }
}

impl<'a> Tokens<'a> {
    pub fn eat(&mut self, token: Token) -> bool {
        self.0.first() == Some(&token) && self.next().is_some()
    }

    pub fn symbol(&mut self, symbol: char) -> Option<()> {
        self.eat(Token::Symbol(symbol)).then_some(())
    }

    pub fn word(&mut self) -> Option<&'a str> {
        let &Token::Word(word) = self.0.first()? else { return None };
        self.next().map(|_| word)
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Option<T> {
        self.word()?.parse().ok()
    }

    /// What `zeroext` or `signext` among attributes says.
    pub fn extension(self) -> Option<Sign> {
        let words = [("zeroext", Sign::Unsigned), ("signext", Sign::Signed)];
        words.into_iter().find_map(|(word, sign)| self.has_word(word).then_some(sign))
    }

    pub fn has_word(self, word: &str) -> bool {
        self.0.contains(&Token::Word(word))
    }

    /// What has been taken since it was `earlier`.
    pub fn since(self, earlier: Self) -> Self {
        Self(&earlier.0[..earlier.0.len() - self.0.len()])
    }

    /// What follows the first occurrence of a token.
    pub fn after(self, token: Token) -> Option<Self> {
        Some(Self(&self.0[self.0.iter().position(|&other| other == token)? + 1..]))
    }

    /// Takes the tokens up to an unmatched bracket, or to a place outside brackets where `stop` holds for the rest.
    pub fn until(&mut self, stop: impl Fn(&[Token]) -> bool) -> Self {
        let mut depth = 0;
        let end = (0..self.0.len()).find(|&position| {
            let stops = depth == 0 && stop(&self.0[position..]);
            depth += self.0[position].nesting();
            stops || depth < 0
        });
        let (taken, rest) = self.0.split_at(end.unwrap_or(self.0.len()));
        self.0 = rest;
        Self(taken)
    }

    /// Takes a list up to its closing bracket, and that bracket.
    pub fn items(&mut self) -> Vec<Self> {
        let mut items = Vec::new();
        loop {
            items.push(self.until(|rest| rest[0] == Token::Symbol(',')));
            if self.next() != Some(Token::Symbol(',')) {
                items.retain(|item| !item.0.is_empty());
                return items;
            }
        }
    }

    /// Splits a module into its definitions.
    pub fn entities(mut self) -> Vec<Self> {
        let opens_entity = |rest: &[Token]| {
            matches!(
                rest,
                [Token::Word("define" | "declare" | "attributes" | "target" | "source_filename"), ..]
                    | [Token::Name('@' | '%' | '!', _), Token::Symbol('='), ..]
                    | [Token::Word(_), Token::Symbol('='), Token::Word("comdat"), ..]
            )
        };
        let mut entities = Vec::new();
        while !self.0.is_empty() {
            let start = self.0;
            self.next();
            let length = self.until(opens_entity).0.len();
            entities.push(Self(&start[..=length]));
        }
        entities
    }

    /// Likewise, each with its place in the text that they were read from, up to the start of the next.
    pub fn entities_in(self, text: &str) -> Vec<(Self, std::ops::Range<usize>)> {
        let starts: Vec<_> =
            self.entities().into_iter().filter_map(|one| Some((one, one.0[0].offset_in(text)?))).collect();
        let ends = starts.iter().skip(1).map(|&(_, start)| start).chain([text.len()]);
        starts.iter().zip(ends).map(|(&(tokens, start), end)| (tokens, start..end)).collect()
    }

    /// Each `"key"` or `"key"="value"`.
    pub fn string_attributes(mut self) -> Vec<(String, String)> {
        let mut attributes = Vec::new();
        while let Some(token) = self.next() {
            match (token, self.0) {
                (Token::Word("section" | "gc" | "partition"), [_, rest @ ..]) => self.0 = rest,
                (Token::Quoted(key), [Token::Symbol('='), Token::Quoted(value), rest @ ..]) => {
                    attributes.push((unescape_name(key), unescape_name(value)));
                    self.0 = rest;
                }
                (Token::Quoted(key), _) => attributes.push((unescape_name(key), String::new())),
                _ => {}
            }
        }
        attributes
    }
}
