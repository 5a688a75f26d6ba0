//! Reading llc's complaints: what went wrong, in which function and in which pass.

use std::process::ExitStatus;

use crate::failure::PassFailure;

const MAX_MESSAGE_CHARS: usize = 200;

/// Why a run of llc gave no result.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LlcFailure {
    /// llc cannot read the LLVM IR that it was given.
    #[error("llc: input.ll:{line}:{column}: {complaint}")]
    #[non_exhaustive]
    UnreadableIr { line: usize, column: usize, complaint: String },
    /// This llc cannot do what it is asked, whatever the code: it is too old, or lacks a flag or the processor.
    #[error("{0}")]
    Unfit(String),
    #[error(transparent)]
    Other(#[from] PassFailure),
}

impl From<LlcFailure> for PassFailure {
    fn from(failure: LlcFailure) -> Self {
        match failure {
            LlcFailure::UnreadableIr { .. } | LlcFailure::Unfit(_) => Self::Refused(failure.to_string()),
            LlcFailure::Other(failure) => failure,
        }
    }
}

pub(super) fn failure(status: ExitStatus, stderr: &str) -> Option<LlcFailure> {
    // llc only warns, and compiles for another.
    let unknown = stderr.lines().take(4).find_map(|line| line.split_once(" is not a recognized processor"));
    if let Some((name, _)) = unknown {
        return Some(LlcFailure::Unfit(format!("llc: {} is not a processor that it knows", shorten(name))));
    }
    if status.success() {
        return None;
    }
    let other = match (status.code(), complaint(stderr)) {
        (Some(_), Some(complaint))
            if complaint.starts_with("Unknown command line") || complaint.starts_with("for the -") =>
        {
            return Some(LlcFailure::Unfit(format!("llc: {complaint}")));
        }
        (Some(_), Some(complaint)) => PassFailure::Refused(format!("llc: {complaint}")),
        (None, Some(complaint)) => PassFailure::Crashed(format!("llc: {complaint}")),
        (_, None) => PassFailure::Crashed(format!("llc ended with {status}")),
    };
    Some(stderr.lines().find_map(unreadable_ir).unwrap_or(other.into()))
}

fn unreadable_ir(report: &str) -> Option<LlcFailure> {
    let mut parts = report.split_once("input.ll:")?.1.splitn(3, ':');
    let (line, column) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some(LlcFailure::UnreadableIr { line, column, complaint: shorten(parts.next()?.trim()) })
}

fn complaint(stderr: &str) -> Option<String> {
    let kept =
        ["input.ll:", "Bad machine code: ", "Assertion ", "Unknown command line argument", "for the -", "UNREACHABLE"];
    let dropped = ["LLVM ERROR: ", "error: "];
    let message = stderr.lines().find_map(|line| {
        let from_marker = kept.iter().find_map(|marker| line.find(marker)).map(|start| &line[start..]);
        from_marker.or_else(|| dropped.iter().find_map(|marker| Some(line.split_once(marker)?.1)))
    })?;
    // A position in the printed copy of the input would only mislead.
    let message =
        message.strip_prefix("input.mir:").and_then(|rest| rest.split_once(' ')).map_or(message, |split| split.1);
    let message = message.trim_end_matches([' ', '*']);
    Some(shorten(without_signature(message).as_deref().unwrap_or(message)))
}

/// A diagnostic spells out its function's type, which can be so long that the complaint itself is cut off.
fn without_signature(message: &str) -> Option<String> {
    let (place, rest) = message.split_once(" in function ")?;
    let (name, rest) = rest.split_once(' ')?;
    Some(format!("{place} in function {name} (...): {}", rest.split_once("): ")?.1))
}

fn shorten(message: &str) -> String {
    message.chars().take(MAX_MESSAGE_CHARS).collect()
}

/// The function that llc was working on when it gave up. `input` is the text that it read.
pub(super) fn guilty_function<'a>(stderr: &'a str, input: &'a str) -> Option<&'a str> {
    stderr.lines().find_map(|line| {
        let in_verifier = || Some(line.strip_prefix("- function:")?.trim());
        let in_pass = || line.split_once("' on function '@")?.1.strip_suffix('\'').map(|name| name.trim_matches('"'));
        let in_diagnostic = || line.strip_prefix("error: ")?.split_once(" in function ")?.1.split(' ').next();
        let in_reader = || {
            let number = line.split_once("input.mir:")?.1.split(':').next()?.parse().ok()?;
            let name = input.lines().take(number).filter_map(|line| line.strip_prefix("name:")).last()?;
            Some(name.trim().trim_matches(['\'', '"']))
        };
        in_verifier().or_else(in_pass).or_else(in_diagnostic).or_else(in_reader)
    })
}

/// The human name of the innermost pass in a crash report.
pub(super) fn guilty_pass(stderr: &str) -> Option<&str> {
    stderr.lines().rev().find_map(|line| Some(line.split_once("Running pass '")?.1.split_once("' on function")?.0))
}

/// The remark in which a GlobalISel pass says why it gave up on a function.
pub(super) fn selection_remark(stderr: &str, function: &str) -> Option<String> {
    let ending = format!(" (in function: {function})");
    let remark = stderr.lines().find_map(|line| line.strip_suffix(&ending))?;
    Some(shorten(remark.split_once(":0:0: ").map_or(remark, |split| split.1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_report_names_the_pass_and_the_function() {
        let report = "LLVM ERROR: no luck\n1.\tRunning pass 'Manager' on module 'x'.\n2.\tRunning pass 'Sink' on function '@g'\n";
        assert_eq!(complaint(report).as_deref(), Some("no luck"));
        assert_eq!((guilty_pass(report), guilty_function(report, "")), (Some("Sink"), Some("g")));
    }

    #[test]
    fn a_long_signature_does_not_hide_the_complaint() {
        let report = format!("error: a.c:1:2: in function g void (i8{}): no luck", ", i32".repeat(99));
        assert_eq!(complaint(&report).as_deref(), Some("a.c:1:2: in function g (...): no luck"));
    }

    #[test]
    fn a_complaint_about_ir_has_its_place() {
        let found = unreadable_ir("llc: error: llc: input.ll:3:12: error: expected type");
        assert_eq!(
            found,
            Some(LlcFailure::UnreadableIr { line: 3, column: 12, complaint: "error: expected type".into() })
        );
    }

    #[test]
    fn a_line_number_leads_to_its_function() {
        let report = "error: input.mir:4:5: no such opcode\n";
        assert_eq!(guilty_function(report, "name: f\nbody: |\nname: g\nbody: |\nname: h\n"), Some("g"));
        assert_eq!(complaint(report).as_deref(), Some("no such opcode"));
    }
}
