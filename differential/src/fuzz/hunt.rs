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
use super::ir_cause::{Causes, IrCause};
use super::reduce::ir::{IrReducer, Symptom, assemble, operations, take_apart};
use super::schedule::{Batch, Dealing, Limit, Shard, batches};
use crate::compare::Checker;
use crate::failure::PassFailure;
use crate::hindrance::Hindrance;
use crate::llc::{Breakdown, Ends, Llc, LlcFailure, LlcFlags, Pipeline, PipelineInput};
use crate::verdict::{Comparison, Verdict};

const CASES_IN_BATCH: u64 = 16;
const THOROUGH_PERIOD: u64 = 16;
/// So many are in hand at once. The numbers are fixed, so that the findings do not depend on the number of threads.
const BATCHES_IN_ROUND: usize = 8;
const REDUCED_TOGETHER: usize = 4;
const TRIALS: u32 = 24;
/// Of a function in a corpus.
const MOST_LINES: usize = 100;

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
    number: u64,
    module: String,
    function: String,
}

/// What is yet to be put down to a cause.
struct Suspect {
    catch: Catch,
    program: Program,
    symptom: Symptom,
}

impl Hunt<'_> {
    /// Works on rayon's threads, and reports each case as soon as it is settled.
    pub fn run(&self, mut report: impl FnMut(Catch)) {
        let start = Instant::now();
        let is_late = || matches!(self.limit, Limit::Time(limit) if start.elapsed() >= limit);
        let (mut batches, mut known) =
            (batches(1, (CASES_IN_BATCH, Dealing::Batches), self.shard, self.limit), Causes::new(&self.known));
        while !is_late() {
            let round: Vec<_> = batches.by_ref().take(BATCHES_IN_ROUND).collect();
            if round.is_empty() {
                break;
            }
            let settled: Vec<_> = round.par_iter().flat_map_iter(|batch| self.run_batch(batch)).collect();
            let mut suspects = Vec::new();
            settled.into_iter().for_each(|case| case.map_or_else(|suspect| suspects.push(*suspect), &mut report));
            self.triage(suspects, &mut known, &mut report);
        }
    }

    /// Each suspect is reduced unless what is known explains it.
    fn triage(&self, mut suspects: Vec<Suspect>, known: &mut Causes, report: &mut impl FnMut(Catch)) {
        while !suspects.is_empty() {
            let (explained, mut new): (Vec<_>, Vec<_>) =
                suspects.into_iter().partition(|suspect| known.is_common(&suspect.cause(&suspect.program.module)));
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
        let Suspect { catch, program, symptom } = suspect;
        let reducer =
            IrReducer { checker: &self.checker, llc: self.llc, flags: &catch.flags, symptom: symptom.clone() };
        // Each step would take a whole timeout.
        let hangs = matches!(catch.haul, Haul::Failed { failure: PassFailure::RanAway(_), .. });
        let reduced = (!hangs).then(|| reducer.reduce(&program.module, &program.function)).flatten();
        let module = reduced.unwrap_or_else(|| program.module.clone());
        Finding { cause: suspect.cause(&module), module, function: program.function.clone() }
    }

    fn dice(&self, number: u64) -> Dice {
        Dice::new(Dice::new(self.checker.seed).bits() ^ number.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    fn run_batch(&self, batch: &Batch) -> Vec<Result<Catch, Box<Suspect>>> {
        let (dice, mut flags) = (self.dice(!batch.number), self.flags.clone());
        let is_global = dice.percent(35);
        let level = dice.weighted(&[("-O2", 11), ("-O3", 3), ("-O1", 3), ("-O0", 3)]);
        let names_level = flags.words().iter().any(|word| word.starts_with("-O"));
        let drawn = [
            (is_global && flags.value("global-isel").is_none()).then_some("-global-isel"),
            (!names_level).then_some(level),
        ];
        flags.extend(&LlcFlags::new(drawn.into_iter().flatten()));
        let source = self.corpus_function(&dice);
        let (mut cases, mut groups) = (Vec::new(), vec![batch.cases.clone()]);
        while let Some(mut numbers) = groups.pop() {
            let programs: Vec<_> = numbers.iter().map(|&number| self.program(source.as_ref(), number)).collect();
            match Ends::record(self.llc, &flags, &self.module(source.as_ref(), &numbers)) {
                Ok(ends) => {
                    let is_thorough = batch.number % THOROUGH_PERIOD == THOROUGH_PERIOD - 1;
                    cases.extend(programs.into_iter().map(|program| self.judge(&ends, &flags, program, is_thorough)));
                }
                Err(breakdown) if numbers.len() == 1 => {
                    cases.extend(programs.into_iter().map(|one| broken(&breakdown, &flags, one)))
                }
                Err(breakdown) => {
                    let is_guilty = |one: &Program| {
                        breakdown.function.as_ref().is_some_and(|name| name.split('.').next() == Some(&one.function))
                    };
                    let apart = match programs.iter().position(is_guilty) {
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
        let name = |number: u64| format!("case{number}");
        if let Some((rest, function)) = source {
            let mutant = |&number: &u64| mutated_ir(function, self.dice(number).bits()).renamed(&name(number));
            return assemble(rest, &Vec::from_iter(numbers.iter().map(mutant)));
        }
        let (mut all, dialect) = (IrProgram::default(), self.checker.dialect.unwrap_or(Dialect::LLVM_22));
        for &number in numbers {
            let dice = self.dice(number);
            let steps = Vec::from_iter((0..dice.between(1..=MOST_IR_STEPS as u32)).map(|_| Step::whole(dice.bits())));
            all.append(IrProgram::new(&name(number), self.checker.target, dialect, dice.bits(), &steps));
        }
        all.to_string()
    }

    fn program(&self, source: Option<&(String, Draft)>, number: u64) -> Program {
        Program { number, module: self.module(source, &[number]), function: format!("case{number}") }
    }

    fn judge(&self, ends: &Ends, flags: &LlcFlags, program: Program, is_thorough: bool) -> Result<Catch, Box<Suspect>> {
        let mut checker = self.checker.clone();
        checker.trials = checker.trials.or(Some(TRIALS));
        let catch = |haul| Catch { number: program.number, flags: flags.clone(), haul };
        let comparison = ends.compare(&checker, &program.function);
        let differs = matches!(comparison.verdict, Verdict::Mismatch(_));
        if !differs && !is_thorough {
            return Ok(catch(Haul::Checked(comparison)));
        }
        let pipeline = Pipeline::record(self.llc, flags, PipelineInput::Ir(&program.module));
        let guilty = pipeline
            .iter()
            .flat_map(|pipeline| pipeline.functions().map(move |name| (pipeline, name)))
            .find_map(|(pipeline, name)| {
                let mut steps = pipeline.check(&checker, name).into_iter();
                steps.find_map(|step| {
                    Some((name.to_owned(), Symptom::of_step(&step)?, step.pass.to_owned(), step.comparison))
                })
            });
        match guilty {
            Some((function, symptom, pass, comparison)) => {
                let catch = catch(Haul::Mismatch { pass, comparison, finding: None });
                Err(Box::new(Suspect { catch, program: Program { function, ..program }, symptom }))
            }
            None if differs => Ok(catch(Haul::Checked(Hindrance::NoGuiltyPass.into()))),
            None => Ok(catch(Haul::Checked(comparison))),
        }
    }
}

fn broken(breakdown: &Breakdown, flags: &LlcFlags, program: Program) -> Result<Catch, Box<Suspect>> {
    let failure = PassFailure::from(breakdown.failure.clone());
    let catch = |haul| Catch { number: program.number, flags: flags.clone(), haul };
    if !matches!(breakdown.failure, LlcFailure::Other(_)) || failure.gist().contains("cannot be verified") {
        return Ok(catch(Haul::Invalid(failure)));
    }
    let function = breakdown
        .function
        .clone()
        .filter(|name| name.starts_with(&program.function))
        .unwrap_or(program.function.clone());
    let symptom = Symptom::of_failure(&failure, &function);
    let catch = catch(Haul::Failed { pass: breakdown.pass.clone(), failure, finding: None });
    Err(Box::new(Suspect { catch, program: Program { function, ..program }, symptom }))
}

impl Suspect {
    /// `module` is its own, or that reduced. Crashes with one message count as one.
    fn cause(&self, module: &str) -> IrCause {
        match (&self.symptom, &self.catch.haul) {
            (Symptom::Mismatch { pass, .. }, _) => IrCause {
                symptom: pass.split(',').next().unwrap_or_default().to_owned(),
                operations: take_apart(module, &self.program.function)
                    .map(|(_, own)| operations(&own))
                    .unwrap_or_default(),
            },
            (Symptom::Failure(gist), Haul::Failed { pass: Some(pass), .. }) => {
                IrCause { symptom: format!("{pass} {gist}"), operations: BTreeSet::new() }
            }
            (Symptom::Failure(gist), _) => IrCause { symptom: gist.clone(), operations: BTreeSet::new() },
        }
    }
}
