//! llc's whole pipeline, with each pass compared against the snapshot before it.

use rustc_hash::FxHashSet;
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{DumpBody, Function, Module};

use super::child::InputFile;
use super::diagnosis::{self, LlcFailure};
use super::dump::{Dump, IrDumps};
use super::flags::{LlcFlags, START_AND_STOP};
use super::instances::without_instance;
use super::ir_dump::IrDump;
use super::ir_passes::Selected;
use super::ir_text::{defined_functions, makes_calls};
use super::pass::LlcPass;
use super::program::Llc;
use super::snapshots::{self, Effect, History};
use crate::compare::{Checker, Stage};
use crate::failure::PassFailure;
use crate::hindrance::{Hindrance, Reason};
use crate::pass::Pins;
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
    /// The IR as instruction selection saw it, with each function's first snapshot.
    first: Module,
    ir: IrModule,
    /// The passes on IR, and a module that has the globals of all their versions.
    ir_passes: (IrDump, IrModule),
    histories: Vec<History>,
    missing_stop: Option<String>,
    /// The arguments of all its passes.
    passes: Vec<String>,
    /// The passes to check, with commas between, if not all.
    focus: Option<String>,
    is_whole: bool,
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
        let pipeline = match input {
            PipelineInput::Ir(text) => Self::from_ir(llc, &adapt(flags, llc, Some(text)), text, focus),
            PipelineInput::Mir(module) => Self::from_mir(llc, &adapt(flags, llc, module.ir.as_deref()), module),
        };
        Ok(Self { focus: focus.map(str::to_owned), ..pipeline? })
    }

    fn from_ir(llc: &Llc, flags: &LlcFlags, text: &str, focus: Option<&str>) -> Result<Self, LlcFailure> {
        let dump = Dump::record(llc, flags, InputFile::ir(text), makes_calls(text))?;
        let is_on_mir = |pass| dump.entries.iter().any(|entry| entry.pass_argument.as_deref() == Some(pass));
        let with_ir =
            if focus.is_some_and(|passes| passes.split(',').all(is_on_mir)) { IrDumps::None } else { IrDumps::All };
        let (headers, ir_dump) = dump.headers(llc, flags, text, with_ir)?;
        let first = headers.ir.as_deref().filter(|_| with_ir == IrDumps::None).unwrap_or(text);
        let ir_dump = IrDump::new(&ir_dump, first, headers.ir.as_deref());
        let merged = ir_dump.merged();
        let mut pipeline = Self { ir_passes: (ir_dump, merged), ..dump.into_pipeline(flags, headers, Vec::new()) };
        if pipeline.histories.is_empty() {
            let defined = pipeline.ir_passes.0.modules.last().into_iter().flat_map(|last| &last.definitions);
            pipeline.histories = defined.map(|one| History { name: one.name.clone(), ..History::default() }).collect();
        }
        Ok(pipeline)
    }

    fn from_mir(llc: &Llc, flags: &LlcFlags, module: &Module) -> Result<Self, LlcFailure> {
        let attempt = |pins: Pins| {
            let pinned =
                Module::new(module.ir.clone(), module.functions.iter().map(|function| pins.apply(function)).collect());
            let text = LlcPass::input(&pinned);
            Dump::record(llc, flags, InputFile::mir(&text), makes_calls(&text)).map(|dump| (dump, pinned))
        };
        let whole = attempt(Pins::All).ok().filter(|(dump, _)| dump.output.failure.is_none());
        let (mut dump, pinned) = whole.map_or_else(|| attempt(Pins::Fewest), Ok)?;
        dump.entries.retain(|entry| module.function(&entry.function).is_some());
        let inputs = pinned.functions.clone();
        Ok(dump.into_pipeline(flags, pinned, inputs))
    }

    /// The IR module, with each function's first snapshot.
    pub fn module(&self) -> &Module {
        &self.first
    }

    /// The names of the functions, in the order of the module.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.histories.iter().map(|history| history.name.as_str())
    }

    /// The pass that the flags stop at, if the pipeline has no such pass and so ran to its end.
    pub fn missing_stop(&self) -> Option<&str> {
        self.missing_stop.as_deref()
    }

    /// The arguments of its passes, whether or not they changed anything.
    #[doc(hidden)]
    pub fn passes(&self) -> &[String] {
        &self.passes
    }

    /// Whether llc got to its end.
    pub(crate) fn is_whole(&self) -> bool {
        self.is_whole
    }

    fn is_in_focus(&self, pass: &str) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.split(',').any(|wanted| wanted == without_instance(pass)))
    }

    /// Checks each pass on one function.
    pub fn check(&self, checker: &Checker, function: &str) -> Vec<Step<'_>> {
        let Some(history) = self.histories.iter().find(|history| history.name == function) else { return Vec::new() };
        let first = history.chains.first().and_then(|chain| chain.first());
        let selected = history.selector.as_deref().zip(first);
        let selected = selected.map(|(pass, function)| Selected { pass, function, module: &self.first });
        let (ir_dump, merged) = &self.ir_passes;
        let is_wanted = ir_dump.passes(function).chain(history.selector.as_deref()).any(|pass| self.is_in_focus(pass));
        let on_ir = if is_wanted { ir_dump.check(checker, merged, function, selected) } else { Vec::new() };
        let on_ir = on_ir.into_iter().filter(|step| self.is_in_focus(step.pass));
        let on_ir = on_ir.map(|step| Step {
            pass: step.pass,
            versions: None,
            comparison: step.comparison,
            ir_versions: step.versions,
        });
        on_ir.chain(self.check_machine_passes(checker, history)).collect()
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
            let comparison = checker.compare(earlier, after, &self.ir, &self.first.functions);
            let is_excused = matches!(
                comparison.verdict,
                Verdict::Preserved | Verdict::Inexact | Verdict::Inconclusive(Reason::NoValidInput, _)
            );
            is_excused.then_some(comparison)
        };
        agreed(&Checker { input: Some(input.clone()), ..checker.clone() }).and_then(|_| agreed(checker))
    }

    fn check_machine_passes<'a>(&'a self, checker: &Checker, history: &'a History) -> Vec<Step<'a>> {
        let compare =
            |chain: &[Function]| checker.compare_chain(&Vec::from_iter(chain), &self.ir, &self.first.functions);
        let whole_chains = history.chains.iter().filter(|_| self.focus.is_none());
        let comparisons: Vec<_> =
            whole_chains.map(|chain| if chain.len() > 1 { compare(chain) } else { Vec::new() }).collect();
        let (mut steps, mut latest) = (Vec::new(), None);
        for (pass, effect) in &history.passes {
            let versions = match *effect {
                Effect::Changed { chain, version } => Some([version, version + 1].map(|at| &history.chains[chain][at])),
                _ => None,
            };
            latest = versions.map(|[_, after]| after).or(latest.filter(|_| *effect == Effect::Unchanged));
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
            // A pass that adds no wait may be wrong too.
            let pair = versions.or(latest.map(|latest| [latest; 2]));
            pair.into_iter()
                .for_each(|pair| checker.check_timing(&mut comparison, pair, &self.ir, Stage::Passes(pass)));
            let versions = pair.filter(|_| !matches!(comparison.verdict, Verdict::Unchanged));
            steps.push(Step { pass, versions, comparison, ir_versions: None });
        }
        steps
    }
}

/// Completes the flags, and names the bank selector as this llc does.
pub(super) fn adapt(flags: &LlcFlags, llc: &Llc, ir: Option<&str>) -> LlcFlags {
    let mut flags = flags.completed(ir);
    if llc.dialect().is_some_and(|dialect| (17..=19).contains(&dialect.0)) {
        for name in START_AND_STOP {
            if flags.value(name) == Some("regbankselect") {
                flags.set(name, "amdgpu-regbankselect");
            }
        }
    }
    flags
}

fn stop_pass(flags: &LlcFlags) -> Option<&str> {
    flags.value("stop-after").or_else(|| flags.value("stop-before")).map(without_instance)
}

impl Dump {
    fn into_pipeline(self, flags: &LlcFlags, headers: Module, inputs: Vec<Function>) -> Pipeline {
        // A pipeline never lists the pass that it stops before, but then it prints MIR and not assembly.
        let ran_to_end = self.entries.iter().any(|entry| entry.pass_name.contains("Assembly Printer"));
        let passes = self.passes();
        let missing_stop = stop_pass(flags).filter(|&pass| {
            passes.iter().all(|own| own != pass) && (ran_to_end || flags.value("stop-after").is_some())
        });
        let Self { output, mut entries } = self;
        let arguments = snapshots::arguments(&entries);
        let last_dumped = entries.last().map(|entry| entry.function.clone());
        let mut laid_out = FxHashSet::default();
        for entry in &mut entries {
            if entry.pass_name.starts_with("Prologue/Epilogue Insertion") {
                laid_out.insert(entry.function.clone());
            }
            if let (DumpBody::Machine(snapshot), Some(header)) = (&mut entry.body, headers.function(&entry.function)) {
                snapshot.inherit_header(header);
                if laid_out.contains(&entry.function) {
                    snapshot.claim_final_frame();
                }
            }
        }
        let mut histories = snapshots::histories(entries, inputs);
        if let Some(failure) = &output.failure {
            for name in defined_functions(headers.ir.as_deref().unwrap_or_default()) {
                if headers.function(name).is_some() && histories.iter().all(|history| history.name != name) {
                    histories.push(History { name: name.to_owned(), ..History::default() });
                }
            }
            let guilty = diagnosis::guilty_function(&output.stderr, "").or(last_dumped.as_deref());
            let pass =
                diagnosis::guilty_pass(&output.stderr).map(|name| arguments.get(name).map_or(name, String::as_str));
            mark_unfinished(&mut histories, &failure.clone().into(), guilty, pass);
        }
        histories
            .sort_by_cached_key(|history| headers.functions.iter().position(|function| function.name == history.name));
        let first = histories.iter().filter_map(|history| history.chains.first()?.first().cloned()).collect();
        Pipeline {
            ir: headers.ir.as_deref().map(IrModule::parse).unwrap_or_default(),
            first: Module::new(headers.ir, first),
            ir_passes: Default::default(),
            histories,
            missing_stop: missing_stop.map(str::to_owned),
            passes,
            focus: None,
            is_whole: output.failure.is_none(),
        }
    }
}

/// Ends the history of each function that llc did not get through with a failure.
fn mark_unfinished(histories: &mut [History], failure: &PassFailure, guilty: Option<&str>, pass: Option<&str>) {
    const REST: &str = "later passes";
    let furthest = histories.iter().map(|history| history.announced).max().unwrap_or(0);
    for history in histories {
        let (pass, hindrance) = if guilty == Some(&history.name) {
            (pass.unwrap_or(REST), Hindrance::Pass(failure.clone()))
        } else if history.announced < furthest {
            (REST, Hindrance::NotReached)
        } else {
            continue;
        };
        history.passes.push((pass.to_owned(), Effect::Unknown(hindrance)));
    }
}
