//! What the trials have shown so far about two neighbouring versions.

use std::collections::{BTreeMap, BTreeSet};

use wavecheck_isa::analysis::{Graph, sites};
use wavecheck_isa::mir::Function;
use wavecheck_isa::opcode::Properties;
use wavecheck_sim::{Environment, Fault, Launch, Outcome, Start, UnknownFunction, Wave};

use super::explain::{Case, Witness};
use super::judge::Judge;
use super::refinement::{Agreement, Judgement};
use super::scrutiny::Suspicion;
use super::version::Version;
use crate::caveat::Caveat;
use crate::changes::{Alignment, Changed};
use crate::difference::WaveRace;
use crate::hindrance::Hindrance;
use crate::state::State;
use crate::verdict::{Comparison, Verdict};

const ENOUGH_VALID_TRIALS: u32 = 8;
/// One valid trial in so many gets a second look, if anything calls for one.
const SCRUTINY_PERIOD: u32 = 3;
/// Where that is slow, as with an approximate first version, only the first few do.
const MOST_SLOW_SCRUTINIES: u32 = 3;
/// After those, one in so many is looked at for a lost ordering.
const LATE_ORDERING_PERIOD: u32 = 8 * SCRUTINY_PERIOD;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Evidence {
    NoValidTrial,
    /// There are few valid trials, or they compared nothing, or they ran no change.
    Little,
    SomeChangesUnrun,
    Enough,
}

pub(super) struct Link<'a> {
    pub judge: Judge<'a>,
    /// In the current trial.
    pub takes_part: bool,
    alignment: Alignment,
    suspicions: Vec<Suspicion>,
    /// The changed instructions that no valid trial has run.
    not_run: Changed,
    /// How many changes lie in blocks that something leads to, and how many do not.
    runnable_changes: usize,
    dead_changes: usize,
    valid_trials: u32,
    /// Those of them in which the first version stored to a buffer that drops every store.
    sealed_trials: u32,
    /// The one that says most, of all trials.
    agreement: Agreement,
    /// Why trials were invalid, with the instruction's position.
    faults: BTreeMap<(Fault, usize), u32>,
    /// The first that made a trial invalid.
    race: Option<WaveRace>,
    mismatch: Option<Witness>,
}

impl<'a> Link<'a> {
    pub fn new(first: &'a Version<'a>, second: &'a Version<'a>) -> Result<Self, Hindrance> {
        let is_new = |function: &&UnknownFunction| {
            // An llc that is older than an intrinsic takes it for any other function.
            let may_stand_for_code = match function {
                UnknownFunction::Call(name) => name.starts_with("llvm."),
                other => matches!(other, UnknownFunction::Operation(_) | UnknownFunction::Assembly(_)),
            };
            may_stand_for_code && !first.program.unknown_functions().contains_key(function)
        };
        if let Some(new) = second.program.unknown_functions().keys().find(is_new) {
            return Err(Hindrance::NewUnknown(new.clone()));
        }
        let (judge, alignment) = (Judge { first, second }, Alignment::new(first.function, second.function));
        let Changed { removed, added } = &alignment.changed;
        let not_run =
            Changed { removed: without_debug(first.function, removed), added: without_debug(second.function, added) };
        let dead_changes = count_dead(first.function, &not_run.removed) + count_dead(second.function, &not_run.added);
        Ok(Self {
            judge,
            takes_part: true,
            suspicions: judge.suspicions(),
            runnable_changes: not_run.count() - dead_changes,
            dead_changes,
            not_run,
            alignment,
            valid_trials: 0,
            sealed_trials: 0,
            agreement: Agreement::Vacuous,
            faults: BTreeMap::new(),
            race: None,
            mismatch: None,
        })
    }

    pub fn changed(&self) -> &Changed {
        &self.alignment.changed
    }

    /// Whether another trial could change the verdict.
    pub fn is_open(&self) -> bool {
        self.mismatch.is_none()
    }

    pub fn evidence(&self) -> Evidence {
        match self.valid_trials {
            0 => Evidence::NoValidTrial,
            1..ENOUGH_VALID_TRIALS => Evidence::Little,
            _ if self.agreement == Agreement::Vacuous || self.has_run_no_change() => Evidence::Little,
            _ if self.not_run.count() > self.dead_changes => Evidence::SomeChangesUnrun,
            _ => Evidence::Enough,
        }
    }

    fn has_run_no_change(&self) -> bool {
        self.runnable_changes > 0 && self.not_run.count() == self.runnable_changes + self.dead_changes
    }

    pub fn note_invalid(&mut self, fault: (Fault, usize)) {
        *self.faults.entry(fault).or_default() += 1;
    }

    /// `first` ran to its end.
    pub fn judge_trial(
        &mut self,
        wave: &mut Wave,
        trial: u32,
        launch: &Launch,
        start: &Start<'_>,
        first: Outcome,
        second: &Outcome,
    ) {
        let is_due = |&suspicion: &Suspicion| match suspicion {
            Suspicion::FewerBarriers => launch.is_whole(),
            _ if !self.valid_trials.is_multiple_of(SCRUTINY_PERIOD) => false,
            _ if self.valid_trials < SCRUTINY_PERIOD * MOST_SLOW_SCRUTINIES => true,
            Suspicion::Reordered => self.valid_trials.is_multiple_of(LATE_ORDERING_PERIOD),
            _ => !self.judge.first.program.is_approximate(),
        };
        let suspicions: Vec<_> = self.suspicions.iter().copied().filter(is_due).collect();
        match self.judge.judge_suspecting(&suspicions, wave, start, [&first, second]) {
            Judgement::Invalid(fault) => {
                if fault.0 == Fault::WaveRace && self.race.is_none() {
                    self.race = WaveRace::of(&self.judge.audit_first(wave, start, &first), self.judge.first.function);
                }
                self.note_invalid(fault);
            }
            Judgement::Agree(agreement) => {
                self.note_valid(&first, second);
                self.agreement = self.agreement.max(agreement);
            }
            Judgement::Differ(discrepancy) => {
                self.note_valid(&first, second);
                self.mismatch = Some(Witness { trial, launch: launch.clone(), first, discrepancy });
            }
        }
    }

    fn note_valid(&mut self, first: &Outcome, second: &Outcome) {
        self.valid_trials += 1;
        self.sealed_trials += u32::from(first.stored_to_sealed_buffer());
        self.not_run.removed.retain(|&position| !first.ran(&self.judge.first.program, position));
        self.not_run.added.retain(|&position| !second.ran(&self.judge.second.program, position));
    }

    /// `given` is the user's own input.
    pub fn conclude(mut self, given: Option<&State>, environment: &Environment<'_>, wave: &mut Wave) -> Comparison {
        // Storing nothing is then what the code does, and no accident of the inputs.
        let only_drops_stores = self.sealed_trials >= self.valid_trials.max(ENOUGH_VALID_TRIALS);
        let mut comparison: Comparison = match (self.mismatch.take(), self.agreement) {
            (Some(witness), _) => {
                let case = Case {
                    judge: self.judge,
                    environment,
                    alignment: &self.alignment,
                    suspicions: &self.suspicions,
                    given,
                };
                Verdict::Mismatch(Box::new(case.counterexample(wave, witness))).into()
            }
            (None, Agreement::Vacuous) if !only_drops_stores => self.hindrance().into(),
            (None, _) if self.has_run_no_change() => Hindrance::ChangesNeverRan.into(),
            (None, Agreement::Inexact) => Verdict::Inexact.into(),
            (None, Agreement::Exact | Agreement::Vacuous) => Verdict::Preserved.into(),
        };
        comparison.valid_trials = self.valid_trials;
        comparison.trials = self.valid_trials + self.faults.values().sum::<u32>();
        comparison.caveats.extend(self.race.map(Caveat::Race));
        if self.valid_trials > 0 {
            comparison.never_ran = self.not_run.listing(self.judge.first.function, self.judge.second.function);
            let unknown =
                [self.judge.first, self.judge.second].map(|version| version.program.unknown_functions().keys());
            let caveats: BTreeSet<_> = unknown.into_iter().flatten().cloned().map(Caveat::UnknownFunction).collect();
            comparison.caveats.extend(caveats);
        }
        comparison
    }

    /// Why no trial compared anything.
    fn hindrance(&self) -> Hindrance {
        match self.faults.iter().max_by_key(|(_, count)| **count).map(|(fault, _)| *fault) {
            Some((Fault::UnsupportedMode, _)) => Hindrance::Mode,
            Some((fault, position)) if self.valid_trials == 0 => {
                let has_culprit = !matches!(fault, Fault::StepLimit | Fault::PastEnd) && !fault.is_beyond_model();
                let culprit = self.judge.first.function.instructions().nth(position).filter(|_| has_culprit);
                Hindrance::Fault { fault, at: culprit.map(|instruction| (position, instruction.opcode.clone())) }
            }
            _ => Hindrance::NothingObserved,
        }
    }
}

/// Leaves out the positions of debug instructions.
fn without_debug(function: &Function, positions: &[usize]) -> Vec<usize> {
    let listed = sites(function).filter(|(site, _)| positions.binary_search(&site.position).is_ok());
    listed.filter(|(_, instruction)| !instruction.is(Properties::DEBUG)).map(|(site, _)| site.position).collect()
}

/// How many of the positions are in blocks that nothing leads to.
fn count_dead(function: &Function, positions: &[usize]) -> usize {
    let reachable = Graph::new(function).reachable();
    let dead = sites(function).filter(|(site, _)| !reachable.contains(&site.block));
    dead.filter(|(site, _)| positions.binary_search(&site.position).is_ok()).count()
}
