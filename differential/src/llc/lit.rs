//! The commands of a test, as LLVM's lit would give them to a shell.

/// Of a line, once its substitutions are made.
const MOST_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Run,
    Define,
    Redefine,
    End,
}

const KEYWORDS: [(&str, Keyword); 4] =
    [("RUN:", Keyword::Run), ("DEFINE:", Keyword::Define), ("REDEFINE:", Keyword::Redefine), ("END.", Keyword::End)];

struct Directive<'a> {
    /// From 1.
    line: usize,
    keyword: Keyword,
    text: &'a str,
}

struct Definition {
    name: String,
    value: String,
}

/// Each `RUN:` line with the number of its start, from 1.
pub(super) fn script(text: &str) -> Vec<(usize, String)> {
    let directives = text.lines().zip(1..).filter_map(|(text, line)| Directive::read(text, line));
    let mut directives = directives.take_while(|directive| directive.keyword != Keyword::End);
    let (mut lines, mut definitions) = (Vec::new(), Vec::new());
    while let Some(Directive { line, keyword, text }) = directives.next() {
        let mut text = text.to_owned();
        while text.ends_with('\\') {
            text.pop();
            text.extend([" ", directives.next().map_or("", |next| next.text)]);
        }
        if keyword == Keyword::Run {
            lines.push((line, substituted(text, &definitions)));
            continue;
        }
        let Some((name, value)) = text.split_once('=') else { continue };
        let (name, value) = (name.trim().to_owned(), value.trim().to_owned());
        if keyword == Keyword::Define {
            // The latest comes first, so that it can use the earlier ones.
            definitions.insert(0, Definition { name, value });
        } else {
            for old in definitions.iter_mut().filter(|old| old.name == name) {
                old.value.clone_from(&value);
            }
        }
    }
    lines
}

impl<'a> Directive<'a> {
    fn read(text: &'a str, line: usize) -> Option<Self> {
        let comment = text.trim_start_matches(|letter| "#;/ \t\u{feff}".contains(letter));
        let (keyword, text) =
            KEYWORDS.into_iter().find_map(|(word, keyword)| Some((keyword, comment.strip_prefix(word)?.trim())))?;
        (keyword != Keyword::End || text.is_empty()).then_some(Self { line, keyword, text })
    }
}

fn substituted(mut line: String, definitions: &[Definition]) -> String {
    for Definition { name, value } in definitions.iter().filter(|one| one.name.starts_with("%{")) {
        if line.len() + line.matches(name).count() * value.len() <= MOST_BYTES {
            line = line.replace(name, value);
        }
    }
    line
}

/// The pipelines of a line, each as its commands. Those under an `%if` count whatever the condition.
pub(super) fn pipelines(line: &str) -> Vec<Vec<&str>> {
    let (mut pipelines, mut commands, mut start, mut quote) = (Vec::new(), Vec::new(), 0, None);
    for (position, letter) in line.char_indices() {
        let rest = &line[position..];
        match quote {
            Some(open) => quote = Some(open).filter(|&open| open != letter),
            None if position < start => {}
            None if matches!(letter, '\'' | '"') => quote = Some(letter),
            None => {
                let Some(mark) = ["&&", "||", ";", "|", "%{ ", "%}"].into_iter().find(|mark| rest.starts_with(mark))
                else {
                    continue;
                };
                commands.push(&line[start..position]);
                start = position + mark.len();
                if mark != "|" {
                    pipelines.push(std::mem::take(&mut commands));
                }
            }
        }
    }
    commands.push(&line[start..]);
    pipelines.push(commands);
    pipelines
}
