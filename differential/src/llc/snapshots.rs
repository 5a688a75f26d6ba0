//! From llc's dump of every pass to each function's history.

use rustc_hash::FxHashMap;
use wavecheck_isa::mir::{DumpBody, DumpEntry, Function};

use super::instances::Instances;
use crate::changes::is_unchanged;
use crate::failure::PassFailure;
use crate::hindrance::Hindrance;
use crate::pass::failed_selection;

pub(super) const FRAME_LAYOUT: &str = "prologepilog";

/// The versions that one function went through.
#[derive(Debug, Default)]
pub(super) struct History {
    pub name: String,
    /// The pass that made the first version, unless llc read it.
    pub selector: Option<String>,
    /// Each chain holds versions that follow from one another. A new one starts after a version that is lost.
    pub chains: Vec<Vec<Function>>,
    /// Each pass after the first version, by the name that `-stop-after` takes.
    pub passes: Vec<(String, Effect)>,
    /// How many passes llc announced, analyses too.
    pub announced: usize,
}

impl History {
    pub fn new(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn first_version(&self) -> Option<&Function> {
        self.chains.first()?.first()
    }

    pub fn before_coalescing(&self, wanted_chain: usize) -> Option<&Function> {
        self.passes.iter().find_map(|(pass, effect)| match *effect {
            Effect::Changed { chain, version } if chain == wanted_chain && pass == "register-coalescer" => {
                Some(&self.chains[chain][version])
            }
            _ => None,
        })
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Effect {
    Unchanged,
    /// It turned this version of this chain into the next.
    Changed {
        chain: usize,
        version: usize,
    },
    Unknown(Hindrance),
}

/// Passes that transform nothing, though some recompute liveness flags.
const ANALYSES: &[&str] = &[
    "cseinfo",
    "edge-bundles",
    "livedebugvars",
    "liveintervals",
    "liveregmatrix",
    "livestacks",
    "livevars",
    "machine-cycles",
    "machine-loops",
    "machine-opt-remark-emitter",
    "machine-trace-metrics",
    "slotindexes",
    "spill-code-placement",
    "stack-frame-layout",
    "virtregmap",
    "amdgpu-resource-usage",
    "RegUsageInfoCollector",
    "machineverifier",
];

pub(super) fn is_analysis(entry: &DumpEntry, argument: &str) -> bool {
    ANALYSES.contains(&argument)
        || ["Analysis", "Tree Construction", "Frontier"].iter().any(|word| entry.pass_name.contains(word))
}

/// llc's argument for each human name of a pass. LLVM 15 gives it only where the pass changed something.
pub(super) fn arguments(entries: &[DumpEntry]) -> FxHashMap<String, String> {
    entries.iter().filter_map(|entry| Some((entry.pass_name.clone(), entry.pass_argument.clone()?))).collect()
}

/// Sorts the entries by function. `inputs` are the versions that llc started from, when it read MIR.
pub(super) fn histories(entries: Vec<DumpEntry>, inputs: Vec<Function>) -> Vec<History> {
    let arguments = arguments(&entries);
    let mut recorders: Vec<_> = inputs.into_iter().map(Recorder::starting_from).collect();
    let mut positions: FxHashMap<_, _> =
        recorders.iter().map(|recorder| recorder.history.name.clone()).zip(0..).collect();
    for entry in entries {
        let position = *positions.entry(entry.function.clone()).or_insert_with(|| {
            recorders.push(Recorder::new(entry.function.clone()));
            recorders.len() - 1
        });
        let argument = arguments.get(&entry.pass_name);
        recorders[position].record(entry, argument.map(String::as_str));
    }
    recorders.into_iter().map(|recorder| recorder.history).collect()
}

#[derive(Default)]
struct Recorder {
    history: History,
    phase: Phase,
    instances: Instances,
    /// The last version as an analysis left it, if one came after.
    annotated: Option<Function>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    /// There is no machine code yet, or none since a reset.
    #[default]
    Empty,
    Following,
    /// The last version could not be read.
    Lost,
    /// GlobalISel gave up, and llc will start again from the IR.
    AwaitingReset,
    /// Register allocation failed, and llc goes on with made-up registers only to find more errors.
    Abandoned,
}

impl Recorder {
    fn new(name: String) -> Self {
        Self { history: History::new(name), ..Self::default() }
    }

    fn starting_from(input: Function) -> Self {
        let mut recorder = Self::new(input.name.clone());
        recorder.start_chain(input);
        recorder
    }

    fn start_chain(&mut self, first: Function) {
        self.history.chains.push(vec![first]);
        self.phase = Phase::Following;
    }

    fn record(&mut self, entry: DumpEntry, argument: Option<&str>) {
        self.history.announced += 1;
        let name = argument.unwrap_or(&entry.pass_name);
        let pass = self.instances.next(name);
        if entry.pass_name == "ResetMachineFunction" {
            if self.phase == Phase::AwaitingReset {
                self.phase = Phase::Empty;
            }
        } else if is_analysis(&entry, name) {
            if let DumpBody::Machine(function) = entry.body {
                self.annotated = Some(function);
            }
        } else {
            let had_code = !self.history.chains.is_empty();
            match self.effect(entry.body).filter(|effect| argument.is_some() || *effect != Effect::Unchanged) {
                Some(Effect::Unchanged) if name == FRAME_LAYOUT => {
                    let effect = self.finalize_frame().unwrap_or(Effect::Unchanged);
                    self.history.passes.push((pass, effect));
                }
                Some(effect) => self.history.passes.push((pass, effect)),
                None if !had_code && !self.history.chains.is_empty() => self.history.selector = Some(pass),
                None => {}
            }
        }
    }

    fn effect(&mut self, body: DumpBody) -> Option<Effect> {
        match (self.phase, body) {
            (Phase::AwaitingReset | Phase::Abandoned, _) => None,
            (Phase::Following | Phase::Lost, DumpBody::Unchanged) => Some(Effect::Unchanged),
            (_, DumpBody::Unreadable(error)) => {
                self.phase = Phase::Lost;
                Some(Effect::Unknown(Hindrance::UnreadableOutput(error.message().to_owned())))
            }
            (_, DumpBody::Machine(function)) => self.advance(function),
            _ => None,
        }
    }

    /// A callee owes its saves from here on, even if the pass adds none. So the same code becomes a new version.
    fn finalize_frame(&mut self) -> Option<Effect> {
        let last = self.history.chains.last()?.last()?;
        let is_callee = last.machine_info().flag("isEntryFunction") == Some(false);
        if self.phase != Phase::Following || !is_callee {
            return None;
        }
        let mut finalized = last.clone();
        finalized.claim_final_frame();
        self.add_version(finalized)
    }

    fn add_version(&mut self, function: Function) -> Option<Effect> {
        let versions = self.history.chains.last_mut()?;
        versions.push(function);
        let version = versions.len() - 2;
        Some(Effect::Changed { chain: self.history.chains.len() - 1, version })
    }

    fn advance(&mut self, function: Function) -> Option<Effect> {
        let annotated = self.annotated.take();
        let was_reset = self.instances.has_run("ResetMachineFunction");
        if failed_selection(&function) && !was_reset {
            self.phase = Phase::AwaitingReset;
            return Some(Effect::Unknown(Hindrance::Pass(PassFailure::failed_selection())));
        }
        if function.header.flag("failedRegAlloc") == Some(true) {
            self.phase = Phase::Abandoned;
            return Some(Effect::Unknown(Hindrance::Pass(PassFailure::failed_allocation())));
        }
        if self.phase != Phase::Following {
            let was_lost = self.phase == Phase::Lost;
            self.start_chain(function);
            return was_lost.then_some(Effect::Unknown(Hindrance::UnreadableInput));
        }
        if is_unchanged(annotated.as_ref().or(self.history.chains.last()?.last())?, &function) {
            self.annotated = annotated;
            return Some(Effect::Unchanged);
        }
        self.add_version(function)
    }
}

#[cfg(test)]
mod tests {
    use wavecheck_isa::mir::read_dump;

    use super::*;

    fn changed(pass: &str, properties: &str, value: u32) -> String {
        format!(
            "*** IR Dump After {pass} on f ***\n# Machine code for function f: {properties}\n\nbb.0:\n  \
             $sgpr0 = S_MOV_B32 {value}\n\n# End machine code for function f.\n\n"
        )
    }

    fn omitted(pass: &str) -> String {
        format!("*** IR Dump After {pass} on f omitted because no change ***\n")
    }

    fn passes(dump: &[String]) -> Vec<(String, Effect)> {
        histories(read_dump(&dump.concat()), Vec::new()).remove(0).passes
    }

    #[test]
    fn omitted_passes_count_as_instances_and_analyses_do_not_appear() {
        let dump = [
            changed("Select (isel)", "IsSSA", 1),
            omitted("Fold"),
            omitted("Loop Analysis (loops)"),
            changed("Fold (fold)", "IsSSA", 2),
        ];
        let second = Effect::Changed { chain: 0, version: 0 };
        assert_eq!(passes(&dump), [("fold".into(), Effect::Unchanged), ("fold,1".into(), second)]);
    }

    #[test]
    fn nothing_is_compared_after_a_failed_allocation() {
        let dump = [
            changed("Select (isel)", "IsSSA", 1),
            changed("Allocate (greedy)", "NoPHIs, FailedRegAlloc", 2),
            changed("Rewrite (rewrite)", "NoPHIs, FailedRegAlloc", 3),
        ];
        let failed = Effect::Unknown(Hindrance::Pass(PassFailure::failed_allocation()));
        assert_eq!(passes(&dump), [("greedy".into(), failed)]);
    }

    #[test]
    fn nothing_is_compared_across_a_fallback() {
        let dump = [
            changed("Translate (translate)", "IsSSA", 1),
            changed("Legalize (legalize)", "IsSSA, FailedISel", 2),
            omitted("ResetMachineFunction"),
            changed("Select (isel)", "IsSSA", 3),
            changed("Fold (fold)", "IsSSA", 4),
        ];
        let failed = Effect::Unknown(Hindrance::Pass(PassFailure::failed_selection()));
        assert_eq!(
            passes(&dump),
            [("legalize".into(), failed), ("fold".into(), Effect::Changed { chain: 1, version: 0 })]
        );
    }
}
