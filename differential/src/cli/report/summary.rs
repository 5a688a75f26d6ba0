//! A whole pipeline's results for one function, in a few lines.

use std::collections::BTreeSet;

use super::record::Record;
use super::record::VerdictName::{self, Inconclusive, Inexact, Mismatch, Preserved, Unchanged};
use crate::cli::terminal::{GREEN, RED, YELLOW, paint, printable, some_of};

const MAX_CAVEAT_LINES: usize = 4;

pub fn pipeline(rows: &[Record]) -> String {
    let changing: Vec<_> = rows.iter().filter(|row| row.verdict != Unchanged).collect();
    let Some(subject) = rows.first() else { return String::new() };
    let passes = |verdict: VerdictName| -> Vec<&str> {
        changing.iter().filter(|row| row.verdict == verdict).map(|row| pass(row)).collect()
    };
    let verdicts = [(Mismatch, RED.bold()), (Inconclusive, YELLOW), (Inexact, GREEN), (Preserved, GREEN)];
    let seen: Vec<_> = verdicts.into_iter().filter(|&(verdict, _)| !passes(verdict).is_empty()).collect();
    let counts: Vec<_> =
        seen.iter().rev().map(|&(verdict, _)| format!("{} {}", passes(verdict).len(), verdict.name())).collect();
    let (worst, style) = seen.first().copied().unwrap_or((Unchanged, GREEN));
    let count = if changing.len() == 1 { "1 pass".to_owned() } else { format!("{} passes", changing.len()) };
    let what = format!("{} ({}): {count} changed it", subject.readable_name(), subject.mcpu);
    let mut lines = vec![format!("{}: {}; {}", paint(style, worst.name()), printable(&what), counts.join(", "))];

    let mut add = |label: &str, text: String| lines.push(format!("  {}: {}", paint(YELLOW, label), printable(&text)));
    for verdict in [Mismatch, Inexact].into_iter().filter(|&verdict| !passes(verdict).is_empty()) {
        add(verdict.name(), some_of(&passes(verdict)));
    }
    for stretch in changing.chunk_by(|first, second| obstacle(first) == obstacle(second)) {
        if let Some(obstacle) = obstacle(stretch[0]) {
            add(
                "not checked",
                format!("{} ({obstacle})", some_of(&Vec::from_iter(stretch.iter().map(|row| pass(row))))),
            );
        }
    }
    let partly_run = changing.iter().filter(|row| obstacle(row).is_none() && !row.never_ran.is_empty());
    let partly_run: Vec<_> = partly_run.map(|row| format!("{} ({})", pass(row), row.never_ran.len())).collect();
    if !partly_run.is_empty() {
        add("changed instructions that never ran (--verbose lists them)", some_of(&partly_run));
    }
    let caveats: BTreeSet<_> = changing.iter().flat_map(|row| &row.caveats).map(String::as_str).collect();
    let caveats = Vec::from_iter(caveats);
    let (own_lines, rest) = caveats.split_at(caveats.len().min(MAX_CAVEAT_LINES));
    own_lines.iter().for_each(|caveat| add("but", (*caveat).to_owned()));
    if !rest.is_empty() {
        add("but", some_of(rest));
    }
    lines.join("\n") + "\n"
}

fn pass(row: &Record) -> &str {
    row.pass.as_deref().unwrap_or_default()
}

fn obstacle(row: &Record) -> Option<String> {
    Some(format!("{}: {}", row.reason?.name(), row.detail.as_ref()?))
}
