//! A short report of a reduced mismatch, for a bug tracker.

use anstream::adapter::strip_str;

use super::human::{self, Detail};
use super::record::Record;

/// The file that llc miscompiles.
pub struct Input<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// `compiler` is the line in which llc gives its version.
pub fn report(record: &Record, compiler: &str, input: Input) -> String {
    let language = if input.name.ends_with(".ll") { "llvm" } else { "yaml" };
    let pass = word(record.argument().unwrap_or_default());
    // The user's own paths are no part of it.
    let record = Record { file: input.name.to_owned(), line: None, ..record.clone() };
    [
        format!("# [AMDGPU] {pass} changes a result on {}\n", word(&record.mcpu)),
        fenced("text", compiler),
        format!("This is `{}`:\n", input.name),
        fenced(language, input.text),
        "wavecheck ran the function before and after that pass, on an emulator. No GPU has confirmed this.\n"
            .to_owned(),
        fenced("text", &strip_str(&human::record(&record, Detail::ForOthers)).to_string()),
    ]
    .join("\n")
}

/// No text can close the fence.
fn fenced(language: &str, text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", text.trim_end())
}

fn word(name: &str) -> String {
    name.chars().filter(|&letter| letter.is_ascii_alphanumeric() || "-+:,".contains(letter)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_is_longer_than_any_in_its_text() {
        assert_eq!(fenced("text", "a\n"), "```text\na\n```\n");
        assert_eq!(fenced("", "````\n# b"), "`````\n````\n# b\n`````\n");
    }
}
