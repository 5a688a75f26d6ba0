//! A whole pipeline's results for one function, in a few lines.

use std::collections::BTreeSet;

use wavecheck::Verdict;

use super::row::Row;
use crate::cli::terminal::{GREEN, RED, YELLOW, paint, printable, some_of};

pub fn pipeline(rows: &[Row]) -> String {
    let changing: Vec<_> = rows.iter().filter(|row| !matches!(row.comparison.verdict, Verdict::Unchanged)).collect();
    let Some(subject) = rows.first().map(|row| &row.subject) else { return String::new() };
    let passes = |verdict: &str| -> Vec<&str> {
        changing.iter().filter(|row| row.comparison.verdict.name() == verdict).map(|row| pass(row)).collect()
    };
    let verdicts = [("mismatch", RED.bold()), ("inconclusive", YELLOW), ("inexact", GREEN), ("preserved", GREEN)];
    let seen: Vec<_> = verdicts.into_iter().filter(|(verdict, _)| !passes(verdict).is_empty()).collect();
    let counts: Vec<_> = seen.iter().rev().map(|(verdict, _)| format!("{} {verdict}", passes(verdict).len())).collect();
    let (worst, style) = seen.first().copied().unwrap_or(("unchanged", GREEN));
    let what = format!("@{} ({}): {} passes changed it", subject.function, subject.mcpu, changing.len());
    let mut lines = vec![format!("{}: {}; {}", paint(style, worst), printable(&what), counts.join(", "))];

    let mut add = |label: &str, text: String| lines.push(format!("  {}: {}", paint(YELLOW, label), printable(&text)));
    for verdict in ["mismatch", "inexact"].into_iter().filter(|verdict| !passes(verdict).is_empty()) {
        add(verdict, some_of(&passes(verdict)));
    }
    for stretch in changing.chunk_by(|first, second| obstacle(first) == obstacle(second)) {
        if let Some(obstacle) = obstacle(stretch[0]) {
            add(
                "not checked",
                format!("{} ({obstacle})", some_of(&Vec::from_iter(stretch.iter().map(|row| pass(row))))),
            );
        }
    }
    let partly_run = changing.iter().filter(|row| obstacle(row).is_none() && !row.comparison.never_ran.is_empty());
    let partly_run: Vec<_> =
        partly_run.map(|row| format!("{} ({})", pass(row), row.comparison.never_ran.len())).collect();
    if !partly_run.is_empty() {
        add("changed instructions that never ran", some_of(&Vec::from_iter(partly_run.iter().map(String::as_str))));
    }
    let caveats: BTreeSet<_> =
        changing.iter().flat_map(|row| &row.comparison.caveats).map(ToString::to_string).collect();
    if !caveats.is_empty() {
        add("but", some_of(&Vec::from_iter(caveats.iter().map(String::as_str))));
    }
    lines.join("\n") + "\n"
}

fn pass(row: &Row) -> &str {
    row.subject.pass.as_deref().unwrap_or_default()
}

fn obstacle(row: &Row) -> Option<String> {
    let Verdict::Inconclusive(reason, detail) = &row.comparison.verdict else { return None };
    Some(format!("{}: {detail}", reason.name()))
}
