//! A position in the text, and the tokens that start there.

use std::str::FromStr;

use crate::literal::{is_name_byte, unescape_name};
use crate::mir::error::{Fault, Parsed};
use crate::ty::{AddressSpace, Type};

/// Every method that takes a token also skips the blanks and `/* */` comments after it, but never a line's end.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    /// The file, up to the end of the part being read. Offsets are therefore those of the whole file.
    text: &'a str,
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, offset: usize) -> Self {
        let mut cursor = Self { text, offset };
        cursor.skip_blanks();
        cursor
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.offset..).unwrap_or_default()
    }

    fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.offset..).unwrap_or_default()
    }

    /// The text from `start` up to here, without trailing blanks.
    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.offset).unwrap_or_default().trim_end()
    }

    /// The next byte, with the end of the text reading as the end of a line.
    pub fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.offset).copied().unwrap_or(b'\n')
    }

    pub fn at(&self, prefix: &str) -> bool {
        self.bytes().starts_with(prefix.as_bytes())
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(), b'\n' | b';')
    }

    pub fn at_end(&self) -> bool {
        self.offset >= self.text.len()
    }

    pub fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\t' | b'\r' => self.offset += 1,
                b'/' if self.at("/*") => {
                    let comment = self.bytes().windows(2).skip(2).take_while(|pair| pair[0] != b'\n');
                    match comment.into_iter().position(|pair| pair == b"*/") {
                        Some(length) => self.offset += length + 4,
                        None => return,
                    }
                }
                _ => return,
            }
        }
    }

    /// Moves to the first token of the next line.
    pub fn next_line(&mut self) {
        self.offset = self.rest().find('\n').map_or(self.text.len(), |length| self.offset + length + 1);
        self.skip_blanks();
    }

    /// Takes a prefix, and leaves any blanks after it.
    pub fn eat_prefix(&mut self, prefix: &str) -> bool {
        let found = self.at(prefix);
        if found {
            self.offset += prefix.len();
        }
        found
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.eat_prefix(token);
        if found {
            self.skip_blanks();
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Fault {
        let found = match (self.peek_word(), self.rest().chars().next()) {
            ("", Some(symbol)) if !self.at_line_end() => format!("`{}`", symbol.escape_debug()),
            ("", _) => "the end of the line".to_owned(),
            (word, _) => format!("`{word}`"),
        };
        Fault::new(self.offset, format!("expected {what}, found {found}"))
    }

    /// Takes the ASCII bytes that pass the test, and leaves any blanks after them.
    pub fn take(&mut self, test: impl Fn(u8) -> bool) -> &'a str {
        let start = self.offset;
        self.offset += self.bytes().iter().take_while(|&&byte| test(byte)).count();
        self.text.get(start..self.offset).unwrap_or_default()
    }

    pub fn token(&mut self, test: impl Fn(u8) -> bool) -> &'a str {
        let token = self.take(test);
        self.skip_blanks();
        token
    }

    pub fn word(&mut self) -> &'a str {
        self.token(is_name_byte)
    }

    pub fn peek_word(&self) -> &'a str {
        { *self }.take(is_name_byte)
    }

    /// A bare or quoted name, after its sigil.
    pub fn name(&mut self) -> Parsed<String> {
        let start = self.offset;
        if self.peek() == b'"' {
            self.skip_quoted()?;
            let name = unescape_name(self.since(start).trim_matches('"'));
            self.skip_blanks();
            return Ok(name);
        }
        match self.word() {
            "" => Err(self.expected("a name")),
            name => Ok(name.to_owned()),
        }
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        let start = *self;
        self.eat_prefix("-");
        if self.take(|byte| byte.is_ascii_digit()).is_empty() {
            return Err(start.expected("a number"));
        }
        let digits = self.since(start.offset);
        self.skip_blanks();
        digits.parse().map_err(|_| Fault::new(start.offset, format!("the number {digits} is out of range")))
    }

    /// A decimal or `0x` number.
    pub fn unsigned<T: TryFrom<u64> + FromStr>(&mut self) -> Parsed<T> {
        let start = self.offset;
        if !self.eat_prefix("0x") {
            return self.number();
        }
        let value = u64::from_str_radix(self.token(|byte| byte.is_ascii_hexdigit()), 16).ok();
        value.and_then(|value| value.try_into().ok()).ok_or_else(|| Fault::new(start, "invalid hexadecimal number"))
    }

    /// An optional `+ 4` or `- 4`.
    pub fn displacement(&mut self) -> Parsed<i64> {
        if self.eat("+") {
            self.number()
        } else if self.eat("-") {
            Ok((self.number::<u64>()? as i64).wrapping_neg())
        } else {
            Ok(0)
        }
    }

    pub fn ty(&mut self) -> Parsed<Type> {
        let start = self.offset;
        let ty = if self.eat("<") {
            let length = self.number()?;
            self.expect("x")?;
            let element = self.element_type()?;
            self.expect(">")?;
            element.vector(length)
        } else {
            self.element_type()?
        };
        match ty.bits() {
            0 if ty.is_vector() => Err(Fault::new(start, "a vector type cannot be empty")),
            0..=Type::MAX_BITS => Ok(ty),
            _ => Err(Fault::new(start, format!("the type is wider than the limit of {} bits", Type::MAX_BITS))),
        }
    }

    fn element_type(&mut self) -> Parsed<Type> {
        if self.eat_prefix("s") {
            Ok(Type::scalar(self.number()?))
        } else if self.eat_prefix("p") {
            Ok(Type::pointer(AddressSpace(self.number()?)))
        } else {
            Err(self.expected("a type such as s32, p1 or <2 x s16>"))
        }
    }

    fn skip_quoted(&mut self) -> Parsed<()> {
        let (start, quote) = (self.offset, self.peek());
        self.offset += 1;
        self.take(|byte| byte != quote && byte != b'\n');
        if self.peek() != quote {
            return Err(Fault::new(start, "this quote is not closed"));
        }
        self.offset += 1;
        Ok(())
    }

    /// Takes text up to the end of the line, or to a place outside brackets and quotes where `stop` holds.
    pub fn balanced(&mut self, stop: impl Fn(&Self) -> bool) -> Parsed<&'a str> {
        let start = self.offset;
        let mut depth = 0usize;
        while !self.at_line_end() && (depth > 0 || !stop(self)) {
            match self.peek() {
                b'"' | b'`' => {
                    self.skip_quoted()?;
                    continue;
                }
                b'(' | b'<' | b'{' | b'[' => depth += 1,
                b')' | b'>' | b'}' | b']' if depth == 0 => break,
                b')' | b'>' | b'}' | b']' => depth -= 1,
                _ => {}
            }
            self.offset += 1;
        }
        if depth > 0 { Err(self.expected("a closing bracket")) } else { Ok(self.since(start)) }
    }

    /// Whether an instruction's list of operands ends here.
    pub fn at_operands_end(&self) -> bool {
        let opens_bundle = || self.peek() == b'{' && !self.text.as_bytes()[..self.offset].ends_with(b"!");
        self.at_line_end() || self.at("::") || self.peek() == b'}' || opens_bundle()
    }

    /// Takes the rest of an operand that is kept as text.
    pub fn opaque_operand(&mut self) -> Parsed<&'a str> {
        self.balanced(|cursor| cursor.peek() == b',' || cursor.at_operands_end())
    }
}
