//! Fuzzing all of llc, from LLVM IR.
//!
//! Most cases are compared only at the two ends of the compilation, which is quick. One that differs there has every
//! pass checked, to name the guilty one, and so has each case of every sixteenth batch. A mismatch is reduced unless
//! it may have a cause that is common.

use std::collections::BTreeSet;
use std::time::Instant;

use rayon::prelude::*;
use wavecheck_isa::Dialect;
use wavecheck_isa::ir::{Definition, Draft, IrModule};

use super::generate::{Dice, IrProgram, MOST_IR_STEPS, Step, mutated_ir};
use super::ir_cause::{Causes, IrCause, deed};
use super::reduce::ir::{IrReducer, Symptom, assemble, operations, take_apart};
use super::schedule::{Batch, Dealing, Limit, Shard, batches, case_name};
use crate::compare::Checker;
use crate::failure::PassFailure;
use crate::hindrance::Hindrance;
use crate::llc::{Breakdown, Ends, Llc, LlcFailure, LlcFlags, Pipeline, PipelineInput, without_instance};
use crate::verdict::{Comparison, Verdict};

const CASES_IN_BATCH: u64 = 16;
const THOROUGH_PERIOD: u64 = 16;
/// So many are in hand at once. The numbers are fixed, so that the findings do not depend on the number of threads.
const BATCHES_IN_ROUND: usize = 8;
const REDUCED_TOGETHER: usize = 4;
const TRIALS: u32 = 24;
/// Of a function in a corpus.
const MOST_LINES: usize = 100;

/// A campaign from IR. Its cases and findings follow from the checker's seed.
#[derive(Clone)]
pub struct Hunt<'a> {
    pub checker: Checker,
    pub llc: &'a Llc,
    /// Each batch draws a selector and a level of optimisation, unless these name one.
    pub flags: LlcFlags,
    pub limit: Limit,
    pub shard: Shard,
    /// Modules whose functions are mutated, in place of generating any.
    pub corpus: Vec<String>,
    /// Those of earlier campaigns.
    pub known: Vec<IrCause>,
}

/// One case, and what came of it.
pub struct Catch {
    pub number: u64,
    pub flags: LlcFlags,
    pub haul: Haul,
}

pub enum Haul {
    /// llc could not read it.
    Invalid(PassFailure),
    /// Any verdict but a mismatch, for the whole compilation.
    Checked(Comparison),
    /// With a finding, unless it is put down to an earlier one.
    Mismatch { pass: String, comparison: Comparison, finding: Option<Finding> },
    /// Likewise. The pass has its name for people.
    Failed { pass: Option<String>, failure: PassFailure, finding: Option<Finding> },
}

/// A reduced module.
pub struct Finding {
    pub module: String,
    pub function: String,
    pub cause: IrCause,
}

/// The module that has a case, and the name of its function.
#[derive(Clone)]
struct Program {
    module: String,
    function: String,
}

/// The first pass that changes what a function does.
struct Guilt {
    function: String,
    pass: String,
    symptom: Symptom,
    deed: Option<String>,
    comparison: Comparison,
}

/// A case that has been run.
enum Finished {
    Settled(Catch),
    Suspect(Suspect),
}

/// What is yet to be put down to a cause.
struct Suspect {
    catch: Catch,
    program: Program,
    symptom: Symptom,
    deed: Option<String>,
}

impl Hunt<'_> {
    /// Works on rayon's threads, and reports each case as soon as it is settled.
    pub fn run(&self, mut report: impl FnMut(Catch)) {
        let start = Instant::now();
        let mut batches = batches(1, CASES_IN_BATCH, Dealing::Batches, self.shard, self.limit);
        let mut known = Causes::new(&self.known);
        while !self.limit.is_over(start) {
            let round: Vec<_> = batches.by_ref().take(BATCHES_IN_ROUND).collect();
            if round.is_empty() {
                break;
            }
            let finished: Vec<_> = round.par_iter().flat_map_iter(|batch| self.run_batch(batch)).collect();
            let mut suspects = Vec::new();
            for case in finished {
                match case {
                    Finished::Settled(catch) => report(catch),
                    Finished::Suspect(suspect) => suspects.push(suspect),
                }
            }
            self.triage(suspects, &mut known, &mut report);
        }
    }

    /// Each suspect is reduced unless what is known explains it.
    fn triage(&self, mut suspects: Vec<Suspect>, known: &mut Causes, report: &mut impl FnMut(Catch)) {
        while !suspects.is_empty() {
            let (explained, mut new): (Vec<_>, Vec<_>) = suspects
                .into_iter()
                .partition(|suspect| known.is_common(&suspect.cause(&suspect.program.module, suspect.deed.clone())));
            explained.into_iter().for_each(|suspect| report(suspect.catch));
            suspects = new.split_off(new.len().min(REDUCED_TOGETHER));
            let findings: Vec<_> = new.par_iter().map(|suspect| self.reduce(suspect)).collect();
            for (mut suspect, found) in new.into_iter().zip(findings) {
                let is_new = known.add(&found.cause);
                if let Haul::Mismatch { finding, .. } | Haul::Failed { finding, .. } = &mut suspect.catch.haul {
                    *finding = is_new.then_some(found);
                }
                report(suspect.catch);
            }
        }
    }

    fn reduce(&self, suspect: &Suspect) -> Finding {
        let Suspect { catch, program, symptom, .. } = suspect;
        let reducer =
            IrReducer { checker: &self.checker, llc: self.llc, flags: &catch.flags, symptom: symptom.clone() };
        // Each step would take a whole timeout.
        let hangs = matches!(catch.haul, Haul::Failed { failure: PassFailure::RanAway(_), .. });
        let reduced = if hangs { None } else { reducer.reduce(&program.module, &program.function) };
        let module = reduced.unwrap_or_else(|| program.module.clone());
        // It may have been reduced to another bug of the pass.
        let deed = match symptom {
            Symptom::Mismatch { pass, .. } => self
                .guilt(&self.quick_checker(), &catch.flags, &module, Some(without_instance(pass)))
                .and_then(|guilt| guilt.deed),
            Symptom::Failure(_) => None,
        };
        Finding { cause: suspect.cause(&module, deed), module, function: program.function.clone() }
    }

    fn dice(&self, number: u64) -> Dice {
        Dice::new(Dice::new(self.checker.seed).bits() ^ number.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    /// The user's, with a selector and a level of optimisation where they name none.
    fn draw_flags(&self, dice: &Dice) -> LlcFlags {
        let mut flags = self.flags.clone();
        let is_global = dice.percent(35);
        let level = dice.weighted(&[("-O2", 11), ("-O3", 3), ("-O1", 3), ("-O0", 3)]);
        if is_global && flags.value("global-isel").is_none() {
            flags.extend(&LlcFlags::new(["-global-isel"]));
        }
        if !flags.words().iter().any(|word| word.starts_with("-O")) {
            flags.extend(&LlcFlags::new([level]));
        }
        flags
    }

    /// Compiles the cases in one module. Where llc fails on that, it is split until the guilty case stands alone.
    fn run_batch(&self, batch: &Batch) -> Vec<Finished> {
        let dice = self.dice(!batch.number);
        let flags = self.draw_flags(&dice);
        let source = self.corpus_function(&dice);
        let (mut cases, mut groups) = (Vec::new(), vec![batch.cases.clone()]);
        while let Some(mut numbers) = groups.pop() {
            let module = self.module(source.as_ref(), &numbers);
            match Ends::record(self.llc, &flags, &module) {
                Ok(ends) => {
                    let is_thorough = batch.number % THOROUGH_PERIOD == THOROUGH_PERIOD - 1;
                    cases.extend(numbers.iter().map(|&number| {
                        self.judge(&ends, &flags, number, || self.module(source.as_ref(), &[number]), is_thorough)
                    }));
                }
                Err(breakdown) if numbers.len() == 1 => cases.push(broken(&breakdown, &flags, numbers[0], module)),
                Err(breakdown) => {
                    let guilty = breakdown.function.as_ref().and_then(|name| name.split('.').next());
                    let apart = match numbers.iter().position(|&number| guilty == Some(&case_name(number))) {
                        Some(position) => vec![numbers.remove(position)],
                        None => numbers.split_off(numbers.len() / 2),
                    };
                    groups.extend([apart, numbers]);
                }
            }
        }
        cases
    }

    /// One that does not choose its own processor.
    fn corpus_function(&self, dice: &Dice) -> Option<(String, Draft)> {
        (0..self.corpus.len().min(8) * 8).find_map(|_| {
            let text = &self.corpus[dice.below(self.corpus.len() as u32) as usize];
            let module = IrModule::parse(text);
            let definitions = Definition::all_in(text, &module);
            let chosen = definitions.get(dice.below(definitions.len() as u32) as usize)?;
            let attributes = &module.function(&chosen.name)?.attributes;
            let is_free = !attributes.contains_key("target-cpu") && !attributes.contains_key("target-features");
            take_apart(text, &chosen.name).filter(|(_, function)| is_free && function.lines().count() <= MOST_LINES)
        })
    }

    fn module(&self, source: Option<&(String, Draft)>, numbers: &[u64]) -> String {
        if let Some((rest, function)) = source {
            let mutant = |&number: &u64| mutated_ir(function, self.dice(number).bits()).renamed(&case_name(number));
            return assemble(rest, &Vec::from_iter(numbers.iter().map(mutant)));
        }
        let (mut all, dialect) = (IrProgram::default(), self.checker.dialect.unwrap_or(Dialect::LLVM_22));
        for &number in numbers {
            let dice = self.dice(number);
            let steps = Vec::from_iter((0..dice.between(1..=MOST_IR_STEPS as u32)).map(|_| Step::whole(dice.bits())));
            all.append(IrProgram::new(&case_name(number), self.checker.target, dialect, dice.bits(), &steps));
        }
        all.to_string()
    }

    /// `alone` gives a module of the case and nothing else.
    fn judge(
        &self,
        ends: &Ends,
        flags: &LlcFlags,
        number: u64,
        alone: impl FnOnce() -> String,
        is_thorough: bool,
    ) -> Finished {
        let catch = |haul| Catch { number, flags: flags.clone(), haul };
        let comparison = ends.compare(&self.quick_checker(), &case_name(number));
        let differs = comparison.is_mismatch();
        if !differs && !is_thorough {
            return Finished::Settled(catch(Haul::Checked(comparison)));
        }
        let module = alone();
        // The passes draw other inputs than the ends did, and may miss a rare fault.
        let on_the_same_input = || {
            let Verdict::Mismatch(found) = &comparison.verdict else { return None };
            self.guilt(&Checker { input: Some(found.input.clone()), ..self.quick_checker() }, flags, &module, None)
        };
        match self.guilt(&self.quick_checker(), flags, &module, None).or_else(on_the_same_input) {
            Some(Guilt { function, pass, symptom, deed, comparison }) => {
                let catch = catch(Haul::Mismatch { pass, comparison, finding: None });
                Finished::Suspect(Suspect { catch, program: Program { module, function }, symptom, deed })
            }
            None if differs => Finished::Settled(catch(Haul::Checked(Hindrance::NoGuiltyPass.into()))),
            None => Finished::Settled(catch(Haul::Checked(comparison))),
        }
    }

    fn quick_checker(&self) -> Checker {
        Checker { trials: self.checker.trials.or(Some(TRIALS)), ..self.checker.clone() }
    }

    fn guilt(&self, checker: &Checker, flags: &LlcFlags, module: &str, focus: Option<&str>) -> Option<Guilt> {
        let pipeline = Pipeline::focused(self.llc, flags, PipelineInput::Ir(module), focus).ok()?;
        pipeline.functions().find_map(|function| {
            pipeline.check(checker, function).into_iter().find_map(|step| {
                let Verdict::Mismatch(found) = &step.comparison.verdict else { return None };
                let (symptom, deed) = (Symptom::of_step(&step)?, deed(found, step.versions.map(|[before, _]| before)));
                let (function, pass) = (function.to_owned(), step.pass.to_owned());
                Some(Guilt { function, pass, symptom, deed, comparison: step.comparison })
            })
        })
    }
}

/// A case on which llc failed, alone in `module`.
fn broken(breakdown: &Breakdown, flags: &LlcFlags, number: u64, module: String) -> Finished {
    let failure = PassFailure::from(breakdown.failure.clone());
    let catch = |haul| Catch { number, flags: flags.clone(), haul };
    if !matches!(breakdown.failure, LlcFailure::Other(_)) || failure.gist().contains("cannot be verified") {
        return Finished::Settled(catch(Haul::Invalid(failure)));
    }
    let own = case_name(number);
    let function = breakdown.function.clone().filter(|name| name.starts_with(&own)).unwrap_or(own);
    let symptom = Symptom::of_failure(&failure, &function);
    let catch = catch(Haul::Failed { pass: breakdown.pass.clone(), failure, finding: None });
    Finished::Suspect(Suspect { catch, program: Program { module, function }, symptom, deed: None })
}

impl Suspect {
    /// `module` is its own, or that reduced. Crashes with one message count as one.
    fn cause(&self, module: &str, deed: Option<String>) -> IrCause {
        let (symptom, operations) = match (&self.symptom, &self.catch.haul) {
            (Symptom::Mismatch { pass, .. }, _) => {
                let own = take_apart(module, &self.program.function).map(|(_, own)| operations(&own));
                (without_instance(pass).to_owned(), own.unwrap_or_default())
            }
            (Symptom::Failure(gist), Haul::Failed { pass: Some(pass), .. }) => {
                (format!("{pass} {gist}"), BTreeSet::new())
            }
            (Symptom::Failure(gist), _) => (gist.clone(), BTreeSet::new()),
        };
        IrCause { symptom, deed, operations }
    }
}
