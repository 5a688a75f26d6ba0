//! A function of LLVM IR in a form that can be edited and printed again. Every value and block has a name, so that
//! any can be removed. Debug information is left out.

use std::collections::HashSet;
use std::fmt;

use super::body::blocks;
use super::definition::Definition;
use super::outline::Outline;
use super::tokens::Token::{self, Name, Quoted, Symbol, Word};
use super::tokens::{Tokens, tokenize};
use crate::literal::is_name_byte;

/// Tokens, each with its sigil or its quotes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Words(pub Vec<String>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    /// With its `%`.
    pub result: Option<String>,
    /// From the opcode on.
    pub words: Words,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DraftBlock {
    /// With its `%`.
    pub label: String,
    pub lines: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Draft {
    /// The linkage, the convention and the attributes of the result.
    pub prefix: Words,
    pub result_type: Words,
    /// With its `@`.
    pub name: String,
    /// Each ends with its name.
    pub parameters: Vec<Words>,
    pub attributes: Words,
    pub blocks: Vec<DraftBlock>,
}

impl Words {
    pub fn new(text: &str) -> Self {
        Self(tokenize(text).into_iter().map(spell).collect())
    }

    pub fn first(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.iter().any(|own| own == word)
    }

    /// The runs between commas that are outside brackets.
    pub fn items(&self) -> Vec<&[String]> {
        let mut depth = 0;
        let is_separator = |word: &String| {
            depth += word.chars().next().map_or(0, |first| Symbol(first).nesting());
            depth == 0 && word == ","
        };
        self.0.split(is_separator).collect()
    }
}

fn spell(token: Token<'_>) -> String {
    match token {
        Word(word) => word.to_owned(),
        Quoted(text) => format!("\"{text}\""),
        Name(sigil, name) if name.bytes().all(is_name_byte) => format!("{sigil}{name}"),
        Name(sigil, name) => format!("{sigil}\"{name}\""),
        Symbol(symbol) => symbol.to_string(),
    }
}

impl Draft {
    /// `None` if the text is not that of a function.
    pub fn new(definition: &Definition) -> Option<Self> {
        let tokens = tokenize(&definition.text);
        let mut outline = Outline::new(Tokens(&tokens)).ok()?;
        let blocks = blocks(outline.body, &mut outline.numbering);
        let results = blocks.iter().flat_map(|block| &block.statements).filter_map(|one| one.result.as_deref());
        let names =
            outline.parameters.iter().map(|one| &*one.0).chain(blocks.iter().map(|one| &*one.label)).chain(results);
        let names: HashSet<_> = names.collect();
        let local = |name: &str| match name.parse::<u32>() {
            Ok(_) => (0..)
                .map(|dots| format!("v{}{name}", ".".repeat(dots)))
                .find(|new| !names.contains(&**new))
                .map_or_else(String::new, |new| format!("%{new}")),
            Err(_) => spell(Name('%', name)),
        };
        let words = |tokens: Tokens<'_>| {
            let named =
                |token| if let Name('%', name) = token { names.contains(name).then(|| local(name)) } else { None };
            Words(
                without_location(tokens)
                    .into_iter()
                    .map(|token| named(token).unwrap_or_else(|| spell(token)))
                    .collect(),
            )
        };
        let parameter = |(name, tokens): &(std::borrow::Cow<'_, str>, Tokens<'_>)| {
            let mut parameter = words(*tokens);
            parameter.0.pop_if(|last| *last == local(name));
            parameter.0.push(local(name));
            parameter
        };
        let block = |block: &super::body::Block<'_>| {
            let is_debug = |token: &Token<'_>| matches!(token, Name('@', name) if name.starts_with("llvm.dbg."));
            let statements = block.statements.iter().filter(|one| !one.tokens.0.iter().any(is_debug));
            let lines =
                statements.map(|one| Line { result: one.result.as_deref().map(local), words: words(one.tokens) });
            DraftBlock { label: local(&block.label), lines: lines.collect() }
        };
        let mut result_type = Tokens(outline.prefix.0.get(1..)?);
        Some(Self {
            prefix: words(super::layout::skip_to_type(&mut result_type)),
            result_type: words(result_type),
            name: spell(outline.name),
            parameters: outline.parameters.iter().map(parameter).collect(),
            attributes: words(outline.suffix),
            blocks: blocks.iter().map(block).collect(),
        })
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.blocks.iter().flat_map(|block| &block.lines)
    }

    pub fn lines_mut(&mut self) -> impl Iterator<Item = &mut Line> {
        self.blocks.iter_mut().flat_map(|block| &mut block.lines)
    }

    /// Puts words in the place of each use of a name.
    pub fn replace(&mut self, name: &str, with: &Words) {
        for line in self.lines_mut().filter(|line| line.words.has(name)) {
            let replaced = |word: String| if word == name { with.0.clone() } else { vec![word] };
            line.words.0 = std::mem::take(&mut line.words.0).into_iter().flat_map(replaced).collect();
        }
    }

    /// A copy that can stand beside it in one module. `name` has no `@`.
    pub fn renamed(&self, name: &str) -> Self {
        let mut copy = Self { name: format!("@{name}"), ..self.clone() };
        copy.replace(&self.name, &Words(vec![copy.name.clone()]));
        copy
    }
}

/// Leaves out `!dbg`, and what ties a function to its name or to a loop's own metadata.
fn without_location(mut tokens: Tokens<'_>) -> Vec<Token<'_>> {
    let mut kept = Vec::new();
    while let Some(token) = tokens.next() {
        match token {
            Name('!', "dbg" | "llvm.loop" | "DIAssignID" | "srcloc") => {
                kept.pop_if(|last| *last == Symbol(','));
                tokens.next();
            }
            Word("comdat") => _ = tokens.symbol('(').map(|()| tokens.items()),
            _ => kept.push(token),
        }
    }
    kept
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut last = "(";
        for word in &self.0 {
            let is_tight = matches!(last, "(" | "<" | "[" | "!" | "=")
                || matches!(&**word, "," | ")" | ">" | "]" | ":" | "=")
                || word == "(" && !matches!(last, "splat" | "to")
                || last == "c" && word.starts_with('"');
            write!(f, "{}{word}", if is_tight { "" } else { " " })?;
            last = word;
        }
        Ok(())
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters = Vec::from_iter(self.parameters.iter().map(Words::to_string)).join(", ");
        let signature = format!("{} {}({parameters})", self.result_type, self.name);
        let parts = ["define".to_owned(), self.prefix.to_string(), signature, self.attributes.to_string()];
        writeln!(f, "{} {{", Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" "))?;
        for (block, position) in self.blocks.iter().zip(0..) {
            if position > 0 || self.lines().any(|line| line.words.has(&block.label)) {
                writeln!(f, "{}:", &block.label[1..])?;
            }
            for Line { result, words } in &block.lines {
                writeln!(f, "  {}{words}", result.as_ref().map(|name| format!("{name} = ")).unwrap_or_default())?;
            }
        }
        writeln!(f, "}}")
    }
}

#[cfg(test)]
mod tests {
    use super::super::IrModule;
    use super::*;

    #[test]
    fn unnamed_values_get_names_and_locations_go() {
        let text = "define zeroext i8 @f(i8, <2 x i8> %v) !dbg !1 {\n  %2 = add nuw i8 %0, 1, !dbg !2\n  br label %3\n\
                    3:\n  %4 = phi i8 [ %2, %1 ]\n  ret i8 %4\n}\n";
        let draft = Draft::new(&Definition::all_in(text, &IrModule::parse(text))[0]).unwrap();
        let named = "define zeroext i8 @f(i8 %v0, <2 x i8> %v) {\nv1:\n  %v2 = add nuw i8 %v0, 1\n  br label %v3\n\
                     v3:\n  %v4 = phi i8 [%v2, %v1]\n  ret i8 %v4\n}\n";
        assert_eq!(draft.to_string(), named);
    }
}
