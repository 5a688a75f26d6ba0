//! Commands for a shell, in which any word stays one word.

use std::path::Path;

pub fn command(words: &[String]) -> String {
    let quote = |word: &String| {
        // shlex would also quote every `-flag=value`.
        let is_plain =
            !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_=+,./".contains(letter));
        if is_plain { word.clone() } else { shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned() }
    };
    words.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// A path that no program takes for an option.
pub fn path_word(path: &Path) -> String {
    let word = path.display().to_string();
    if word.starts_with('-') { format!("./{word}") } else { word }
}

/// It runs in its own folder.
pub fn script(commands: &[String]) -> String {
    format!("#!/bin/sh\ncd \"$(dirname \"$0\")\" || exit 2\n{}\n", commands.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_back_the_same_words() {
        let words = ["llc", "-mcpu=", "a b", "it's", "$(x); `y`", ""].map(String::from);
        assert_eq!(shlex::split(&command(&words)).unwrap(), words);
        assert!(command(&words).starts_with("llc -mcpu= 'a b'"));
    }
}
