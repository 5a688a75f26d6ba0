//! The part of a module that some code needs, so that a report carries nothing else.

use std::collections::{BTreeSet, HashMap};

use super::tokens::Token::{self, Name, Word};
use super::tokens::{Tokens, tokenize};

/// `user` is IR or MIR that names what it needs of the module. Comments are left out.
pub fn excerpt(module: &str, user: &str) -> String {
    let tokens = tokenize(module);
    let entities = Tokens(&tokens).entities_in(module);
    let by_name: HashMap<_, _> =
        entities.iter().zip(0..).filter_map(|(entity, at)| Some((name(entity.0)?, at))).collect();
    let is_general = |entity: Tokens<'_>| matches!(entity.0[0], Word("target") | Name('!', "llvm.module.flags"));
    let mut pending: Vec<usize> = (0..entities.len()).filter(|&at| is_general(entities[at].0)).collect();
    let needs = tokenize(user);
    pending.extend(references(&needs).filter_map(|name| by_name.get(&name)));
    let mut kept = BTreeSet::new();
    while let Some(next) = pending.pop() {
        if kept.insert(next) {
            pending.extend(references(entities[next].0.0).filter_map(|name| by_name.get(&name)));
        }
    }
    let lines = kept.into_iter().flat_map(|at| module[entities[at].1.clone()].trim_end().lines());
    let lines = lines.filter(|line| !line.trim_start().starts_with(';'));
    lines
        .flat_map(|line| {
            [if line.starts_with("define ") { "\n" } else { "" }, line, if line == "}" { "\n\n" } else { "\n" }]
        })
        .collect::<String>()
        .replace("\n\n\n", "\n\n")
}

/// With its sigil.
fn name(entity: Tokens<'_>) -> Option<(char, &str)> {
    let token = match entity.0 {
        [Word("define" | "declare"), ..] => entity.into_iter().find(|token| matches!(token, Name('@', _)))?,
        [Word("attributes"), group, ..] => *group,
        _ => entity.0[0],
    };
    reference(token)
}

fn reference(token: Token<'_>) -> Option<(char, &str)> {
    match token {
        Name(sigil, name) => Some((sigil, name)),
        Word(word) => Some(('$', word.strip_prefix('$')?)),
        _ => None,
    }
}

/// A global's comdat may have its name, and a unit of debug information must be listed.
fn references<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = (char, &'a str)> {
    let implied = |(sigil, name)| match (sigil, name) {
        ('@', _) => Some(('$', name)),
        ('!', "DICompileUnit") => Some(('!', "llvm.dbg.cu")),
        _ => None,
    };
    tokens.iter().copied().filter_map(reference).flat_map(move |named| [Some(named), implied(named)]).flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_reached_stays() {
        let kept = ["target triple = \"amdgcn--\"", "%pair = type { i8, i8 }", "@table = global %pair zeroinitializer"];
        let functions = "define void @secret() #1 {\n  ret void\n}\n; Function Attrs: cold\n\
                         define ptr @wanted() #0 {\n  ret ptr @table\n}\nattributes #0 = { cold }\nattributes #1 = { hot }\n";
        let part = excerpt(
            &format!("source_filename = \"secret.c\"\n{}\n@key = global i8 7\n{functions}", kept.join("\n")),
            "@wanted",
        );
        let function = "define ptr @wanted() #0 {\n  ret ptr @table\n}\n\nattributes #0 = { cold }\n";
        assert_eq!(part, format!("{}\n\n{function}", kept.join("\n")));
    }
}
