//! The search for a smaller function.

use rustc_hash::FxHashSet;
use wavecheck_isa::ir::{Definition, Draft, IrModule, excerpt};

use super::{edits, flow, tidy};
use crate::compare::Checker;
use crate::failure::PassFailure;
use crate::llc::{Ends, Llc, LlcFlags, Pipeline, PipelineInput, Step, without_instance};

/// About how many lines llc gets at once, and in how many candidates at most.
const BATCH_LINES: usize = 240;
const MOST_IN_BATCH: usize = 16;
/// How many inputs a candidate gets.
const TRIALS: u32 = 48;
/// Each costs a whole timeout, and the candidates near one that hangs llc mostly do so too.
const MOST_HANGS: u32 = 4;

/// What a smaller function must still show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// In this pass, which is named with its instance.
    Mismatch { pass: String, is_on_ir: bool },
    /// llc fails with a message that has this gist.
    Failure(String),
}

impl Symptom {
    pub fn of_step(step: &Step<'_>) -> Option<Self> {
        step.comparison
            .is_mismatch()
            .then(|| Self::Mismatch { pass: step.pass.to_owned(), is_on_ir: step.versions.is_none() })
    }

    /// `function` is the name of the one that llc failed on.
    pub fn of_failure(failure: &PassFailure, function: &str) -> Self {
        // A diagnostic starts with the function's type.
        let gist = failure.gist().rsplit("): ").next().unwrap_or_default().replace(function, "");
        let words = gist.split(' ').filter(|word| !word.starts_with("0x"));
        Self::Failure(Vec::from_iter(words).join(" ").replace(|letter: char| letter.is_ascii_digit(), ""))
    }
}

/// What one run of llc shows of several candidates.
enum Search {
    /// The one at this position has the symptom.
    Found(usize),
    Nothing,
    /// llc failed in another way. One candidate that makes it do so may hide the others.
    Spoiled,
    Hung,
}

impl From<&PassFailure> for Search {
    fn from(failure: &PassFailure) -> Self {
        if matches!(failure, PassFailure::RanAway(_)) { Self::Hung } else { Self::Spoiled }
    }
}

/// What one reduction has spent.
#[derive(Default)]
struct Effort {
    tried: FxHashSet<Draft>,
    hangs: u32,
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
        let mut effort = Effort::default();
        self.first_faulty(&rest, &[best.clone()], &mut effort.hangs)?;
        while let Some(smaller) = self.improve(&rest, &best, &mut effort) {
            best = smaller;
        }
        Some(assemble(&rest, &[tidy::renumbered(&best)]))
    }

    fn improve(&self, rest: &str, best: &Draft, effort: &mut Effort) -> Option<Draft> {
        let Effort { tried, hangs } = effort;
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
                if *hangs >= MOST_HANGS {
                    return None;
                }
                let mut batch: Vec<_> = untried.by_ref().take(batch_size).collect();
                if let Some(position) = self.first_faulty(rest, &batch, hangs) {
                    return Some(batch.swap_remove(position));
                }
            }
        }
    }

    /// The position of a candidate that shows the symptom.
    fn first_faulty(&self, rest: &str, candidates: &[Draft], hangs: &mut u32) -> Option<usize> {
        let named: Vec<_> =
            candidates.iter().enumerate().map(|(position, one)| one.renamed(&candidate_name(position))).collect();
        let (text, count) = (assemble(rest, &named), candidates.len());
        let search = match &self.symptom {
            Symptom::Mismatch { pass, is_on_ir } => {
                let last_pass = if *is_on_ir { "finalize-isel" } else { pass };
                self.search_for_mismatch(&text, count, pass, last_pass)
            }
            Symptom::Failure(_) => self.search_for_failure(&text, count),
        };
        match search {
            Search::Found(position) => Some(position),
            Search::Spoiled if count > 1 => {
                let (front, back) = candidates.split_at(count / 2);
                self.first_faulty(rest, front, hangs)
                    .or_else(|| Some(front.len() + self.first_faulty(rest, back, hangs)?))
            }
            Search::Hung => {
                *hangs += 1;
                None
            }
            Search::Nothing | Search::Spoiled => None,
        }
    }

    /// `module` has `count` candidates. llc stops after `last_pass`.
    fn search_for_mismatch(&self, module: &str, count: usize, pass: &str, last_pass: &str) -> Search {
        let (mut flags, mut checker) = (self.flags.clone(), self.checker.clone());
        flags.set("stop-after", last_pass);
        checker.trials = checker.trials.or(Some(TRIALS));
        let pipeline =
            match Pipeline::focused(self.llc, &flags, PipelineInput::Ir(module), Some(without_instance(pass))) {
                Ok(pipeline) => pipeline,
                Err(failure) => return Search::from(&failure.into()),
            };
        // A lone candidate may show its mismatch before llc crashes.
        match pipeline.failure().map(Search::from) {
            Some(Search::Spoiled) if count == 1 => {}
            Some(search) => return search,
            None => {}
        }
        let is_faulty = |&position: &usize| {
            pipeline.check(&checker, &candidate_name(position)).iter().any(|step| step.comparison.is_mismatch())
        };
        (0..count).find(is_faulty).map_or(Search::Nothing, Search::Found)
    }

    fn search_for_failure(&self, module: &str, count: usize) -> Search {
        let Err(breakdown) = Ends::record(self.llc, self.flags, module) else { return Search::Nothing };
        let guilty = (0..count).find(|&position| count == 1 || breakdown.function == Some(candidate_name(position)));
        let failure = PassFailure::from(breakdown.failure);
        match guilty {
            Some(position) if Symptom::of_failure(&failure, &candidate_name(position)) == self.symptom => {
                Search::Found(position)
            }
            _ => Search::from(&failure),
        }
    }
}

fn candidate_name(position: usize) -> String {
    format!("candidate.{position}")
}

/// The function, and the text of the rest of what it needs. Neither has debug information.
pub(in crate::fuzz) fn take_apart(module: &str, function: &str) -> Option<(String, Draft)> {
    let mut rest = excerpt(module, &format!("@\"{function}\""));
    let mut own = None;
    for definition in Definition::all_in(&rest.clone(), &IrModule::default()) {
        let draft = Draft::new(&definition)?;
        let text = if definition.name == function { String::new() } else { draft.to_string() };
        rest = rest.replacen(&definition.text, &text, 1);
        if definition.name == function {
            own.get_or_insert(draft);
        }
    }
    let mut own = own?;
    // Otherwise nothing keeps it.
    own.prefix.0.retain(|word| !matches!(&**word, "internal" | "private" | "linkonce_odr" | "available_externally"));
    let lines = rest.lines().map(|line| match line.split_once(", !dbg ") {
        Some((global, _)) if line.starts_with('@') => global,
        _ => line,
    });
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
