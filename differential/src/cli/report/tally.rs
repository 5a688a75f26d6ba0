//! The closing table: verdicts by pass, and what most often stood in the way.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use wavecheck::{Hindrance, Reason, Verdict};

use super::row::Row;
use crate::cli::terminal::{BOLD, RED, paint, printable};

const VERDICTS: [&str; 5] = ["preserved", "inexact", "mismatch", "inconclusive", "unchanged"];
const MAX_OBSTACLES: usize = 15;
const MAX_OBSTACLE_CHARS: usize = 80;

type Counts = [usize; VERDICTS.len()];

#[derive(Default)]
pub struct Tally {
    by_pass: BTreeMap<String, Counts>,
    total: Counts,
    obstacles: BTreeMap<(Reason, String), usize>,
    first_function: Option<(PathBuf, String)>,
    has_several_functions: bool,
}

impl Tally {
    pub fn add(&mut self, row: &Row) {
        let verdict = &row.comparison.verdict;
        let Some(column) = VERDICTS.iter().position(|&name| name == verdict.name()) else { return };
        self.total[column] += 1;
        let function = (row.subject.file.clone(), row.subject.function.clone());
        self.has_several_functions |= *self.first_function.get_or_insert_with(|| function.clone()) != function;
        if let Some(pass) = &row.subject.pass {
            let without_instance = pass.rsplit_once(',').filter(|(_, instance)| instance.parse::<u32>().is_ok());
            self.by_pass.entry(printable(without_instance.map_or(pass, |split| split.0))).or_default()[column] += 1;
        }
        if let Verdict::Inconclusive(reason, detail) = verdict {
            let kind =
                if let Some(Hindrance::Pass(failure)) = &row.comparison.hindrance { failure.gist() } else { detail };
            let kind = kind.chars().take(MAX_OBSTACLE_CHARS).collect();
            *self.obstacles.entry((*reason, kind)).or_default() += 1;
        }
    }

    pub fn rows(&self) -> usize {
        self.total.iter().sum()
    }

    /// Such as `12 preserved, 1 mismatch`.
    pub fn headline(&self) -> String {
        let seen = self.total.iter().zip(VERDICTS).filter(|(count, _)| **count > 0);
        seen.map(|(count, verdict)| format!("{count} {verdict}")).collect::<Vec<_>>().join(", ")
    }

    pub fn table(&self) -> String {
        let mut lines = Vec::new();
        let acted = |[acted @ .., _unchanged]: &Counts| acted.iter().sum::<usize>();
        let mut passes: Vec<_> = self.by_pass.iter().filter(|(_, counts)| acted(counts) > 0).collect();
        passes.sort_by_key(|(_, counts)| Reverse(acted(counts)));
        // For the pipeline of one function, it would only repeat the rows above it.
        if passes.len() > 1 && self.has_several_functions {
            let cells = |cells: [String; VERDICTS.len()]| cells.map(|cell| format!("{cell:>13}")).concat();
            lines.extend([String::new(), paint(BOLD, &format!("{}  pass", cells(VERDICTS.map(String::from))))]);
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
        let guilty: Vec<_> = passes
            .iter()
            .filter(|(_, [_, _, mismatches, ..])| *mismatches > 0)
            .map(|(pass, _)| pass.as_str())
            .collect();
        if self.by_pass.len() > 1 && !guilty.is_empty() {
            lines.push(paint(RED.bold(), &format!("mismatches in: {}", guilty.join(" "))));
        }
        lines.join("\n") + "\n"
    }
}
