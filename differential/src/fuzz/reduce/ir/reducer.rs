//! The search for a smaller function.

use rustc_hash::FxHashSet;
use wavecheck_isa::ir::{Definition, Draft, IrModule, excerpt};

use super::{edits, flow, tidy};
use crate::compare::Checker;
use crate::failure::PassFailure;
use crate::llc::{Ends, Llc, LlcFlags, Pipeline, PipelineInput, Step, without_instance};
use crate::verdict::Verdict;

/// About how many lines llc gets at once, and in how many candidates at most.
const BATCH_LINES: usize = 240;
const MOST_IN_BATCH: usize = 16;
/// How many inputs a candidate gets.
const TRIALS: u32 = 48;

/// What a smaller function must still show.
#[derive(Clone, Debug)]
pub enum Symptom {
    /// In this pass, which is named with its instance.
    Mismatch { pass: String, is_on_ir: bool },
    /// llc fails with a message that has this gist.
    Failure(String),
}

impl Symptom {
    pub fn of_step(step: &Step<'_>) -> Option<Self> {
        let is_mismatch = matches!(step.comparison.verdict, Verdict::Mismatch(_));
        is_mismatch.then(|| Self::Mismatch { pass: step.pass.to_owned(), is_on_ir: step.versions.is_none() })
    }

    /// `function` is the name of the one that llc failed on.
    pub fn of_failure(failure: &PassFailure, function: &str) -> Self {
        // A diagnostic starts with the function's type.
        let gist = failure.gist().rsplit("): ").next().unwrap_or_default().replace(function, "");
        let words = gist.split(' ').filter(|word| !word.starts_with("0x"));
        Self::Failure(Vec::from_iter(words).join(" ").replace(|letter: char| letter.is_ascii_digit(), ""))
    }
}

pub struct IrReducer<'a> {
    pub checker: &'a Checker,
    pub llc: &'a Llc,
    pub flags: &'a LlcFlags,
    pub symptom: Symptom,
}

impl IrReducer<'_> {
    /// Gives a module of the function and what it needs. `None` if that alone does not show the symptom.
    pub fn reduce(&self, module: &str, function: &str) -> Option<String> {
        let (rest, mut best) = take_apart(module, function)?;
        self.first_faulty(&rest, &[best.clone()])?;
        let mut tried = FxHashSet::default();
        while let Some(smaller) = self.improve(&rest, &best, &mut tried) {
            best = smaller;
        }
        Some(assemble(&rest, &[tidy::renumbered(&best)]))
    }

    fn improve(&self, rest: &str, best: &Draft, tried: &mut FxHashSet<Draft>) -> Option<Draft> {
        let text = assemble(rest, std::slice::from_ref(best));
        let module = IrModule::parse(&text);
        let own = Definition::all_in(&text, &module).into_iter().next()?;
        let translation = self.checker.translate(&own, &module, None).ok();
        let type_of = |value: &str| translation.as_ref()?.type_of(value[1..].trim_matches('"'));
        let mut edited = edits::coarse(best, &type_of).chain(flow::all(best)).chain(edits::fine(best, &type_of));
        let batch_size = (BATCH_LINES / best.lines().count().max(1)).clamp(2, MOST_IN_BATCH);
        loop {
            // A long function has more edits than are worth making before one is tried.
            let mut candidates: Vec<_> = edited.by_ref().take(12 * batch_size).map(tidy::tidied).collect();
            if candidates.is_empty() {
                return None;
            }
            candidates.retain(|candidate| tidy::size(candidate) < tidy::size(best));
            candidates.sort_by_cached_key(tidy::size);
            let mut untried = candidates.into_iter().filter(|candidate| tried.insert(candidate.clone())).peekable();
            while untried.peek().is_some() {
                let mut batch: Vec<_> = untried.by_ref().take(batch_size).collect();
                if let Some(position) = self.first_faulty(rest, &batch) {
                    return Some(batch.swap_remove(position));
                }
            }
        }
    }

    /// The position of a candidate that shows the symptom.
    fn first_faulty(&self, rest: &str, candidates: &[Draft]) -> Option<usize> {
        let name = |position: usize| format!("candidate.{position}");
        let named: Vec<_> = candidates.iter().enumerate().map(|(position, one)| one.renamed(&name(position))).collect();
        let text = assemble(rest, &named);
        let found = match &self.symptom {
            Symptom::Mismatch { pass, is_on_ir } => {
                let (mut flags, mut checker) = (self.flags.clone(), self.checker.clone());
                flags.set("stop-after", if *is_on_ir { "finalize-isel" } else { pass });
                checker.trials = checker.trials.or(Some(TRIALS));
                let pipeline =
                    Pipeline::focused(self.llc, &flags, PipelineInput::Ir(&text), Some(without_instance(pass)));
                pipeline.ok().filter(|pipeline| candidates.len() == 1 || pipeline.is_whole()).map(|pipeline| {
                    let is_faulty = |position: &usize| {
                        pipeline.check(&checker, &name(*position)).iter().any(|step| Symptom::of_step(step).is_some())
                    };
                    (0..candidates.len()).find(is_faulty)
                })
            }
            Symptom::Failure(gist) => match Ends::record(self.llc, self.flags, &text) {
                Ok(_) => Some(None),
                Err(breakdown) => {
                    let is_guilty =
                        |position: &usize| candidates.len() == 1 || breakdown.function == Some(name(*position));
                    let is_alike = |position: &usize| matches!(Symptom::of_failure(&breakdown.failure.clone().into(), &name(*position)), Symptom::Failure(own) if own == *gist);
                    (0..candidates.len()).find(is_guilty).filter(is_alike).map(Some)
                }
            },
        };
        // One candidate that llc fails on in another way must not hide the others.
        found.unwrap_or_else(|| {
            let (front, back) = Some(candidates).filter(|all| all.len() > 1)?.split_at(candidates.len() / 2);
            self.first_faulty(rest, front).or_else(|| Some(front.len() + self.first_faulty(rest, back)?))
        })
    }
}

/// The function, and the text of the rest of what it needs. Neither has debug information.
pub(in crate::fuzz) fn take_apart(module: &str, function: &str) -> Option<(String, Draft)> {
    let mut rest = excerpt(module, &format!("@\"{function}\""));
    let mut own = None;
    for definition in Definition::all_in(&rest.clone(), &IrModule::default()) {
        let draft = Draft::new(&definition)?;
        let text = if definition.name == function { String::new() } else { draft.to_string() };
        rest = rest.replacen(&definition.text, &text, 1);
        own = own.or((definition.name == function).then_some(draft));
    }
    let mut own = own?;
    // Otherwise nothing keeps it.
    own.prefix.0.retain(|word| !matches!(&**word, "internal" | "private" | "linkonce_odr" | "available_externally"));
    let is_of_global = |line: &&str| line.starts_with('@');
    let lines = rest
        .lines()
        .map(|line| Some(line).filter(is_of_global).and_then(|line| line.split(", !dbg ").next()).unwrap_or(line));
    Some((lines.flat_map(|line| [line, "\n"]).collect(), own))
}

/// A module of the functions, with what they use of the rest.
pub(in crate::fuzz) fn assemble(rest: &str, functions: &[Draft]) -> String {
    let text: String = functions.iter().map(Draft::to_string).collect();
    // Types and the target must come before their uses.
    let (opening, others): (Vec<_>, Vec<_>) =
        rest.lines().partition(|line| line.starts_with(['%', '@', '$']) || line.starts_with("target "));
    excerpt(&format!("{}\n{text}{}\n", opening.join("\n"), others.join("\n")), &text)
}
