//! The closing table: verdicts by pass, and what most often stood in the way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use wavecheck::Reason;

use super::record::{News, Record, VerdictName};
use crate::cli::terminal::{BOLD, RED, counted, paint, printable};

const VERDICTS: [VerdictName; 5] = VerdictName::ALL;
const MAX_OBSTACLES: usize = 15;
const MAX_OBSTACLE_CHARS: usize = 80;

type Counts = [usize; VERDICTS.len()];

#[derive(Default)]
pub struct Tally {
    by_pass: BTreeMap<String, Counts>,
    total: Counts,
    obstacles: BTreeMap<(Reason, String), usize>,
    news: BTreeMap<News, usize>,
    /// The passes with a mismatch that is not known.
    guilty: BTreeSet<String>,
    first_function: Option<(String, String)>,
    has_several_functions: bool,
    pub skipped_lines: usize,
    pub same_code: usize,
}

impl Tally {
    pub fn add(&mut self, record: &Record) {
        self.total[record.verdict as usize] += 1;
        let first = self.first_function.get_or_insert_with(|| (record.file.clone(), record.function.clone()));
        self.has_several_functions |= first.0 != record.file || first.1 != record.function;
        if let Some(pass) = record.argument() {
            self.by_pass.entry(printable(pass)).or_default()[record.verdict as usize] += 1;
            if record.verdict == VerdictName::Mismatch && !record.is_known() {
                self.guilty.insert(printable(pass));
            }
        }
        if let Some((reason, obstacle)) = record.reason.zip(record.obstacle.as_ref()) {
            *self.obstacles.entry((reason, obstacle.chars().take(MAX_OBSTACLE_CHARS).collect())).or_default() += 1;
        }
        if let Some(news) = record.news {
            *self.news.entry(news).or_default() += 1;
        }
    }

    /// What was not run, in a line for each cause.
    pub fn omissions(&self) -> Vec<String> {
        let causes = [
            (self.skipped_lines, "RUN line", "skipped"),
            (self.same_code, "function", "with the same code from both builds"),
        ];
        let met = causes.into_iter().filter(|cause| cause.0 > 0);
        met.map(|(count, thing, cause)| format!("{} {cause}", counted(count, thing))).collect()
    }

    pub fn rows(&self) -> usize {
        self.total.iter().sum()
    }

    /// Such as `12 preserved, 1 mismatch`.
    pub fn headline(&self) -> String {
        let seen = self.total.iter().zip(VERDICTS).filter(|(count, _)| **count > 0);
        seen.map(|(count, verdict)| format!("{count} {}", verdict.name())).collect::<Vec<_>>().join(", ")
    }

    pub fn table(&self) -> String {
        let mut lines = Vec::new();
        let acted = |[acted @ .., _unchanged]: &Counts| acted.iter().sum::<usize>();
        let mut passes: Vec<_> = self.by_pass.iter().filter(|(_, counts)| acted(counts) > 0).collect();
        passes.sort_by_key(|(_, counts)| Reverse(acted(counts)));
        // For the pipeline of one function, it would only repeat the rows above it.
        if passes.len() > 1 && self.has_several_functions {
            let cells = |cells: [String; VERDICTS.len()]| cells.map(|cell| format!("{cell:>13}")).concat();
            lines.extend([
                String::new(),
                paint(BOLD, &format!("{}  pass", cells(VERDICTS.map(|verdict| verdict.name().to_owned())))),
            ]);
            lines.extend(
                passes.iter().map(|(pass, counts)| format!("{}  {pass}", cells(counts.map(|count| count.to_string())))),
            );
        }
        let mut obstacles: Vec<_> = self.obstacles.iter().collect();
        obstacles.sort_by_key(|(_, count)| Reverse(**count));
        if self.obstacles.values().sum::<usize>() > 1 {
            lines.extend([String::new(), paint(BOLD, "commonest obstacles")]);
            let commonest = obstacles.iter().take(MAX_OBSTACLES);
            lines.extend(
                commonest.map(|((reason, kind), count)| format!("{count:>7}  {}: {}", reason.name(), printable(kind))),
            );
        }
        lines.extend([String::new(), paint(BOLD, &self.headline())]);
        let guilty = Vec::from_iter(self.guilty.iter().map(String::as_str));
        if self.by_pass.len() > 1 && !guilty.is_empty() {
            lines.push(paint(RED.bold(), &format!("mismatches in: {}", guilty.join(" "))));
        }
        lines.extend(self.omissions());
        if !self.news.is_empty() {
            let count = |news| format!("{} {}", self.news.get(&news).unwrap_or(&0), News::words(news));
            let all = [News::BecameWrong, News::BecameRight, News::NoLongerDecided, News::Known];
            lines.push(paint(BOLD, &all.map(count).join(", ")));
        }
        lines.join("\n") + "\n"
    }
}
