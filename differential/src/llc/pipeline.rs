//! llc's whole pipeline, with each pass compared against the snapshot before it.

use rustc_hash::FxHashSet;
use wavecheck_isa::Dialect;
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{DumpBody, DumpEntry, Function, Module, read_dump};

use super::child::{InputFile, Output};
use super::diagnosis::{self, LlcFailure};
use super::flags::{LlcFlags, START_AND_STOP};
use super::ir_dump::IrDump;
use super::ir_passes::Selected;
use super::ir_text::{defined_functions, makes_calls};
use super::pass::LlcPass;
use super::program::Llc;
use super::snapshots::{self, Effect, History};
use crate::compare::{Checker, Stage};
use crate::failure::PassFailure;
use crate::hindrance::Hindrance;
use crate::pass::Pins;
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
        self.pass.split(',').next().unwrap_or_default()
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
        if let Some(Dialect(version)) = llc.dialect().filter(|&dialect| dialect < Dialect::LLVM_15) {
            return Err(
                PassFailure::Refused(format!("a pipeline needs llc 15 or later, and this one is {version}")).into()
            );
        }
        match input {
            PipelineInput::Ir(text) => Self::from_ir(llc, &adapt(flags, llc, Some(text)), text),
            PipelineInput::Mir(module) => Self::from_mir(llc, &adapt(flags, llc, module.ir.as_deref()), module),
        }
    }

    fn from_ir(llc: &Llc, flags: &LlcFlags, text: &str) -> Result<Self, LlcFailure> {
        let dump = Dump::record(llc, flags, InputFile::ir(text))?;
        let (headers, ir_dump) = dump.headers(llc, flags, text)?;
        let ir_dump = IrDump::new(&ir_dump, text, headers.ir.as_deref());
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
            Dump::record(llc, flags, InputFile::mir(&LlcPass::input(&pinned))).map(|dump| (dump, pinned))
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

    /// Checks each pass on one function.
    pub fn check(&self, checker: &Checker, function: &str) -> Vec<Step<'_>> {
        let Some(history) = self.histories.iter().find(|history| history.name == function) else { return Vec::new() };
        let compare = |chain: &Vec<Function>| match chain.len() {
            0 | 1 => Vec::new(),
            _ => checker.compare_chain(&chain.iter().collect::<Vec<_>>(), &self.ir, &self.first.functions),
        };
        let comparisons: Vec<_> = history.chains.iter().map(compare).collect();
        let mut latest = None;
        let steps = history.passes.iter().map(|(pass, effect)| {
            let (mut versions, mut comparison): (_, Comparison) = match *effect {
                Effect::Unchanged => (None, Verdict::Unchanged.into()),
                Effect::Unknown(ref hindrance) => (None, hindrance.clone().into()),
                Effect::Changed { chain, version } => {
                    let versions = &history.chains[chain];
                    (Some([&versions[version], &versions[version + 1]]), comparisons[chain][version].clone())
                }
            };
            latest = versions.map(|[_, after]| after).or(latest.filter(|_| *effect == Effect::Unchanged));
            // A pass that adds no wait may be wrong too.
            if let Some(pair) = versions.or(latest.map(|latest| [latest; 2])) {
                checker.check_timing(&mut comparison, pair, &self.ir, Stage::Passes(pass));
                versions = Some(pair).filter(|_| !matches!(comparison.verdict, Verdict::Unchanged));
            }
            Step { pass, versions, comparison, ir_versions: None }
        });
        let first = history.chains.first().and_then(|chain| chain.first());
        let selected = history.selector.as_deref().zip(first);
        let selected = selected.map(|(pass, function)| Selected { pass, function, module: &self.first });
        let on_ir = self.ir_passes.0.check(checker, &self.ir_passes.1, function, selected).into_iter();
        let on_ir = on_ir.map(|step| Step {
            pass: step.pass,
            versions: None,
            comparison: step.comparison,
            ir_versions: step.versions,
        });
        on_ir.chain(steps).collect()
    }
}

/// Completes the flags, and names the bank selector as this llc does.
fn adapt(flags: &LlcFlags, llc: &Llc, ir: Option<&str>) -> LlcFlags {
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
    flags.value("stop-after").or_else(|| flags.value("stop-before"))?.split(',').next()
}

/// One `-print-changed` run.
struct Dump {
    output: Output,
    entries: Vec<DumpEntry>,
}

impl Dump {
    fn record(llc: &Llc, flags: &LlcFlags, input: InputFile) -> Result<Self, LlcFailure> {
        let mut flags = flags.clone();
        flags.extend(&LlcFlags::new(["-print-changed", "-debug-pass=Arguments"]));
        // By default a dump cuts a call's mask short. This many names take in every whole dword.
        if makes_calls(input.text) {
            flags.set("print-regmask-num-regs", "1600");
        }
        let output = llc.run(flags.words(), Some(input));
        let mut entries = read_dump(&output.stderr);
        entries.retain(|entry| !matches!(entry.body, DumpBody::Other));
        match output.failure {
            Some(failure) if entries.is_empty() => Err(failure),
            _ => Ok(Self { output, entries }),
        }
    }

    /// The IR module and the function headers, which the dump lacks, from as late in instruction selection as llc gets.
    /// The same run dumps the IR after each pass.
    fn headers(&self, llc: &Llc, flags: &LlcFlags, text: &str) -> Result<(Module, String), LlcFailure> {
        let read = |mir: &str| Some(Module::read_leniently(mir).0).filter(|module| !module.functions.is_empty());
        let stopping_after = |pass: Option<&str>| {
            let mut flags = flags.clone();
            if let Some(pass) = pass {
                flags.remove(&["stop-before"]);
                flags.set("stop-after", pass);
            }
            flags.extend(&LlcFlags::new(["-print-after-all", "-print-before=pre-isel-intrinsic-lowering"]));
            if llc.dialect().is_none_or(|dialect| dialect >= Dialect(20)) {
                flags.extend(&LlcFlags::new(["-print-loop-func-scope"]));
            }
            llc.run(flags.words(), Some(InputFile::ir(text)))
        };
        let Some(first) = self.entries.first() else { return Ok((Module::default(), stopping_after(None).stderr)) };
        let finalized = self.entries.iter().any(|entry| entry.pass_name.starts_with("Finalize ISel"));
        let first_pass = first.pass_argument.as_deref();
        let output = stopping_after(if finalized { Some("finalize-isel") } else { first_pass });
        let headers = match finalized {
            true => read(&output.stdout).or_else(|| read(&stopping_after(Some(first_pass?)).stdout)),
            false => read(&self.output.stdout).or_else(|| read(&output.stdout)),
        };
        let no_mir = || PassFailure::Crashed("llc printed no MIR to read".into()).into();
        Ok((headers.ok_or_else(|| self.output.failure.clone().unwrap_or_else(no_mir))?, output.stderr))
    }

    /// Whether the list of passes that llc printed lacks this one.
    fn lacks(&self, pass: &str) -> bool {
        let lists = self.output.stderr.lines().filter_map(|line| line.strip_prefix("Pass Arguments:"));
        !lists.flat_map(str::split_whitespace).any(|word| word.strip_prefix('-') == Some(pass))
    }

    fn into_pipeline(self, flags: &LlcFlags, headers: Module, inputs: Vec<Function>) -> Pipeline {
        // A pipeline never lists the pass that it stops before, but then it prints MIR and not assembly.
        let ran_to_end = self.entries.iter().any(|entry| entry.pass_name.contains("Assembly Printer"));
        let missing_stop =
            stop_pass(flags).filter(|pass| self.lacks(pass) && (ran_to_end || flags.value("stop-after").is_some()));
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
