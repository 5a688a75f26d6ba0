//! A result as plain data. This is a line of `--json`, and every other form of report is made from it.
//!
//! Users' programs read these keys, so one may be added but never changed.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wavecheck::llc::without_instance;
use wavecheck::{
    Change, Comparison, Counterexample, Element, Hindrance, LaneResult, LaneTrace, Reason, Traced, Verdict,
};

use super::subject::Subject;
use crate::cli::names;

#[derive(Clone, Deserialize, Serialize)]
pub struct Record {
    pub file: String,
    pub line: Option<usize>,
    pub function: String,
    pub pass: Option<String>,
    pub mcpu: String,
    pub verdict: VerdictName,
    pub reason: Option<Reason>,
    pub detail: Option<String>,
    pub trials: u32,
    pub valid_trials: u32,
    pub never_ran: Vec<String>,
    pub caveats: Vec<String>,
    pub counterexample: Option<Box<Witness>>,
    pub demangled: Option<String>,
    pub flags: String,
    /// The part of an inconclusive result's detail that like results share.
    pub obstacle: Option<String>,
    pub news: Option<News>,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum VerdictName {
    Preserved,
    Inexact,
    Mismatch,
    Inconclusive,
    Unchanged,
}

/// How a result compares with a baseline, or with that of another llc.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum News {
    BecameWrong,
    NoLongerDecided,
    BecameRight,
    /// A mismatch or an inconclusive result, as before.
    Known,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Witness {
    pub seed: Option<u64>,
    pub trial: u32,
    pub summary: String,
    pub input: Value,
    pub input_summary: String,
    pub lanes: Option<String>,
    pub changes: Vec<String>,
    pub first_difference: Option<FirstDifference>,
    pub exposed_by: Option<String>,
    pub assumptions: Vec<String>,
    pub folder: Option<String>,
    pub replay: Option<String>,
    pub replay_pass: Option<String>,
    pub element: Option<ElementRecord>,
    pub source_line: Option<String>,
    pub trace: Option<Trace>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct FirstDifference {
    pub summary: String,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct ElementRecord {
    pub summary: String,
    pub argument: String,
    pub index: i64,
    #[serde(rename = "type")]
    pub ty: String,
    pub before: String,
    pub after: String,
    pub workgroup_id: Option<[u32; 3]>,
    pub local_id: Option<[u32; 3]>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Trace {
    pub lane: usize,
    pub before: Vec<TraceStep>,
    pub after: Vec<TraceStep>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct TraceStep {
    pub instruction: String,
    pub result: Vec<Option<u32>>,
}

impl VerdictName {
    pub const ALL: [Self; 5] = [Self::Preserved, Self::Inexact, Self::Mismatch, Self::Inconclusive, Self::Unchanged];

    pub fn name(self) -> &'static str {
        match self {
            Self::Preserved => "preserved",
            Self::Inexact => "inexact",
            Self::Mismatch => "mismatch",
            Self::Inconclusive => "inconclusive",
            Self::Unchanged => "unchanged",
        }
    }

    /// Whether it makes a command fail.
    pub fn is_bad(self) -> bool {
        matches!(self, Self::Mismatch | Self::Inconclusive)
    }
}

impl News {
    pub fn words(self) -> &'static str {
        match self {
            Self::BecameWrong => "became wrong",
            Self::NoLongerDecided => "no longer decided",
            Self::BecameRight => "became right",
            Self::Known => "known",
        }
    }
}

impl Record {
    pub fn new(subject: &Subject, comparison: &Comparison, seed: Option<u64>) -> Self {
        let mut record = Self {
            file: subject.file.to_string_lossy().into_owned(),
            line: subject.line,
            function: subject.function.clone(),
            demangled: names::demangled(&subject.function),
            pass: subject.pass.clone(),
            mcpu: subject.mcpu.clone(),
            flags: subject.flags.words().join(" "),
            verdict: VerdictName::Inconclusive,
            reason: None,
            detail: None,
            obstacle: None,
            news: None,
            trials: comparison.trials,
            valid_trials: comparison.valid_trials,
            never_ran: change_lines(&comparison.never_ran),
            caveats: comparison.caveats.iter().map(ToString::to_string).collect(),
            counterexample: None,
        };
        match &comparison.verdict {
            Verdict::Preserved => record.verdict = VerdictName::Preserved,
            Verdict::Inexact => record.verdict = VerdictName::Inexact,
            Verdict::Unchanged => record.verdict = VerdictName::Unchanged,
            Verdict::Mismatch(found) => {
                (record.verdict, record.detail) = (VerdictName::Mismatch, Some(found.summary.clone()));
                record.counterexample = Some(Box::new(Witness::new(found, seed)));
            }
            Verdict::Inconclusive(reason, detail) => {
                let gist =
                    if let Some(Hindrance::Pass(failure)) = &comparison.hindrance { failure.gist() } else { detail };
                (record.reason, record.detail, record.obstacle) =
                    (Some(*reason), Some(detail.clone()), Some(gist.to_owned()));
            }
            _ => {}
        }
        record
    }

    /// The pass, without its instance in a pipeline.
    pub fn argument(&self) -> Option<&str> {
        self.pass.as_deref().map(without_instance)
    }

    pub fn readable_name(&self) -> String {
        self.demangled.clone().unwrap_or_else(|| format!("@{}", self.function))
    }

    /// The file, with the RUN line.
    pub fn place(&self) -> String {
        format!("{}{}", self.file, self.line.map(|line| format!(":{line}")).unwrap_or_default())
    }

    pub fn is_known(&self) -> bool {
        self.news == Some(News::Known)
    }
}

impl Witness {
    fn new(found: &Counterexample, seed: Option<u64>) -> Self {
        Self {
            seed,
            trial: found.trial,
            summary: found.summary.clone(),
            input: found.input.to_json(),
            input_summary: found.input_summary.clone(),
            lanes: found.lanes.as_ref().map(|lanes| lanes.iter().map(|&lane| lane_mark(lane)).collect()),
            changes: change_lines(&found.changes),
            first_difference: found.first_difference.as_ref().map(|first| FirstDifference {
                summary: first.summary.clone(),
                before: first.before.clone(),
                after: first.after.clone(),
            }),
            exposed_by: found.exposed_by.clone(),
            assumptions: found.assumptions.iter().map(ToString::to_string).collect(),
            element: found.element.as_ref().map(ElementRecord::new),
            source_line: found.source_line.as_ref().map(ToString::to_string),
            trace: found.lane_trace.as_ref().map(Trace::new),
            folder: None,
            replay: None,
            replay_pass: None,
        }
    }
}

impl ElementRecord {
    fn new(element: &Element) -> Self {
        let [before, after] = element.values.map(|bits| element.ty.show(bits));
        Self {
            summary: element.to_string(),
            argument: element.argument.clone(),
            index: element.index,
            ty: element.ty.to_string(),
            before,
            after,
            workgroup_id: element.work_item.map(|item| item.workgroup_id),
            local_id: element.work_item.map(|item| item.local_id),
        }
    }
}

impl Trace {
    fn new(trace: &LaneTrace) -> Self {
        let step = |step: &Traced| TraceStep { instruction: step.instruction.clone(), result: step.result.clone() };
        let [before, after] = trace.steps.each_ref().map(|steps| steps.iter().map(step).collect());
        Self { lane: trace.lane, before, after }
    }
}

pub const ADDED: char = '+';
pub const DIFFERS: char = 'X';

fn change_lines(changes: &[Change]) -> Vec<String> {
    let line = |change: &Change| match change {
        Change::Removed(text) => format!("- {text}"),
        Change::Added(text) => format!("{ADDED} {text}"),
    };
    changes.iter().map(line).collect()
}

fn lane_mark(lane: LaneResult) -> char {
    match lane {
        LaneResult::Differs => DIFFERS,
        LaneResult::Agrees => '.',
        LaneResult::Inactive => '-',
        LaneResult::Undefined => '?',
    }
}
