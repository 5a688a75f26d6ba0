//! The commands of a test, as LLVM's lit would give them to a shell.

/// Of a line, once its substitutions are made.
const MOST_BYTES: usize = 1 << 16;

/// Each `RUN:` line with the number of its start, from 1.
pub(super) fn script(text: &str) -> Vec<(usize, String)> {
    let directives = text.lines().zip(1..).filter_map(|(line, number)| Some((number, directive(line)?)));
    let mut directives = directives.take_while(|(_, (keyword, _))| *keyword != "END.");
    let (mut lines, mut definitions) = (Vec::new(), Vec::<(String, String)>::new());
    while let Some((number, (keyword, start))) = directives.next() {
        let mut line = start.to_owned();
        while line.ends_with('\\') {
            line.pop();
            line.extend([" ", directives.next().map_or("", |(_, (_, rest))| rest)]);
        }
        match line.split_once('=').map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())) {
            _ if keyword == "RUN:" => lines.push((number, substituted(line, &definitions))),
            // The latest comes first, so that it can use the earlier ones.
            Some(definition) if keyword == "DEFINE:" => definitions.insert(0, definition),
            Some((name, value)) => {
                definitions.iter_mut().filter(|old| old.0 == name).for_each(|old| old.1 = value.clone())
            }
            None => {}
        }
    }
    lines
}

fn directive(line: &str) -> Option<(&'static str, &str)> {
    let comment = line.trim_start_matches(|letter| "#;/ \t\u{feff}".contains(letter));
    let found = |keyword| Some((keyword, comment.strip_prefix(keyword)?.trim()));
    ["RUN:", "DEFINE:", "REDEFINE:", "END."]
        .into_iter()
        .find_map(found)
        .filter(|found| found.0 != "END." || found.1.is_empty())
}

fn substituted(mut line: String, definitions: &[(String, String)]) -> String {
    for (name, value) in definitions.iter().filter(|(name, _)| name.starts_with("%{")) {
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
