//! What the trials have shown so far about two neighbouring versions.

use std::collections::BTreeMap;

use wavecheck_sim::{Environment, Fault, Launch, Outcome, Wave};

use super::explain::{Case, Witness};
use super::judge::{Agreement, Judge, Judgement, Version};
use crate::changes::{Alignment, Changed};
use crate::hindrance::Hindrance;
use crate::state::State;
use crate::verdict::{Comparison, Verdict};

const ENOUGH_VALID_TRIALS: u32 = 8;

pub(super) struct Link<'a> {
    pub judge: Judge<'a>,
    alignment: Alignment,
    /// The changed instructions that no valid trial has run.
    not_run: Changed,
    valid_trials: u32,
    /// Those of them in which the first version stored to a buffer that drops every store.
    sealed_trials: u32,
    /// The one that says most, of all trials.
    agreement: Agreement,
    /// Why trials were invalid, with the instruction's position.
    faults: BTreeMap<(Fault, usize), u32>,
    mismatch: Option<Witness>,
}

impl<'a> Link<'a> {
    pub fn new(first: &'a Version<'a>, second: &'a Version<'a>) -> Self {
        let alignment = Alignment::new(first.function, second.function);
        Self {
            judge: Judge { first, second },
            not_run: alignment.changed.clone(),
            alignment,
            valid_trials: 0,
            sealed_trials: 0,
            agreement: Agreement::Vacuous,
            faults: BTreeMap::new(),
            mismatch: None,
        }
    }

    /// Whether another trial could change the verdict.
    pub fn is_open(&self) -> bool {
        self.mismatch.is_none()
    }

    pub fn lacks_evidence(&self) -> bool {
        self.valid_trials < ENOUGH_VALID_TRIALS || self.agreement == Agreement::Vacuous
    }

    pub fn has_no_valid_trial(&self) -> bool {
        self.valid_trials == 0
    }

    pub fn note_invalid(&mut self, fault: (Fault, usize)) {
        *self.faults.entry(fault).or_default() += 1;
    }

    pub fn note(&mut self, trial: u32, launch: &Launch, judgement: Judgement, first: Outcome, second: &Outcome) {
        match judgement {
            Judgement::Invalid(fault) => self.note_invalid(fault),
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
        let mut comparison: Comparison = match (self.mismatch.take(), self.agreement) {
            (Some(witness), _) => {
                let case = Case { judge: self.judge, environment, alignment: &self.alignment, given };
                Verdict::Mismatch(Box::new(case.counterexample(wave, witness))).into()
            }
            (None, Agreement::Inexact) => Verdict::Inexact.into(),
            (None, Agreement::Exact) => Verdict::Preserved.into(),
            // Storing nothing is then what the code does, and no accident of the inputs.
            (None, Agreement::Vacuous) if self.sealed_trials >= self.valid_trials.max(ENOUGH_VALID_TRIALS) => {
                Verdict::Preserved.into()
            }
            (None, Agreement::Vacuous) => self.hindrance().into(),
        };
        comparison.valid_trials = self.valid_trials;
        comparison.trials = self.valid_trials + self.faults.values().sum::<u32>();
        if self.valid_trials > 0 {
            comparison.never_ran = self.not_run.listing(self.judge.first.function, self.judge.second.function);
        }
        comparison
    }

    /// Why no trial compared anything.
    fn hindrance(&self) -> Hindrance {
        match self.faults.iter().max_by_key(|(_, count)| **count).map(|(fault, _)| *fault) {
            Some((Fault::UnsupportedMode, _)) => Hindrance::Mode,
            Some((fault, position)) if self.valid_trials == 0 => {
                let has_culprit = fault != Fault::StepLimit && !fault.is_beyond_model();
                let culprit = self.judge.first.function.instructions().nth(position).filter(|_| has_culprit);
                Hindrance::Fault { fault, at: culprit.map(|instruction| (position, instruction.opcode.clone())) }
            }
            _ => Hindrance::NothingObserved,
        }
    }
}
