//! The `RUN:` lines of LLVM's tests, read for their llc flags. No shell ever sees them.

use super::flags::LlcFlags;
use super::lit;
use super::untrusted::{Trust, trust};

/// A command of a `RUN:` line that mentions llc. A line may have several.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunLine {
    /// Where it starts, from 1.
    pub line: usize,
    pub flags: Result<LlcFlags, Skipped>,
}

/// Why a `RUN:` line is not followed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Skipped {
    #[error("it expects llc to fail")]
    ExpectsFailure,
    #[error("llc does not read this file directly")]
    OtherInput,
    #[error("its quotes are not closed")]
    OpenQuote,
    #[error("`{0}` is not among the flags that a file may pass to llc")]
    RefusedFlag(String),
    #[error("the file does not define the substitution in `{0}`")]
    Substitution(String),
}

/// Finds the lines of a test that run llc. Flags that only verify or report are left out, so a test that
/// `REQUIRES: asserts` for their sake runs under any llc.
pub fn run_lines(text: &str) -> Vec<RunLine> {
    let is_llc = |command: &&str| command.split_whitespace().any(|word| word == "llc");
    let of_line = |(line, commands): (usize, String)| {
        let flags = |pipeline: Vec<&str>| match pipeline.iter().position(is_llc)? {
            0 => Some(llc_flags(pipeline[0])),
            _ => Some(Err(Skipped::OtherInput)),
        };
        Vec::from_iter(lit::pipelines(&commands).into_iter().filter_map(flags).map(|flags| RunLine { line, flags }))
    };
    lit::script(text).into_iter().flat_map(of_line).collect()
}

fn llc_flags(command: &str) -> Result<LlcFlags, Skipped> {
    let words = shlex::split(command).ok_or(Skipped::OpenQuote)?;
    let mut words = words.iter().map(String::as_str);
    match words.next() {
        Some("llc") => {}
        Some("not") => return Err(Skipped::ExpectsFailure),
        _ => return Err(Skipped::OtherInput),
    }
    let mut arguments = Vec::new();
    while let Some(word) = words.next() {
        let operator = word.strip_prefix(['1', '2', '&']).unwrap_or(word);
        if operator.starts_with(['<', '>']) {
            let attached = Some(operator.trim_start_matches(['<', '>'])).filter(|file| !file.is_empty());
            let file = attached.or_else(|| words.next());
            arguments.extend(file.filter(|_| operator.starts_with('<')));
        } else {
            arguments.push(word);
        }
    }
    let mut reads_this_file = false;
    let mut allowed = Vec::new();
    let arguments = LlcFlags::new(arguments);
    for word in arguments.words() {
        match trust(word) {
            Trust::Allowed => allowed.push(word),
            Trust::Idle => {}
            // The input gets a name that tells its language.
            Trust::Refused if matches!(word.as_str(), "-" | "-x=mir" | "-x=ir") => {}
            Trust::Refused if word == "%s" => reads_this_file = true,
            Trust::Refused if word.contains("%{") => return Err(Skipped::Substitution(word.clone())),
            Trust::Refused if word.starts_with('%') => return Err(Skipped::OtherInput),
            Trust::Refused => return Err(Skipped::RefusedFlag(word.clone())),
        }
    }
    reads_this_file.then(|| LlcFlags::new(allowed)).ok_or(Skipped::OtherInput)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(command: &str) -> Result<String, Skipped> {
        run_lines(&format!("# RUN: {command}")).remove(0).flags.map(|flags| flags.words().join(" "))
    }

    #[test]
    fn shell_syntax_and_idle_flags_fall_away() {
        for command in [
            "llc -mcpu=fiji -run-pass=x %s -o - | FileCheck %s",
            "llc --mcpu fiji -verify-machineinstrs -run-pass x < %s 2>&1|FileCheck %s",
            "llc -mcpu=\"fiji\" -debug-only=x -run-pass=x -o %t 2> %t.err <%s && cat %t",
        ] {
            assert_eq!(read(command).as_deref(), Ok("-mcpu=fiji -run-pass=x"), "{command}");
        }
        assert_eq!(read("llc -passes='require<a>,b' %s").as_deref(), Ok("-passes=require<a>,b"));
    }

    #[test]
    fn a_continued_line_has_the_number_of_its_start() {
        let found =
            run_lines("; a test\r\n; RUN: llc -O0 \\\r\n; RUN:   -mcpu=fiji %s\r\n; RUN: FileCheck %s < %t\r\n");
        assert_eq!(found, [RunLine { line: 2, flags: Ok(LlcFlags::new(["-O0", "-mcpu=fiji"])) }]);
    }

    #[test]
    fn a_script_is_read_as_lit_reads_it() {
        let text = "; DEFINE: %{cpu} = fiji\n; DEFINE: %{run} = llc \\\n; DEFINE: -mcpu=%{cpu} %s\n; RUN: %{run} -O1\n\
                    ; REDEFINE: %{cpu} = gfx90a\n; RUN: rm -f %t && %{run} | cat; llc -O0 %s\n\
                    ; RUN: %if asserts %{ llc -O3 %s %}\n; END.\n; RUN: llc -O2 %s\n";
        let found =
            Vec::from_iter(run_lines(text).into_iter().map(|run| (run.line, run.flags.unwrap().words().join(" "))));
        let expected = [(4, "-mcpu=fiji -O1"), (6, "-mcpu=gfx90a"), (6, "-O0"), (7, "-O3")];
        assert_eq!(found, expected.map(|(line, flags)| (line, flags.to_owned())));
        assert_eq!(read("llc -mcpu=%{other} %s"), Err(Skipped::Substitution("-mcpu=%{other}".into())));
    }

    #[test]
    fn lines_that_cannot_be_followed_say_why() {
        assert_eq!(read("not --crash llc %s"), Err(Skipped::ExpectsFailure));
        assert_eq!(read("opt -S %s | llc"), Err(Skipped::OtherInput));
        assert_eq!(read("llc %t.mir"), Err(Skipped::OtherInput));
        assert_eq!(read("llc 'a %s"), Err(Skipped::OpenQuote));
    }

    #[test]
    fn a_file_cannot_make_llc_load_or_write_other_files() {
        for flag in [
            "-load=x.so",
            "-load-pass-plugin=x",
            "@flags",
            "-info-output-file=x",
            "-amdgpu-x=../y",
            "-amdgpu-x=/y",
            "-amdgpu-x/y",
            "-run-pass=dot-machine-cfg",
            "-mcpu=$(x)",
        ] {
            assert_eq!(read(&format!("llc {flag} %s")), Err(Skipped::RefusedFlag(flag.to_owned())));
        }
    }
}
