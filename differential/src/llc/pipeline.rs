//! llc's whole pipeline, with each pass compared against the snapshot before it.

use wavecheck_isa::mir::{Function, Module};

use super::diagnosis::LlcFailure;
use super::flags::LlcFlags;
use super::instances::without_instance;
use super::ir_passes::Selected;
use super::program::Llc;
use super::recording::Recording;
use super::snapshots::{Effect, FRAME_LAYOUT, History};
use crate::changes::is_unchanged;
use crate::compare::{Checker, Stage};
use crate::failure::PassFailure;
use crate::hindrance::Reason;
use crate::state::State;
use crate::verdict::{Comparison, Verdict};

/// What a pipeline compiles.
#[derive(Clone, Copy, Debug)]
pub enum PipelineInput<'a> {
    /// The text of an LLVM IR module.
    Ir(&'a str),
    /// Machine code, for flags that start the pipeline at some pass. Its unused results get pinned.
    Mir(&'a Module),
}

/// The snapshots of one run of llc.
#[derive(Debug)]
pub struct Pipeline {
    recording: Recording,
    /// The passes to check, with commas between, if not all.
    focus: Option<String>,
}

/// What one pass of a pipeline did to one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step<'a> {
    /// llc's argument name, with `,N` for a later instance.
    pub pass: &'a str,
    /// The function before and after, where the pass changed its machine code.
    pub versions: Option<[&'a Function; 2]>,
    pub comparison: Comparison,
    /// For a mismatch that starts from IR, each version as the first function of its module.
    #[doc(hidden)]
    pub ir_versions: Option<[Module; 2]>,
}

impl Step<'_> {
    /// The name of the pass without its instance.
    pub fn argument(&self) -> &str {
        without_instance(self.pass)
    }
}

impl Pipeline {
    /// Runs llc. If it dies midway, the passes before are kept and each unfinished function ends in a failed step;
    /// only a run that reached no machine code is an error.
    pub fn record(llc: &Llc, flags: &LlcFlags, input: PipelineInput) -> Result<Self, PassFailure> {
        Ok(Self::try_record(llc, flags, input)?)
    }

    /// Like [`Self::record`], with an error that tells unreadable IR from other failures.
    pub fn try_record(llc: &Llc, flags: &LlcFlags, input: PipelineInput) -> Result<Self, LlcFailure> {
        Self::focused(llc, flags, input, None)
    }

    /// Likewise, to check only some passes, which takes less work. Their names have commas between.
    #[doc(hidden)]
    pub fn focused(llc: &Llc, flags: &LlcFlags, input: PipelineInput, focus: Option<&str>) -> Result<Self, LlcFailure> {
        llc.require_pipelines().map_err(|cause| LlcFailure::Unfit(cause.to_string()))?;
        let recording = match input {
            PipelineInput::Ir(text) => Recording::from_ir(llc, flags, text, focus)?,
            PipelineInput::Mir(module) => Recording::from_mir(llc, flags, module)?,
        };
        Ok(Self { recording, focus: focus.map(str::to_owned) })
    }

    /// The IR module, with each function's first snapshot.
    pub fn module(&self) -> &Module {
        &self.recording.first
    }

    /// The names of the functions, in the order of the module.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.recording.histories.iter().map(|history| history.name.as_str())
    }

    /// The pass that the flags stop at, if the pipeline has no such pass and so ran to its end.
    pub fn missing_stop(&self) -> Option<&str> {
        self.recording.missing_stop.as_deref()
    }

    /// The arguments of its passes, whether or not they changed anything.
    #[doc(hidden)]
    pub fn passes(&self) -> &[String] {
        &self.recording.passes
    }

    /// Why llc did not get to its end.
    pub(crate) fn failure(&self) -> Option<&PassFailure> {
        self.recording.failure.as_ref()
    }

    fn is_in_focus(&self, pass: &str) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.split(',').any(|wanted| wanted == without_instance(pass)))
    }

    /// Checks each pass on one function.
    pub fn check(&self, checker: &Checker, function: &str) -> Vec<Step<'_>> {
        let Some(history) = self.recording.histories.iter().find(|history| history.name == function) else {
            return Vec::new();
        };
        let mut steps = self.check_ir_passes(checker, history);
        steps.extend(self.check_machine_passes(checker, history));
        steps
    }

    /// Instruction selection is the last of them.
    fn check_ir_passes<'a>(&'a self, checker: &Checker, history: &'a History) -> Vec<Step<'a>> {
        let (Recording { ir_dump, merged_ir, first, .. }, selector) = (&self.recording, history.selector.as_deref());
        if !ir_dump.passes(&history.name).chain(selector).any(|pass| self.is_in_focus(pass)) {
            return Vec::new();
        }
        let selected =
            selector.zip(history.first_version()).map(|(pass, function)| Selected { pass, function, module: first });
        let steps = ir_dump.check(checker, merged_ir, &history.name, selected).into_iter();
        steps
            .filter(|step| self.is_in_focus(step.pass))
            .map(|step| Step {
                pass: step.pass,
                versions: None,
                comparison: step.comparison,
                ir_versions: step.versions,
            })
            .collect()
    }

    /// The coalescer may put a value into lanes of a register that nothing defined. Only llc's live intervals, which it
    /// does not print, still know that those lanes are free. So a difference counts only if it is one before that too.
    fn across_allocation(
        &self,
        checker: &Checker,
        [earlier, after]: [&Function; 2],
        input: &State,
    ) -> Option<Comparison> {
        let agreed = |checker: &Checker| {
            let comparison = checker.compare(earlier, after, &self.recording.ir, &self.recording.first.functions);
            let is_excused =
                comparison.agrees() || matches!(comparison.verdict, Verdict::Inconclusive(Reason::NoValidInput, _));
            is_excused.then_some(comparison)
        };
        agreed(&Checker { input: Some(input.clone()), ..checker.clone() }).and_then(|_| agreed(checker))
    }

    fn check_machine_passes<'a>(&'a self, checker: &Checker, history: &'a History) -> Vec<Step<'a>> {
        let compare = |chain: &[Function]| {
            checker.compare_chain(&Vec::from_iter(chain), &self.recording.ir, &self.recording.first.functions)
        };
        // With a focus, only its own links are compared, one at a time.
        let whole_chains = history.chains.iter().filter(|_| self.focus.is_none());
        let comparisons: Vec<_> =
            whole_chains.map(|chain| if chain.len() > 1 { compare(chain) } else { Vec::new() }).collect();
        let (mut steps, mut latest) = (Vec::new(), None);
        for (pass, effect) in &history.passes {
            let versions = match *effect {
                Effect::Changed { chain, version } => Some([version, version + 1].map(|at| &history.chains[chain][at])),
                _ => None,
            };
            if *effect != Effect::Unchanged {
                latest = versions.map(|[_, after]| after);
            }
            let mut comparison = match *effect {
                Effect::Unknown(ref hindrance) if hindrance.reason() == Reason::PassFailed => hindrance.clone().into(),
                _ if !self.is_in_focus(pass) => continue,
                Effect::Unknown(ref hindrance) => hindrance.clone().into(),
                Effect::Unchanged => Verdict::Unchanged.into(),
                Effect::Changed { chain, version } => match comparisons.get(chain) {
                    Some(comparisons) => comparisons[version].clone(),
                    None => compare(&history.chains[chain][version..version + 2]).swap_remove(0),
                },
            };
            if let (Verdict::Mismatch(found), Effect::Changed { chain, version }) = (&comparison.verdict, effect)
                && pass.starts_with("virtregrewriter")
                && let Some(earlier) = history.before_coalescing(*chain)
            {
                let pair = [earlier, &history.chains[*chain][version + 1]];
                comparison = self.across_allocation(checker, pair, &found.input).unwrap_or(comparison);
            }
            let keeps_code = || versions.is_some_and(|[before, after]| is_unchanged(before, after));
            if pass == FRAME_LAYOUT && !comparison.is_mismatch() && keeps_code() {
                comparison = Verdict::Unchanged.into();
            }
            // A pass that adds no wait may be wrong too.
            let pair = versions.or(latest.map(|latest| [latest; 2]));
            if let Some(pair) = pair {
                checker.check_timing(&mut comparison, pair, &self.recording.ir, Stage::Passes(pass));
            }
            let versions = pair.filter(|_| !matches!(comparison.verdict, Verdict::Unchanged));
            steps.push(Step { pass, versions, comparison, ir_versions: None });
        }
        steps
    }
}
