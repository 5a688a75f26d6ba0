//! Checks llc's passes on IR, and instruction selection, on one function.

use std::borrow::Cow;
use std::collections::BTreeSet;

use wavecheck_isa::AddressSpace;
use wavecheck_isa::analysis::callees;
use wavecheck_isa::ir::{Definition, IrModule};
use wavecheck_isa::mir::{Function, Instruction, Module};
use wavecheck_isa::opcode::{AtomicOp, GenericMemoryOp, Operation};
use wavecheck_sim::Snapshot;

use super::ir_dump::{IrDump, IrEffect, IrVersion};
use super::lds_places::place_merged;
use crate::changes::is_unchanged;
use crate::compare::Checker;
use crate::hindrance::Hindrance;
use crate::verdict::{Comparison, Verdict};

/// The first machine code of a function.
#[derive(Clone, Copy)]
pub(super) struct Selected<'a> {
    pub pass: &'a str,
    pub function: &'a Function,
    pub module: &'a Module,
}

pub(super) struct IrStep<'a> {
    pub pass: &'a str,
    pub comparison: Comparison,
    /// For a mismatch, each version as the first function of its module.
    pub versions: Option<[Module; 2]>,
}

/// A version of the function, and then the functions that it calls.
struct Translated {
    functions: Vec<Function>,
    doubt: Option<&'static str>,
}

impl IrDump {
    /// The last module, with the globals and functions that only earlier ones have.
    pub fn merged(&self) -> IrModule {
        let mut modules = self.modules.iter().rev().map(|module| &module.ir);
        let mut merged = modules.next().cloned().unwrap_or_default();
        for earlier in modules {
            let globals = earlier.globals.iter().filter(|old| merged.globals.iter().all(|new| new.name != old.name));
            merged.globals.extend(Vec::from_iter(globals.cloned()));
            let functions = earlier.functions.iter().filter(|old| merged.function(&old.name).is_none());
            merged.functions.extend(Vec::from_iter(functions.cloned()));
        }
        merged
    }

    /// `module` is the [merged](Self::merged) one.
    pub fn check<'a>(
        &'a self,
        checker: &Checker,
        module: &IrModule,
        name: &str,
        selected: Option<Selected<'a>>,
    ) -> Vec<IrStep<'a>> {
        let Some(history) = self.histories.get(name) else { return Vec::new() };
        let versions: Vec<_> =
            history.versions.iter().map(|version| self.translate(checker, module, version)).collect();
        let mut module = Cow::Borrowed(module);
        let mut links: Vec<_> = versions.windows(2).map(|pair| settled(&mut module, &pair[0], &pair[1])).collect();

        let snapshots = versions.iter().map(|version| {
            let functions = &version.as_ref().ok()?.functions;
            Some(Snapshot { function: &functions[0], ir: &module, callees: functions })
        });
        let mut snapshots: Vec<_> = snapshots.collect();
        if let Some((selected, last)) = selected.zip(versions.last()) {
            // The doubts are about SelectionDAG.
            let is_generic = selected.function.instructions().any(|one| one.is_generic());
            let doubt = |last: &Translated| last.doubt.filter(|_| !is_generic).map(Hindrance::Convention);
            let hindrance = last.as_ref().map_or_else(|why| Some(why.clone()), doubt);
            links.push(hindrance.map(Comparison::from));
            snapshots.push(Some(Snapshot {
                function: selected.function,
                ir: &module,
                callees: &selected.module.functions,
            }));
        }

        // A version as the first function of a module, which has what it calls too.
        let alone = |position: usize| {
            let snapshot = snapshots[position]?;
            let reached = callees(snapshot.function, snapshot.callees).into_iter().cloned();
            let text = match history.versions.get(position) {
                Some(version) => Some(self.text_of(version)),
                None => selected.and_then(|selected| selected.module.ir.clone()),
            };
            Some(Module::new(text, [snapshot.function.clone()].into_iter().chain(reached).collect()))
        };
        let mut comparisons = compare_open(checker, &snapshots, links).into_iter().enumerate();
        let passes = history.passes.iter().map(|(pass, effect)| (pass.as_str(), *effect));
        let mut steps = Vec::new();
        for (pass, effect) in passes.chain(selected.map(|selected| (selected.pass, IrEffect::Changed))) {
            let compared = if effect == IrEffect::Changed { comparisons.next() } else { None };
            let Some((link, mut comparison)) = compared else {
                steps.push(IrStep { pass, comparison: Verdict::Unchanged.into(), versions: None });
                continue;
            };
            let is_selection = link + 1 >= history.versions.len();
            if comparison.is_mismatch()
                && !is_selection
                && let (Some(before), Some(after)) = (snapshots[link], snapshots[link + 1])
            {
                comparison = with_the_same_callees(checker, before, after).unwrap_or(comparison);
            }
            let versions =
                if comparison.is_mismatch() { alone(link).zip(alone(link + 1)).map(Into::into) } else { None };
            steps.push(IrStep { pass, comparison, versions });
        }
        steps
    }

    fn translate(&self, checker: &Checker, module: &IrModule, version: &IrVersion) -> Result<Translated, Hindrance> {
        let translate = |definition: &Definition| {
            let selected = self.modules.last().and_then(|last| last.definition(&definition.name));
            checker.translate(definition, module, selected).map_err(Hindrance::Ir)
        };
        let own = translate(&version.definition)?;
        let (mut functions, mut doubt, mut next) = (vec![own.function], own.doubt, 0);
        while let Some(caller) = functions.get(next) {
            let is_called = |other: &&Definition| caller.called_names().any(|name| name == other.name);
            let called = self.modules[version.module].definitions.iter().filter(is_called);
            let new: Vec<_> = called.filter(|one| functions.iter().all(|known| known.name != one.name)).collect();
            for definition in new {
                let callee = translate(definition)?;
                doubt = doubt.or(callee.doubt);
                functions.push(callee.function);
            }
            next += 1;
        }
        Ok(Translated { functions, doubt })
    }

    /// The version in its module.
    fn text_of(&self, version: &IrVersion) -> String {
        let module = &self.modules[version.module];
        let printed = module.definition(&version.definition.name).unwrap_or(&version.definition);
        module.text.replacen(&printed.text, &version.definition.text, 1)
    }
}

/// A callee may have gone through other passes between two versions of its caller. It has steps of its own for those.
fn with_the_same_callees(checker: &Checker, before: Snapshot<'_>, after: Snapshot<'_>) -> Option<Comparison> {
    let names = |version: Snapshot<'_>| BTreeSet::from_iter(version.callees.iter().map(|one| one.name.clone()));
    if before.callees.len() <= 1 || names(before) != names(after) {
        return None;
    }
    let comparison = checker.compare_snapshots(&[Snapshot { callees: after.callees, ..before }, after]).pop()?;
    comparison.agrees().then_some(comparison)
}

/// The verdict, where it takes no trial.
fn settled(
    module: &mut Cow<'_, IrModule>,
    before: &Result<Translated, Hindrance>,
    after: &Result<Translated, Hindrance>,
) -> Option<Comparison> {
    let [before, after] = match (before, after) {
        (Ok(before), Ok(after)) => [&before.functions[0], &after.functions[0]],
        (Err(hindrance), _) | (_, Err(hindrance)) => return Some(hindrance.clone().into()),
    };
    if is_unchanged(before, after) {
        return Some(Verdict::Unchanged.into());
    }
    if combines_float_atomics(before, after) {
        return Some(Hindrance::CombinedFloatAtomics.into());
    }
    let has_lds = module.globals.iter().any(|global| global.address_space == AddressSpace::LOCAL);
    (has_lds && !place_merged(module.to_mut(), before, after)).then(|| Hindrance::MergedLds.into())
}

/// Lanes that add up their operands before one atomic round otherwise than in any order of their own atomics.
fn combines_float_atomics(before: &Function, after: &Function) -> bool {
    let adds_floats = |one: &Instruction| {
        matches!(
            one.operation(),
            Some(Operation::GenericMemory(GenericMemoryOp::Atomic(AtomicOp::FloatAdd | AtomicOp::FloatSub)))
        )
    };
    let lane_counts =
        |function: &Function| function.instructions().filter(|one| one.intrinsic() == Some("amdgcn.mbcnt.lo")).count();
    lane_counts(after) > lane_counts(before) && before.instructions().any(adds_floats)
}

/// Runs the links that are not settled. A version that is unchanged is left out, so that its neighbours share a chain.
fn compare_open(
    checker: &Checker,
    snapshots: &[Option<Snapshot<'_>>],
    links: Vec<Option<Comparison>>,
) -> Vec<Comparison> {
    let is_unchanged = |link: &Comparison| matches!(link.verdict, Verdict::Unchanged);
    let numbered: Vec<_> = links.iter().zip(1..).collect();
    let mut results = Vec::new();
    for stretch in numbered.split(|(link, _)| link.as_ref().is_some_and(|link| !is_unchanged(link))) {
        let open: Vec<usize> = stretch.iter().filter(|(link, _)| link.is_none()).map(|&(_, after)| after).collect();
        let Some(first) = open.first() else { continue };
        let chain: Vec<_> = [first - 1].iter().chain(&open).filter_map(|&position| snapshots[position]).collect();
        results.extend(checker.compare_snapshots(&chain));
    }
    let mut results = results.into_iter();
    links.into_iter().filter_map(|link| link.or_else(|| results.next())).collect()
}
