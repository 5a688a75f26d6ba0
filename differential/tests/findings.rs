//! The inputs in `findings/`: their headers, the index that is made from those, and that each still shows.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// The index is prose up to this line, and generated after it.
const MARKER: &str = "<!-- The rest is made from the files' headers. -->\n";
const UPDATE: &str = "UPDATE_INDEX=1 cargo test --test findings";
const REPOSITORY: &str = "https://github.com/llvm/llvm-project/";
const LONGEST_SUMMARY: usize = 110;

/// The value of a key that has a fixed set of them.
trait Choice: Copy + 'static {
    const ALL: &[Self];

    fn spelling(self) -> &'static str;

    fn parse(text: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|choice| choice.spelling() == text).ok_or_else(|| {
            let spellings = Vec::from_iter(Self::ALL.iter().map(|choice| choice.spelling()));
            format!("{text:?} is not one of {spellings:?}")
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    WrongValue,
    Synchronisation,
    NewPoison,
    Crash,
    Hang,
}

impl Choice for Kind {
    const ALL: &[Self] = &[Self::WrongValue, Self::Synchronisation, Self::NewPoison, Self::Crash, Self::Hang];

    fn spelling(self) -> &'static str {
        match self {
            Self::WrongValue => "wrong value",
            Self::Synchronisation => "synchronisation",
            Self::NewPoison => "new poison",
            Self::Crash => "crash",
            Self::Hang => "hang",
        }
    }
}

impl Kind {
    fn title(self) -> String {
        let (first, rest) = self.spelling().split_at(1);
        first.to_uppercase() + rest
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Reached {
    Yes,
    NotShown,
    No,
}

impl Choice for Reached {
    const ALL: &[Self] = &[Self::Yes, Self::NotShown, Self::No];

    fn spelling(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::NotShown => "not shown",
            Self::No => "no",
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Ordinary {
    Yes,
    No,
}

impl Choice for Ordinary {
    const ALL: &[Self] = &[Self::Yes, Self::No];

    fn spelling(self) -> &'static str {
        match self {
            Self::Yes => "yes",
            Self::No => "no",
        }
    }
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Llvm {
    V15,
    V19,
    V21,
    V22,
}

impl Choice for Llvm {
    const ALL: &[Self] = &[Self::V15, Self::V19, Self::V21, Self::V22];

    fn spelling(self) -> &'static str {
        match self {
            Self::V15 => "15",
            Self::V19 => "19",
            Self::V21 => "21",
            Self::V22 => "22",
        }
    }
}

enum Upstream {
    NoReportFound,
    Report { url: String, number: u32 },
}

impl Upstream {
    fn parse(text: &str) -> Result<Self, String> {
        if text == "no report found" {
            return Ok(Self::NoReportFound);
        }
        let number = match text.strip_prefix(REPOSITORY).and_then(|path| path.split_once('/')) {
            Some(("issues" | "pull", number)) => number.parse().ok(),
            _ => None,
        };
        let number = number.ok_or(format!("{text:?} is not \"no report found\", nor an issue or pull request"))?;
        Ok(Self::Report { url: text.to_owned(), number })
    }
}

/// A part of the index.
#[derive(Clone, Copy, PartialEq)]
enum Section {
    Ordinary,
    Unusual,
    NoIrFound,
    OutsidePipeline,
}

impl Section {
    const ALL: [Self; 4] = [Self::Ordinary, Self::Unusual, Self::NoIrFound, Self::OutsidePipeline];

    fn title(self) -> &'static str {
        match self {
            Self::Ordinary => "Met by ordinary programs",
            Self::Unusual => "Met by unusual IR",
            Self::NoIrFound => "MIR for which no IR was found",
            Self::OutsidePipeline => "MIR that llc's pipeline does not make",
        }
    }
}

struct Finding {
    file: String,
    global_isel: bool,
    summary: String,
    kind: Kind,
    pass: String,
    versions: Vec<Llvm>,
    reached: Reached,
    ordinary: Ordinary,
    upstream: Upstream,
}

impl Finding {
    fn parse(file: &str, text: &str) -> Result<Self, String> {
        let (comment, is_ir) = match file.rsplit_once('.') {
            Some((_, "ll")) => (';', true),
            Some((_, "mir")) => ('#', false),
            _ => return Err("a finding is a .ll or a .mir file".to_owned()),
        };
        let mut lines = text.lines();
        let mut value_of = |key: &str| {
            let start = format!("{comment} {key}: ");
            let value = lines.next().and_then(|line| line.strip_prefix(&start)).filter(|value| !value.is_empty());
            value.ok_or(format!("expected a line that starts with {start:?}"))
        };
        let run = value_of("RUN")?;
        let summary = value_of("Summary")?;
        let kind = Kind::parse(value_of("Kind")?)?;
        let pass = value_of("Pass")?;
        let processors = value_of("Processors")?;
        let versions = value_of("LLVM")?.split(", ").map(Llvm::parse).collect::<Result<Vec<_>, _>>()?;
        let reached = Reached::parse(value_of("Reached from IR")?)?;
        let ordinary = Ordinary::parse(value_of("Ordinary")?)?;
        for prose in ["Cause", "Witness", "Disputed"] {
            value_of(prose)?;
        }
        let upstream = Upstream::parse(value_of("Upstream")?)?;

        let rules = [
            (run.starts_with("llc "), "the RUN line must run llc"),
            (summary.chars().count() <= LONGEST_SUMMARY, "the summary is too long"),
            (!pass.contains([' ', ',']), "the pass must be one name, without its instance"),
            (processors.split(", ").all(is_processor), "the processors must be a list such as \"gfx803, gfx90a\""),
            (versions.is_sorted_by(|older, newer| older < newer), "the versions of LLVM must rise"),
            (is_ir == (reached == Reached::Yes), "a finding is a .ll file if and only if it is reached from IR"),
        ];
        if let Some((_, rule)) = rules.iter().find(|(holds, _)| !holds) {
            return Err((*rule).to_owned());
        }
        Ok(Self {
            file: file.to_owned(),
            global_isel: run.split(' ').any(|flag| matches!(flag, "-global-isel" | "-global-isel=1")),
            summary: summary.to_owned(),
            kind,
            pass: pass.to_owned(),
            versions,
            reached,
            ordinary,
            upstream,
        })
    }

    fn section(&self) -> Section {
        match (self.reached, self.ordinary) {
            (Reached::Yes, Ordinary::Yes) => Section::Ordinary,
            (Reached::Yes, Ordinary::No) => Section::Unusual,
            (Reached::NotShown, _) => Section::NoIrFound,
            (Reached::No, _) => Section::OutsidePipeline,
        }
    }

    fn is_reported(&self) -> bool {
        matches!(self.upstream, Upstream::Report { .. })
    }

    fn row(&self) -> String {
        let Self { file, pass, .. } = self;
        let name = file.trim_end_matches(".ll").trim_end_matches(".mir");
        let selector = if self.global_isel { " (G)" } else { "" };
        let mut summary = escape(&self.summary);
        if let Some(newest) = self.versions.last().filter(|newest| Some(*newest) != Llvm::ALL.last()) {
            summary += &format!(" (up to LLVM {})", newest.spelling());
        }
        let upstream = match &self.upstream {
            Upstream::NoReportFound => "none found".to_owned(),
            Upstream::Report { url, number } => format!("[{number}]({url})"),
        };
        format!("| [{name}]({file}) | `{pass}`{selector} | {summary} | {upstream} |\n")
    }

    /// Checks the file under the newest llc that has the fault, of those that the tests may count on.
    fn replay(&self) -> Result<(), String> {
        let llvm = self.versions.iter().rfind(|llvm| **llvm != Llvm::V21).ok_or("only llc-21 shows it")?;
        let mut command = Command::new(env!("CARGO_BIN_EXE_wavecheck"));
        command.arg("check").arg(folder().join(&self.file));
        command.args(["--json", "--jobs", "1", "--llc", &format!("llc-{}", llvm.spelling())]);
        match self.kind {
            Kind::Hang => command.args(["--timeout", "2"]),
            Kind::Crash => &mut command,
            // On MIR, `--pass` would set the RUN line aside.
            _ if self.reached != Reached::Yes => &mut command,
            _ => command.args(["--pass", &self.pass]),
        };
        let output = command.output().map_err(|error| error.to_string())?;
        let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        if stdout.lines().any(|result| self.is_shown_by(result)) {
            Ok(())
        } else {
            Err(format!("llc-{} does not show it\n{stdout}{stderr}", llvm.spelling()))
        }
    }

    /// Whether this line of `check --json` is the finding.
    fn is_shown_by(&self, result: &str) -> bool {
        let failed = string_in(result, "reason") == Some("pass-failed");
        let timed_out = string_in(result, "detail").is_some_and(|detail| detail.contains("did not finish"));
        match self.kind {
            Kind::Crash => failed && !timed_out,
            Kind::Hang => failed && timed_out,
            Kind::WrongValue | Kind::Synchronisation | Kind::NewPoison => {
                let without_instance = string_in(result, "pass").and_then(|pass| pass.split(',').next());
                string_in(result, "verdict") == Some("mismatch") && without_instance == Some(&self.pass)
            }
        }
    }
}

fn is_processor(name: &str) -> bool {
    name.strip_prefix("gfx").is_some_and(|number| u32::from_str_radix(number, 16).is_ok())
}

/// The string at `key` in a line of JSON, up to its first quotation mark.
fn string_in<'a>(json: &'a str, key: &str) -> Option<&'a str> {
    json.split_once(&format!("\"{key}\":\""))?.1.split('"').next()
}

/// Keeps Markdown from reading a summary as a tag, emphasis or the end of a cell.
fn escape(text: &str) -> String {
    ['<', '*', '~', '|'].into_iter().fold(text.to_owned(), |text, mark| text.replace(mark, &format!("\\{mark}")))
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../findings")
}

/// Every finding: those of the default pipeline first, then by pass and by name.
fn findings() -> Vec<Finding> {
    let (mut findings, mut errors) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(folder()).unwrap() {
        let file = entry.unwrap().file_name().into_string().unwrap();
        if file != "README.md" {
            match Finding::parse(&file, &fs::read_to_string(folder().join(&file)).unwrap()) {
                Ok(finding) => findings.push(finding),
                Err(error) => errors.push(format!("{file}: {error}")),
            }
        }
    }
    assert!(errors.is_empty(), "malformed headers:\n{}", errors.join("\n"));
    findings.sort_by(|a, b| (a.global_isel, &a.pass, &a.file).cmp(&(b.global_isel, &b.pass, &b.file)));
    findings
}

fn counts(findings: &[Finding]) -> String {
    type Filter = fn(&Finding) -> bool;
    let columns: [(&str, Filter); 7] = [
        ("Findings", |_| true),
        ("From IR, report found", |finding| finding.reached == Reached::Yes && finding.is_reported()),
        ("From IR, none found", |finding| finding.reached == Reached::Yes && !finding.is_reported()),
        ("Only MIR, report found", |finding| finding.reached != Reached::Yes && finding.is_reported()),
        ("Only MIR, none found", |finding| finding.reached != Reached::Yes && !finding.is_reported()),
        ("Ordinary", |finding| finding.section() == Section::Ordinary),
        ("In LLVM 22", |finding| finding.versions.contains(&Llvm::V22)),
    ];
    let row = |title: &str, kinds: &[Kind]| {
        let of_kinds = || findings.iter().filter(|finding| kinds.contains(&finding.kind));
        let cells = columns.map(|(_, counted)| of_kinds().filter(|finding| counted(finding)).count().to_string());
        format!("| {title} | {} |\n", cells.join(" | "))
    };
    let titles = columns.map(|(title, _)| title).join(" | ");
    let mut table = format!("\n## Counts\n\n| Kind | {titles} |\n|---|{}\n", "--:|".repeat(columns.len()));
    table.extend(Kind::ALL.iter().map(|&kind| row(&kind.title(), &[kind])));
    table + &row("All", Kind::ALL)
}

fn tables(findings: &[Finding]) -> String {
    let mut text = String::new();
    for section in Section::ALL {
        text += &format!("\n## {}\n", section.title());
        for &kind in Kind::ALL {
            let members = findings.iter().filter(|finding| finding.section() == section && finding.kind == kind);
            let rows = String::from_iter(members.map(Finding::row));
            if !rows.is_empty() {
                text += &format!("\n| {} | Pass | Summary | Upstream |\n|---|---|---|---|\n{rows}", kind.title());
            }
        }
    }
    text
}

#[test]
fn the_index_follows_from_the_headers() {
    let findings = findings();
    let path = folder().join("README.md");
    let index = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let (prose, _) = index.split_once(MARKER).expect("the index has lost its marker");
    let expected = format!("{prose}{MARKER}{}{}", counts(&findings), tables(&findings));
    if env::var_os("UPDATE_INDEX").is_some() {
        fs::write(path, expected).unwrap();
    } else {
        assert!(index == expected, "findings/README.md is out of date: run `{UPDATE}`");
    }
}

#[test]
#[ignore = "needs llc-15, llc-19 and llc-22"]
fn every_finding_still_shows() {
    let failure = |finding: &Finding| finding.replay().err().map(|error| format!("{}: {error}", finding.file));
    let failures = Vec::from_iter(findings().iter().filter_map(failure));
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
