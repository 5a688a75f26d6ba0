//! A result as text.

use wavecheck::{Change, Counterexample, LaneResult, Reason, Verdict};

use super::reproducer::Saved;
use super::row::{Row, Subject};
use crate::cli::terminal::{BOLD, DIM, GREEN, RED, YELLOW, paint, printable};

const MAX_CHANGES: usize = 24;
const MAX_NEVER_RAN: usize = 4;
const LANES_IN_ROW: usize = 16;
const LANES_IN_BANK: usize = 4;

pub fn row(Row { subject, comparison, reproducer }: &Row, saved: Option<&Saved>) -> String {
    let verdict = &comparison.verdict;
    let heading = |style, verb: &str, facts: &str| {
        let pass = subject.pass.as_ref().map(|pass| format!("{pass} {verb} ")).unwrap_or_default();
        let what = printable(&format!("{pass}@{} ({}{facts})", subject.function, subject.mcpu));
        format!("{}: {what}", paint(style, verdict.name()))
    };
    let valid = format!("{} of {} trials valid", comparison.valid_trials, comparison.trials);
    let mut lines = match verdict {
        Verdict::Mismatch(found) => {
            let seed = reproducer.as_ref().map(|made| format!(", seed {}", made.seed())).unwrap_or_default();
            let origin =
                if found.trial == 0 { ", with no trial".to_owned() } else { format!("{seed}, trial {}", found.trial) };
            let mut lines = vec![heading(RED.bold(), "changed", &origin)];
            lines.extend(counterexample(found));
            lines.push(labelled("found in", &format!("{}; {valid}", place(subject))));
            lines.extend(replay(saved));
            lines
        }
        Verdict::Inconclusive(reason, detail) => {
            vec![format!("{}: {}: {}", heading(YELLOW, "on", ""), reason.name(), printable(detail))]
        }
        Verdict::Unchanged => vec![heading(DIM, "on", "")],
        _ => vec![heading(GREEN, "on", &format!(", {valid}"))],
    };
    let agrees =
        matches!(verdict, Verdict::Preserved | Verdict::Inexact | Verdict::Inconclusive(Reason::NotReached, _));
    if agrees && !comparison.never_ran.is_empty() {
        lines.push(format!("  {}", paint(YELLOW, "changed, but never ran:")));
        lines.extend(changes(&comparison.never_ran, MAX_NEVER_RAN));
    }
    lines.extend(
        comparison
            .caveats
            .iter()
            .map(|caveat| format!("  {}: {}", paint(YELLOW, "but"), printable(&caveat.to_string()))),
    );
    lines.join("\n") + "\n"
}

fn place(subject: &Subject) -> String {
    format!("{}{}", subject.file.display(), subject.line.map(|line| format!(":{line}")).unwrap_or_default())
}

fn labelled(label: &str, text: &str) -> String {
    format!("{}: {}", paint(BOLD, label), printable(text))
}

fn counterexample(found: &Counterexample) -> Vec<String> {
    let mut lines = changes(&found.changes, MAX_CHANGES);
    lines.push(paint(BOLD, &found.summary));
    lines.extend(lane_picture(found.lanes.as_deref().unwrap_or_default()));
    if let Some(first) = &found.first_difference {
        lines.push(labelled("first difference", &first.summary));
        lines.push(format!("  before: {}", printable(&first.before)));
        lines.push(format!("  after:  {}", printable(&first.after)));
    }
    lines.extend(found.exposed_by.iter().map(|instruction| labelled("exposed by", instruction)));
    lines.extend(found.assumptions.iter().map(|assumption| labelled("assumes", assumption)));
    lines.push(labelled("smallest input", &found.input_summary));
    lines
}

fn replay(saved: Option<&Saved>) -> Vec<String> {
    let Some(saved) = saved else {
        return vec![labelled("replay", "add --out DIR to save both versions and this input")];
    };
    let through_llc = saved.replay_pass.iter().map(|command| labelled("replay the pass", command));
    std::iter::once(labelled("replay", &saved.replay)).chain(through_llc).collect()
}

pub fn change_line(change: &Change) -> String {
    match change {
        Change::Removed(text) => format!("- {text}"),
        Change::Added(text) => format!("+ {text}"),
    }
}

/// Shows up to half the limit from each version, so that a long run of removals leaves room for its additions.
fn changes(changes: &[Change], limit: usize) -> Vec<String> {
    let mut shown = [0; 2];
    let mut lines = Vec::new();
    for change in changes {
        let is_added = matches!(change, Change::Added(_));
        shown[usize::from(is_added)] += 1;
        if changes.len() <= limit || shown[usize::from(is_added)] <= limit / 2 {
            lines.push(format!("  {}", paint(if is_added { GREEN } else { RED }, &change_line(change))));
        }
    }
    if lines.len() < changes.len() {
        lines.push(format!("  ... and {} more", changes.len() - lines.len()));
    }
    lines
}

pub fn lane_mark(lane: LaneResult) -> &'static str {
    match lane {
        LaneResult::Differs => "X",
        LaneResult::Agrees => ".",
        LaneResult::Inactive => "-",
        LaneResult::Undefined => "?",
    }
}

/// The lanes in DPP's rows and banks, which is where cross-lane mistakes show their pattern.
fn lane_picture(lanes: &[LaneResult]) -> Vec<String> {
    let mark = |&lane: &LaneResult| {
        if lane == LaneResult::Differs { paint(RED.bold(), lane_mark(lane)) } else { lane_mark(lane).into() }
    };
    let draw = |(number, row): (usize, &[LaneResult])| {
        let banks: Vec<String> = row.chunks(LANES_IN_BANK).map(|bank| bank.iter().map(mark).collect()).collect();
        let legend = if number == 0 { "      X differs  . agrees  - inactive  ? undefined" } else { "" };
        format!("  row {number}  {}{legend}", banks.join(" "))
    };
    lanes.chunks(LANES_IN_ROW).enumerate().map(draw).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(line: &str) -> String {
        anstream::adapter::strip_str(line).to_string()
    }

    #[test]
    fn lanes_are_drawn_in_rows_and_banks() {
        let mut lanes = [LaneResult::Agrees; 64];
        (lanes[16], lanes[21], lanes[31]) = (LaneResult::Differs, LaneResult::Inactive, LaneResult::Undefined);
        assert_eq!(plain(&lane_picture(&lanes)[1]), "  row 1  X... .-.. .... ...?");
    }

    #[test]
    fn a_long_diff_shows_some_of_each_version() {
        let all = [vec![Change::Removed("a".into()); 5], vec![Change::Added("b".into()); 5]].concat();
        assert_eq!(plain(&changes(&all, 2).join("|")), "  - a|  + b|  ... and 8 more");
    }
}
