//! A result as one JSON object.

use serde_json::{Value, json};
use wavecheck::{Change, Counterexample, Verdict};

use super::human::{change_line, lane_mark};
use super::reproducer::Saved;
use super::row::Row;

pub fn row(Row { subject, comparison, reproducer }: &Row, saved: Option<&Saved>) -> Value {
    let (reason, detail, counterexample) = match &comparison.verdict {
        Verdict::Inconclusive(reason, detail) => (Some(reason.name()), Some(detail), None),
        Verdict::Mismatch(found) => (
            None,
            Some(&found.summary),
            Some(counterexample(found, reproducer.as_ref().map(|made| made.seed()), saved)),
        ),
        _ => (None, None, None),
    };
    json!({
        "file": subject.file.to_string_lossy(),
        "line": subject.line,
        "function": subject.function,
        "pass": subject.pass,
        "mcpu": subject.mcpu,
        "verdict": comparison.verdict.name(),
        "reason": reason,
        "detail": detail,
        "trials": comparison.trials,
        "valid_trials": comparison.valid_trials,
        "never_ran": changes(&comparison.never_ran),
        "caveats": Vec::from_iter(comparison.caveats.iter().map(ToString::to_string)),
        "counterexample": counterexample,
    })
}

fn counterexample(found: &Counterexample, seed: Option<u64>, saved: Option<&Saved>) -> Value {
    let first_difference = found.first_difference.as_ref();
    json!({
        "seed": seed,
        "trial": found.trial,
        "summary": found.summary,
        "input": found.input.to_json(),
        "input_summary": found.input_summary,
        "lanes": found.lanes.as_ref().map(|lanes| lanes.iter().map(|&lane| lane_mark(lane)).collect::<String>()),
        "changes": changes(&found.changes),
        "first_difference": first_difference.map(|first| json!({ "summary": first.summary, "before": first.before, "after": first.after })),
        "exposed_by": found.exposed_by,
        "assumptions": found.assumptions,
        "folder": saved.map(|saved| saved.folder.to_string_lossy()),
        "replay": saved.map(|saved| &saved.replay),
        "replay_pass": saved.and_then(|saved| saved.replay_pass.as_ref()),
    })
}

fn changes(changes: &[Change]) -> Vec<String> {
    changes.iter().map(change_line).collect()
}
