//! A result as text.

use wavecheck::Reason;

use super::record::{ADDED, DIFFERS, Record, Trace, TraceStep, VerdictName, Witness};
use crate::cli::terminal::{BOLD, DIM, GREEN, RED, YELLOW, paint, printable};

const MAX_CHANGES: usize = 24;
const FEW_CHANGES: usize = 4;
const LANES_IN_ROW: usize = 16;
const LANES_IN_BANK: usize = 4;
/// Of each side of a trace.
const MAX_INSTRUCTION_CHARS: usize = 64;

/// How much is said of a mismatch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Usual,
    /// With the two runs of a lane.
    Traced,
    /// Likewise, and without the places on this machine.
    ForOthers,
}

pub fn record(record: &Record, detail: Detail) -> String {
    let heading = |style, verb: &str, facts: &str| {
        let pass = record.pass.as_ref().map(|pass| format!("{pass} {verb} ")).unwrap_or_default();
        let what = printable(&format!("{pass}{} ({}{facts})", record.readable_name(), record.mcpu));
        let news = record.news.map(|news| format!("{}: ", paint(BOLD, news.words()))).unwrap_or_default();
        format!("{news}{}: {what}", paint(style, record.verdict.name()))
    };
    let valid = format!("{} of {} trials valid", record.valid_trials, record.trials);
    let mut lines = match (&record.counterexample, record.reason) {
        (Some(found), _) => {
            let seed = found.seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
            let origin =
                if found.trial == 0 { ", with no trial".to_owned() } else { format!("{seed}, trial {}", found.trial) };
            let mut lines = vec![heading(RED.bold(), "changed", &origin)];
            lines.extend(counterexample(found, detail));
            if detail != Detail::ForOthers {
                lines.push(labelled("found in", &format!("{}; {valid}", record.place())));
                lines.extend(replay(found));
            }
            lines
        }
        (_, Some(reason)) => {
            let detail = printable(record.detail.as_deref().unwrap_or_default());
            vec![format!("{}: {}: {detail}", heading(YELLOW, "on", ""), reason.name())]
        }
        _ if record.verdict == VerdictName::Unchanged => vec![heading(DIM, "on", "")],
        _ => vec![heading(GREEN, "on", &format!(", {valid}"))],
    };
    if record.news.is_some() && record.counterexample.is_none() {
        lines.push(format!("  in {}", printable(&record.place())));
    }
    let agrees = !record.verdict.is_bad() || record.reason == Some(Reason::NotReached);
    if agrees && !record.never_ran.is_empty() {
        lines.push(format!("  {}", paint(YELLOW, "changed, but never ran:")));
        lines.extend(changes(&record.never_ran, FEW_CHANGES));
    }
    lines.extend(record.caveats.iter().map(|caveat| format!("  {}: {}", paint(YELLOW, "but"), printable(caveat))));
    lines.join("\n") + "\n"
}

fn labelled(label: &str, text: &str) -> String {
    format!("{}: {}", paint(BOLD, label), printable(text))
}

fn counterexample(found: &Witness, detail: Detail) -> Vec<String> {
    // Where all of a long function has changed, its first lines say nothing.
    let limit = if found.changes.len() > 4 * MAX_CHANGES { FEW_CHANGES } else { MAX_CHANGES };
    let mut lines = changes(&found.changes, limit);
    lines.extend(found.element.iter().map(|element| paint(BOLD, &element.summary)));
    lines.push(paint(BOLD, &found.summary));
    lines.extend(lane_picture(found.lanes.as_deref().unwrap_or_default()));
    lines.extend(found.source_line.iter().map(|line| labelled("source", line)));
    if let Some(first) = &found.first_difference {
        lines.push(labelled("first difference", &first.summary));
        lines.push(format!("  before: {}", printable(&first.before)));
        lines.push(format!("  after:  {}", printable(&first.after)));
    }
    lines.extend(found.trace.iter().filter(|_| detail != Detail::Usual).flat_map(side_by_side));
    lines.extend(found.exposed_by.iter().map(|instruction| labelled("exposed by", instruction)));
    lines.extend(found.assumptions.iter().map(|assumption| labelled("assumes", assumption)));
    lines.push(labelled("smallest input", &found.input_summary));
    lines
}

fn replay(found: &Witness) -> Vec<String> {
    let replay = found.replay.as_deref().unwrap_or("add --out DIR to save both versions and this input");
    let through_llc = found.replay_pass.iter().map(|command| labelled("replay the pass", command));
    std::iter::once(labelled("replay", replay)).chain(through_llc).collect()
}

/// Shows up to half the limit from each version, so that a long run of removals leaves room for its additions.
fn changes(changes: &[String], limit: usize) -> Vec<String> {
    let mut shown = [0; 2];
    let mut lines = Vec::new();
    for change in changes {
        let is_added = change.starts_with(ADDED);
        shown[usize::from(is_added)] += 1;
        if changes.len() <= limit || shown[usize::from(is_added)] <= limit / 2 {
            lines.push(format!("  {}", paint(if is_added { GREEN } else { RED }, change)));
        }
    }
    if lines.len() < changes.len() {
        lines.push(format!("  ... and {} more", changes.len() - lines.len()));
    }
    lines
}

/// The lanes in DPP's rows and banks, which is where cross-lane mistakes show their pattern.
fn lane_picture(lanes: &str) -> Vec<String> {
    let mark =
        |lane: char| if lane == DIFFERS { paint(RED.bold(), &lane.to_string()) } else { printable(&lane.to_string()) };
    let marks: Vec<_> = lanes.chars().map(mark).collect();
    let draw = |(number, row): (usize, &[String])| {
        let banks: Vec<_> = row.chunks(LANES_IN_BANK).map(<[_]>::concat).collect();
        let legend = if number == 0 { "      X differs  . agrees  - inactive  ? undefined" } else { "" };
        format!("  row {number}  {}{legend}", banks.join(" "))
    };
    marks.chunks(LANES_IN_ROW).enumerate().map(draw).collect()
}

/// The two runs end on one line, which has the values that differ.
fn side_by_side(trace: &Trace) -> Vec<String> {
    let length = trace.before.len().max(trace.after.len());
    let [before, after] = [("before", &trace.before), ("after", &trace.after)].map(|(title, steps)| {
        let values: Vec<_> = steps.iter().map(value).collect();
        let width = values.iter().map(String::len).max().unwrap_or(0);
        let cells =
            steps.iter().zip(values).map(|(step, value)| format!("{value:>width$}  {}", brief(&step.instruction)));
        Vec::from_iter([title.to_owned()].into_iter().chain(vec![String::new(); length - steps.len()]).chain(cells))
    });
    let width = before.iter().map(|cell| cell.chars().count()).max().unwrap_or(0);
    let lines =
        before.iter().zip(after).map(|(before, after)| format!("  {before:width$} | {after}").trim_end().to_owned());
    [paint(BOLD, &format!("lane {}:", trace.lane))].into_iter().chain(lines).collect()
}

fn value(step: &TraceStep) -> String {
    let dword = |dword: &Option<u32>| dword.map_or("????????".to_owned(), |dword| format!("{dword:08x}"));
    Vec::from_iter(step.result.iter().rev().map(dword)).join("_")
}

fn brief(instruction: &str) -> String {
    printable(instruction.split(", implicit").next().unwrap_or_default()).chars().take(MAX_INSTRUCTION_CHARS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn plain(line: &str) -> String {
        anstream::adapter::strip_str(line).to_string()
    }

    #[test]
    fn lanes_are_drawn_in_rows_and_banks() {
        let lanes = format!("{}X....-.........?", ".".repeat(16));
        assert_eq!(plain(&lane_picture(&lanes)[1]), "  row 1  X... .-.. .... ...?");
    }

    #[test]
    fn a_long_diff_shows_some_of_each_version() {
        let all = [vec!["- a".to_owned(); 5], vec!["+ b".to_owned(); 5]].concat();
        assert_eq!(plain(&changes(&all, 2).join("|")), "  - a|  + b|  ... and 8 more");
    }

    #[test]
    fn two_runs_end_on_one_line() {
        let step = |instruction: &str, result| TraceStep { instruction: instruction.into(), result: vec![result] };
        let trace =
            Trace { lane: 3, before: vec![step("A", Some(1)), step("B", Some(2))], after: vec![step("C", None)] };
        assert_eq!(side_by_side(&trace)[2..], ["  00000001  A |", "  00000002  B | ????????  C"]);
    }
}
