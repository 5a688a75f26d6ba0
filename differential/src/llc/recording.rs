//! Running llc's pipeline, and sorting what it printed into the versions of each function.

use rustc_hash::FxHashSet;
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{DumpBody, DumpEntry, Function, Module};

use super::child::InputFile;
use super::diagnosis::{self, LlcFailure};
use super::dump::{Dump, IrDumps};
use super::flags::LlcFlags;
use super::instances::without_instance;
use super::ir_dump::IrDump;
use super::ir_text::{defined_functions, makes_calls};
use super::pass::LlcPass;
use super::program::Llc;
use super::snapshots::{self, Effect, History};
use crate::failure::PassFailure;
use crate::hindrance::Hindrance;
use crate::pass::Pins;

#[derive(Debug)]
pub(super) struct Recording {
    /// The IR as instruction selection saw it, with each function's first snapshot.
    pub first: Module,
    /// That IR, read.
    pub ir: IrModule,
    /// What the passes on IR did.
    pub ir_dump: IrDump,
    /// A module that has the globals of all their versions.
    pub merged_ir: IrModule,
    pub histories: Vec<History>,
    pub missing_stop: Option<String>,
    /// The arguments of all its passes.
    pub passes: Vec<String>,
    /// Why llc did not get to its end.
    pub failure: Option<PassFailure>,
}

impl Recording {
    /// If `focus` names only machine passes, those on IR are not recorded.
    pub fn from_ir(llc: &Llc, flags: &LlcFlags, text: &str, focus: Option<&str>) -> Result<Self, LlcFailure> {
        let flags = &llc.adapt(flags, Some(text));
        let dump = Dump::record(llc, flags, InputFile::ir(text), makes_calls(text))?;
        let is_on_mir = |pass| dump.entries.iter().any(|entry| entry.pass_argument.as_deref() == Some(pass));
        let with_ir =
            if focus.is_some_and(|passes| passes.split(',').all(is_on_mir)) { IrDumps::None } else { IrDumps::All };
        let (headers, printed) = dump.headers(llc, flags, text, with_ir)?;
        let first = headers.ir.as_deref().filter(|_| with_ir == IrDumps::None).unwrap_or(text);
        let ir_dump = IrDump::new(&printed, first, headers.ir.as_deref());
        let mut recording = Self { merged_ir: ir_dump.merged(), ir_dump, ..Self::of(dump, flags, headers, Vec::new()) };
        if recording.histories.is_empty()
            && let Some(last) = recording.ir_dump.modules.last()
        {
            recording.histories = last.definitions.iter().map(|one| History::new(one.name.clone())).collect();
        }
        Ok(recording)
    }

    /// Where pins make llc fail, it runs again with the fewest.
    pub fn from_mir(llc: &Llc, flags: &LlcFlags, module: &Module) -> Result<Self, LlcFailure> {
        let flags = &llc.adapt(flags, module.ir.as_deref());
        let attempt = |pins: Pins| {
            let pinned =
                Module::new(module.ir.clone(), module.functions.iter().map(|function| pins.apply(function)).collect());
            let text = LlcPass::input(&pinned);
            Dump::record(llc, flags, InputFile::mir(&text), makes_calls(&text)).map(|dump| (dump, pinned))
        };
        let (mut dump, pinned) = match attempt(Pins::All) {
            Ok((dump, pinned)) if dump.output.failure.is_none() => (dump, pinned),
            _ => attempt(Pins::Fewest)?,
        };
        dump.entries.retain(|entry| module.function(&entry.function).is_some());
        let inputs = pinned.functions.clone();
        Ok(Self::of(dump, flags, pinned, inputs))
    }

    /// Of the machine passes. `inputs` are the versions that llc started from, when it read MIR.
    fn of(dump: Dump, flags: &LlcFlags, headers: Module, inputs: Vec<Function>) -> Self {
        let passes = dump.passes();
        let Dump { output, mut entries } = dump;
        let missing_stop = missing_stop(flags, &passes, &entries).map(str::to_owned);
        let arguments = snapshots::arguments(&entries);
        let last_dumped = entries.last().map(|entry| entry.function.clone());
        add_headers(&mut entries, &headers);
        let mut histories = snapshots::histories(entries, inputs);
        if let Some(failure) = &output.failure {
            for name in defined_functions(headers.ir.as_deref().unwrap_or_default()) {
                if headers.function(name).is_some() && histories.iter().all(|history| history.name != name) {
                    histories.push(History::new(name.to_owned()));
                }
            }
            let guilty = diagnosis::guilty_function(&output.stderr, "").or(last_dumped.as_deref());
            let pass =
                diagnosis::guilty_pass(&output.stderr).map(|name| arguments.get(name).map_or(name, String::as_str));
            mark_unfinished(&mut histories, &failure.clone().into(), guilty, pass);
        }
        histories
            .sort_by_cached_key(|history| headers.functions.iter().position(|function| function.name == history.name));
        let first = histories.iter().filter_map(History::first_version).cloned().collect();
        Self {
            ir: headers.ir.as_deref().map(IrModule::parse).unwrap_or_default(),
            first: Module::new(headers.ir, first),
            ir_dump: IrDump::default(),
            merged_ir: IrModule::default(),
            histories,
            missing_stop,
            passes,
            failure: output.failure.map(PassFailure::from),
        }
    }
}

/// The pass that the flags stop at, if the pipeline has no such pass.
fn missing_stop<'a>(flags: &'a LlcFlags, passes: &[String], entries: &[DumpEntry]) -> Option<&'a str> {
    let stop_after = flags.value("stop-after");
    let pass = without_instance(stop_after.or_else(|| flags.value("stop-before"))?);
    // A pipeline never lists the pass that it stops before, but then it prints MIR and not assembly.
    let ran_to_end = entries.iter().any(|entry| entry.pass_name.contains("Assembly Printer"));
    (passes.iter().all(|own| own != pass) && (ran_to_end || stop_after.is_some())).then_some(pass)
}

/// Gives each snapshot its function's header, which a dump lacks.
fn add_headers(entries: &mut [DumpEntry], headers: &Module) {
    let mut laid_out = FxHashSet::default();
    for entry in entries {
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
}

/// Ends the history of each function that llc did not get through with a failure.
fn mark_unfinished(histories: &mut [History], failure: &PassFailure, guilty: Option<&str>, pass: Option<&str>) {
    const REST: &str = "later passes";
    let furthest = histories.iter().map(|history| history.announced).max().unwrap_or(0);
    for history in histories {
        let (pass, hindrance) = if guilty == Some(&history.name) {
            (pass.unwrap_or(REST), Hindrance::Pass(failure.clone()))
        } else if history.announced < furthest {
            (REST, Hindrance::AnotherFunctionFailed)
        } else {
            continue;
        };
        history.passes.push((pass.to_owned(), Effect::Unknown(hindrance)));
    }
}
