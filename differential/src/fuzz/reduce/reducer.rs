//! The search for a smaller function.

use rustc_hash::FxHashSet;
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{Function, Module};

use super::{blocks, details, edits, tidy};
use crate::compare::Checker;
use crate::pass::{Pass, PassCheck, Pins};
use crate::verdict::{Comparison, Verdict};

/// How many candidates the pass gets at once. Starting llc costs about as much as compiling this many.
const BATCH: usize = 48;
/// About how many instructions the edits have in all that are made before any is tried.
const WINDOW_INSTRUCTIONS: usize = 20_000;
/// How many new inputs a candidate gets, when the last counterexample does not fit it.
const TRIALS: u32 = 48;
/// How many inputs the result gets, to find a counterexample that the seed alone gives.
const FINAL_TRIALS: u32 = 4096;

/// Two versions of a function, and the mismatch between them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Miscompile {
    pub before: Function,
    pub after: Function,
    pub comparison: Comparison,
}

impl Miscompile {
    /// `None` unless the check found a mismatch.
    pub fn from_check(check: PassCheck) -> Option<Self> {
        let after = check.after.ok().filter(|_| check.comparison.is_mismatch())?;
        Some(Self { before: check.before, after, comparison: check.comparison })
    }
}

/// Shrinks the functions that one pass miscompiles.
pub struct Reducer<'a> {
    pub(super) checker: &'a Checker,
    pass: &'a dyn Pass,
    module: Option<&'a Module>,
    ir: IrModule,
}

impl<'a> Reducer<'a> {
    pub fn new(checker: &'a Checker, pass: &'a dyn Pass) -> Self {
        Self { checker, pass, module: None, ir: IrModule::default() }
    }

    /// For a function that needs its module's IR or other functions. As IR describes a function by name, the pass then
    /// gets one candidate at a time.
    #[must_use]
    pub fn within(self, module: &'a Module) -> Self {
        Self { module: Some(module), ir: module.ir.as_deref().map(IrModule::parse).unwrap_or_default(), ..self }
    }

    /// Gives a function that the pass still miscompiles, and that no single edit makes simpler.
    pub fn reduce(&self, mut best: Miscompile) -> Miscompile {
        let name = best.before.name.clone();
        while let Some(smaller) = self.improve(&best) {
            best = smaller;
        }
        let renumbered = tidy::renumbered(&best.before);
        best = self.first_miscompiled(vec![renumbered], &best).unwrap_or(best);
        (best.before.name, best.after.name) = (name.clone(), name);

        let mut checker = self.checker.clone();
        checker.trials = checker.trials.max(Some(FINAL_TRIALS));
        let comparison = self.compare(&checker, &best.before, &best.after);
        if comparison.is_mismatch() { Miscompile { comparison, ..best } } else { best }
    }

    fn improve(&self, best: &Miscompile) -> Option<Miscompile> {
        let mut tried = FxHashSet::default();
        let (function, limit) = (&best.before, details::complexity(&best.before));
        let is_progress = |candidate: &Function| {
            details::complexity(candidate) < limit
                && tidy::crossing_registers(candidate) <= tidy::crossing_registers(function)
        };
        let mut edits = edits::all(function).chain(blocks::all(function)).chain(details::all(function));
        // A long function has more edits than are worth making before one is tried.
        let window = (WINDOW_INSTRUCTIONS / function.instructions().count().max(1)).max(BATCH);
        loop {
            let edited: Vec<_> = edits.by_ref().take(window).collect();
            if edited.is_empty() {
                return None;
            }
            // `check` pins what is unused, and must see the same function.
            let tidied = edited.into_iter().filter_map(tidy::tidied).map(|candidate| Pins::All.apply(&candidate));
            let mut candidates: Vec<_> = tidied.filter(is_progress).collect();
            candidates.sort_by_cached_key(details::complexity);
            let mut untried = candidates.into_iter().filter(|candidate| tried.insert(candidate.to_string())).peekable();
            while untried.peek().is_some() {
                if let found @ Some(_) =
                    self.first_miscompiled(untried.by_ref().take(self.batch_size()).collect(), best)
                {
                    return found;
                }
            }
        }
    }

    pub(super) fn batch_size(&self) -> usize {
        if self.module.is_some() { 1 } else { BATCH }
    }

    fn first_miscompiled(&self, candidates: Vec<Function>, best: &Miscompile) -> Option<Miscompile> {
        self.miscompiled(candidates, best).next()
    }

    /// Runs the pass on all the candidates, but compares each only when asked for the next.
    pub(super) fn miscompiled(
        &self,
        mut candidates: Vec<Function>,
        best: &Miscompile,
    ) -> impl Iterator<Item = Miscompile> {
        if self.module.is_none() {
            candidates
                .iter_mut()
                .enumerate()
                .for_each(|(index, candidate)| candidate.name = format!("candidate{index}"));
        }
        let batch = Module::new(self.module.and_then(|module| module.ir.clone()), candidates);
        let results =
            if batch.functions.is_empty() { Vec::new() } else { self.pass.run_on_module(&batch, self.checker.target) };

        let (mut replaying, mut searching) = (self.checker.clone(), self.checker.clone());
        if let Verdict::Mismatch(found) = &best.comparison.verdict {
            (replaying.input, replaying.trials) = (Some(found.input.clone()), Some(1));
        }
        searching.trials = searching.trials.or(Some(TRIALS));
        batch.functions.into_iter().zip(results).filter_map(move |(before, after)| {
            let after = after.ok()?;
            let mut comparisons =
                [&replaying, &searching].into_iter().map(|checker| self.compare(checker, &before, &after));
            let comparison = comparisons.find(Comparison::is_mismatch)?;
            Some(Miscompile { before, after, comparison })
        })
    }

    fn compare(&self, checker: &Checker, before: &Function, after: &Function) -> Comparison {
        checker.check_output(before, after, &self.ir, self.module.map_or(&[], |module| &module.functions))
    }
}
