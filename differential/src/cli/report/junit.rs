//! Results as JUnit XML: a suite for each file, and a case for each function under each set of flags.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anstream::adapter::strip_str;
use quick_xml::events::{BytesDecl, BytesText, Event as Xml};
use quick_xml::{ElementWriter, Writer};

use super::human::{self, Detail};
use super::record::{News, Record, VerdictName};
use crate::cli::files;
use crate::cli::status::Error;
use crate::cli::terminal::printable;

pub struct Junit {
    path: PathBuf,
    suites: BTreeMap<String, Vec<Case>>,
}

struct Case {
    name: String,
    outcome: Outcome,
    text: String,
}

/// The gravest of a function's results counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Passed,
    Skipped,
    Failure,
    Error,
}

impl Outcome {
    fn of(record: &Record) -> Self {
        match (record.verdict, record.news) {
            (_, Some(News::Known)) | (VerdictName::Inconclusive, None) => Self::Skipped,
            (VerdictName::Mismatch | VerdictName::Inconclusive, _) => Self::Failure,
            _ => Self::Passed,
        }
    }
}

impl Junit {
    pub fn new(path: &Path) -> Result<Self, Error> {
        files::require_writable_file(path)?;
        Ok(Self { path: path.to_owned(), suites: BTreeMap::new() })
    }

    pub fn add_results(&mut self, records: &[Record]) {
        let Some((first, outcome)) = records.first().zip(records.iter().map(Outcome::of).max()) else { return };
        let gravest = records.iter().filter(|record| outcome != Outcome::Passed && Outcome::of(record) == outcome);
        let text: String = gravest.map(|record| human::record(record, Detail::Usual)).collect();
        let setting = if first.flags.is_empty() { &first.mcpu } else { &first.flags };
        self.add(&first.file, &format!("{} [{setting}]", first.readable_name()), outcome, &text);
    }

    /// `text` may be styled for a terminal.
    pub fn add(&mut self, file: &str, name: &str, outcome: Outcome, text: &str) {
        let text = Vec::from_iter(strip_str(text).to_string().lines().map(printable)).join("\n");
        self.suites.entry(printable(file)).or_default().push(Case { name: printable(name), outcome, text });
    }

    pub fn write(&self) -> Result<(), Error> {
        let written = self.xml().and_then(|xml| std::fs::write(&self.path, xml));
        written.map_err(|cause| Error::in_file(&self.path, cause))
    }

    fn xml(&self) -> io::Result<Vec<u8>> {
        let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
        xml.write_event(Xml::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        let all = xml.create_element("testsuites").with_attribute(("name", "wavecheck"));
        let all = with_counts(all, self.suites.values().flatten());
        all.write_inner_content(|xml| self.suites.iter().try_for_each(|(file, cases)| write_suite(xml, file, cases)))?;
        Ok(xml.into_inner())
    }
}

fn with_counts<'x, 'c>(
    element: ElementWriter<'x, Vec<u8>>,
    cases: impl Iterator<Item = &'c Case> + Clone,
) -> ElementWriter<'x, Vec<u8>> {
    let of = |outcome| cases.clone().filter(|case| case.outcome == outcome).count();
    let counts = [
        ("tests", cases.clone().count()),
        ("failures", of(Outcome::Failure)),
        ("errors", of(Outcome::Error)),
        ("skipped", of(Outcome::Skipped)),
    ];
    counts
        .into_iter()
        .fold(element, |element, (name, count)| element.with_attribute((name, count.to_string().as_str())))
}

fn write_suite(xml: &mut Writer<Vec<u8>>, file: &str, cases: &[Case]) -> io::Result<()> {
    let suite = with_counts(xml.create_element("testsuite").with_attribute(("name", file)), cases.iter());
    suite.write_inner_content(|xml| cases.iter().try_for_each(|case| write_case(xml, file, case))).map(drop)
}

fn write_case(xml: &mut Writer<Vec<u8>>, file: &str, case: &Case) -> io::Result<()> {
    let element = xml.create_element("testcase").with_attributes([("classname", file), ("name", &case.name)]);
    let tag = match case.outcome {
        Outcome::Passed => return element.write_empty().map(drop),
        Outcome::Skipped => "skipped",
        Outcome::Failure => "failure",
        Outcome::Error => "error",
    };
    let message = ("message", case.text.lines().next().unwrap_or_default());
    let inner = |xml: &mut Writer<Vec<u8>>| {
        xml.create_element(tag).with_attribute(message).write_text_content(BytesText::new(&case.text)).map(drop)
    };
    element.write_inner_content(inner).map(drop)
}
