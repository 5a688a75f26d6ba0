//! Generating, checking and reducing, batch by batch.

use std::collections::BTreeMap;
use std::time::Instant;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use rayon::prelude::*;
use wavecheck_isa::Dialect;
use wavecheck_isa::ir::IrModule;
use wavecheck_isa::mir::{Function, Module};

use super::cause::{Cause, Operations, involved_operations};
use super::generate::{mutated, programs};
use super::liveness::{Clobbers, update_liveness};
use super::profile::Profile;
use super::reduce::{Miscompile, Reducer};
use super::schedule::{Batch, Dealing, Limit, Shard, batches, case_name};
use crate::compare::Checker;
use crate::failure::PassFailure;
use crate::pass::{Pass, Pins};
use crate::verdict::{Comparison, Verdict};

/// How many functions a pass gets at once.
const CASES_IN_BATCH: u64 = 200;

/// A pass to fuzz.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Subject<'a> {
    pub pass: &'a dyn Pass,
    pub profile: Profile,
    /// Runs first: the [`preparation`](super::Stage::preparation) of the profile's stage.
    pub preparation: Option<&'a dyn Pass>,
    /// Fails on invalid functions only. It tells the generator's mistakes from the pass's crashes.
    pub verifier: Option<&'a dyn Pass>,
}

impl<'a> Subject<'a> {
    pub fn new(pass: &'a dyn Pass, profile: Profile) -> Self {
        Self { pass, profile, preparation: None, verifier: None }
    }
}

/// One generated function, and what came of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Case {
    /// With the seed and the list of subjects, this fixes the function.
    pub number: u64,
    /// The position of its pass among the subjects.
    pub subject: usize,
    pub outcome: Outcome,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// The function did not reach the pass.
    Invalid(PassFailure),
    /// The pass declined it.
    Refused(PassFailure),
    /// The pass crashed or hung on this function.
    Crashed(PassFailure, Box<Function>),
    /// Any verdict but a mismatch.
    Checked(Comparison),
    /// The first mismatch with this cause, reduced.
    Found(Cause, Box<Miscompile>),
    /// A mismatch that is put down to the cause of an earlier one.
    FoundAgain(Cause, Comparison),
}

/// A run of the fuzzer. Its cases and findings follow from the checker's seed, however many threads there are.
#[derive(Clone)]
#[non_exhaustive]
pub struct Campaign<'a> {
    pub checker: Checker,
    pub subjects: Vec<Subject<'a>>,
    pub limit: Limit,
    pub shard: Shard,
    /// Functions to mutate, in place of generating any. They must need no IR module.
    pub corpus: Vec<Function>,
}

/// A mismatch that is yet to be put down to a cause.
struct Suspect {
    number: u64,
    subject: usize,
    involved: Operations,
    miscompile: Miscompile,
}

impl<'a> Campaign<'a> {
    pub fn new(checker: Checker, subjects: Vec<Subject<'a>>, limit: Limit) -> Self {
        Self { checker, subjects, limit, shard: Shard::WHOLE, corpus: Vec::new() }
    }

    /// Works on rayon's threads, and reports each case as soon as its outcome is settled.
    pub fn run(&self, mut report: impl FnMut(Case)) {
        let start = Instant::now();
        let mut batches = batches(self.subjects.len(), CASES_IN_BATCH, Dealing::Cases, self.shard, self.limit);
        let mut causes = vec![Vec::new(); self.subjects.len()];
        while !self.limit.is_over(start) {
            let round: Vec<_> = batches.by_ref().take(rayon::current_num_threads()).collect();
            if round.is_empty() {
                break;
            }
            let (cases, suspects): (Vec<_>, Vec<_>) = round.par_iter().map(|batch| self.run_batch(batch)).unzip();
            cases.into_iter().flatten().for_each(&mut report);
            self.triage(suspects.into_iter().flatten().collect(), &mut causes, &mut report);
        }
    }

    fn generate(&self, batch: &Batch) -> Vec<Function> {
        let dialect = self.checker.dialect.unwrap_or(Dialect::LLVM_22);
        let strategy = programs(self.subjects[batch.subject].profile, self.checker.target, dialect);
        let generate = |&number: &u64| {
            let mut function = if self.corpus.is_empty() {
                let seed = [self.checker.seed, number, 0, 0].map(u64::to_le_bytes).concat();
                let mut runner =
                    TestRunner::new_with_rng(Config::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &seed));
                strategy.new_tree(&mut runner).map(|tree| tree.current()).unwrap_or_default()
            } else {
                let mut rng = fastrand::Rng::with_seed(self.checker.seed ^ number.rotate_left(32));
                let original = &self.corpus[rng.usize(..self.corpus.len())];
                Pins::All.apply(&mutated(original, self.checker.target, rng.u64(..)))
            };
            function.name = case_name(number);
            function
        };
        batch.cases.iter().map(generate).collect()
    }

    fn run_batch(&self, batch: &Batch) -> (Vec<Case>, Vec<Suspect>) {
        let (subject, target) = (self.subjects[batch.subject], self.checker.target);
        let case = |number, outcome| Case { number, subject: batch.subject, outcome };
        let (mut cases, mut suspects, mut failures) = (Vec::new(), Vec::new(), Vec::new());

        let (mut numbers, mut module) = (batch.cases.clone(), Module::new(None, self.generate(batch)));
        if let Some(preparation) = subject.preparation.filter(|_| self.corpus.is_empty()) {
            let results = preparation.run_on_module(&module, target);
            let generated = std::mem::take(&mut numbers).into_iter().zip(std::mem::take(&mut module.functions));
            for ((number, original), result) in generated.zip(results) {
                match result {
                    Ok(prepared) => {
                        numbers.push(number);
                        module.functions.push(with_short_header(prepared, original));
                    }
                    Err(failure) => cases.push(case(number, Outcome::Invalid(failure))),
                }
            }
        }

        let (results, ir) = (subject.pass.run_on_module(&module, target), IrModule::default());
        for ((number, before), result) in numbers.into_iter().zip(module.functions).zip(results) {
            // The time may have run out on a busy machine, through no fault of the function at hand.
            let result = result.or_else(|failure| match failure {
                PassFailure::RanAway(_) => {
                    let mut alone = before.clone();
                    subject.pass.run(&mut alone, target).map(|()| alone)
                }
                _ => Err(failure),
            });
            match result.map(|after| (self.checker.check_output(&before, &after, &ir, &[]), after)) {
                Ok((comparison @ Comparison { verdict: Verdict::Mismatch(_), .. }, after)) => {
                    let involved = involved_operations(&before, &after);
                    let miscompile = Miscompile { before, after, comparison };
                    suspects.push(Suspect { number, subject: batch.subject, involved, miscompile });
                }
                Ok((comparison, _)) => cases.push(case(number, Outcome::Checked(comparison))),
                Err(failure) => failures.push((before, (number, failure))),
            }
        }
        let (failed, failures): (Vec<_>, Vec<_>) = failures.into_iter().unzip();
        let failed = Module::new(None, failed);
        let verifier = subject.verifier.filter(|_| !failures.is_empty());
        let mut verified = verifier.into_iter().flat_map(|verifier| verifier.run_on_module(&failed, target));
        for (function, (number, failure)) in failed.functions.iter().zip(failures) {
            let outcome = match (verified.next(), failure) {
                (Some(Err(complaint)), _) => Outcome::Invalid(complaint),
                (_, failure @ PassFailure::Refused(_)) => Outcome::Refused(failure),
                (_, failure) => Outcome::Crashed(failure, Box::new(function.clone())),
            };
            cases.push(case(number, outcome));
        }
        (cases, suspects)
    }

    /// Reduces the mismatches that no known cause explains. Several are reduced at once, but each is settled as if
    /// they had been taken in order.
    fn triage(&self, suspects: Vec<Suspect>, causes: &mut [Vec<Cause>], report: &mut impl FnMut(Case)) {
        let explanation =
            |causes: &[Cause], involved: &Operations| causes.iter().find(|known| known.explains(involved)).cloned();
        let mut reduced = BTreeMap::new();
        for (position, Suspect { number, subject, involved, miscompile }) in suspects.iter().enumerate() {
            let is_new = |suspect: &Suspect| explanation(&causes[suspect.subject], &suspect.involved).is_none();
            if is_new(&suspects[position]) && !reduced.contains_key(&position) {
                let waiting = (position..suspects.len()).filter(|&later| is_new(&suspects[later]));
                let next: Vec<_> = waiting.take(rayon::current_num_threads()).collect();
                reduced.par_extend(next.into_par_iter().map(|later| (later, self.reduce(&suspects[later]))));
            }
            let (causes, reduced) = (&mut causes[*subject], reduced.remove(&position));
            let known = explanation(causes, involved).or_else(|| {
                let (_, small) = reduced.as_ref()?;
                explanation(causes, &involved_operations(&small.before, &small.after))
            });
            let outcome = match (known, reduced) {
                (Some(cause), _) => Outcome::FoundAgain(cause, miscompile.comparison.clone()),
                (None, reduced) => {
                    let (cause, small) = reduced.unwrap_or_else(|| self.reduce(&suspects[position]));
                    causes.push(cause.clone());
                    Outcome::Found(cause, Box::new(small))
                }
            };
            report(Case { number: *number, subject: *subject, outcome });
        }
    }

    fn reduce(&self, suspect: &Suspect) -> (Cause, Miscompile) {
        let reducer = Reducer::new(&self.checker, self.subjects[suspect.subject].pass);
        let small = reducer.reduce(suspect.miscompile.clone());
        (reducer.cause(&small), small)
    }
}

/// llc prints every default. Of its header, only what the preparation changed is kept.
fn with_short_header(mut prepared: Function, original: Function) -> Function {
    let printed = std::mem::replace(&mut prepared.header, original.header);
    for key in ["legalized", "regBankSelected", "stack"] {
        if let Some(value) = printed.get(key).filter(|value| !value.is_empty() && printed.flag(key) != Some(false)) {
            prepared.header.set(key, value.clone());
        }
    }
    update_liveness(&mut prepared, Clobbers::Leave);
    prepared
}
