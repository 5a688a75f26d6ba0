//! Holds a version to the promises that no trial can test: that it waits for memory, gives atomics their ordering, and
//! leaves room for hazards.

use std::mem::discriminant;

use wavecheck_isa::ir::{CallingConvention, IrModule};
use wavecheck_isa::mir::Function;
use wavecheck_isa::timing::{self, Entry, Lapse, Model, Shortfall};

use super::checker::Checker;
use super::stage::{Duty, Promise, Stage};
use crate::caveat::Caveat;
use crate::changes::Alignment;
use crate::difference::{Difference, Quoted};
use crate::state::State;
use crate::verdict::{Comparison, Counterexample, Verdict};

const IS_FINISHED: &str = "the code is finished, since the two files are the same and miss no wait";

/// The two versions, and what is known of their machine.
struct Pair<'a> {
    checker: &'a Checker,
    versions: [&'a Function; 2],
    ir: &'a IrModule,
    stage: Stage<'a>,
    is_unchanged: bool,
}

impl Checker {
    /// Adds to what trials have shown.
    #[doc(hidden)]
    pub fn check_timing(&self, comparison: &mut Comparison, versions: [&Function; 2], ir: &IrModule, stage: Stage<'_>) {
        let is_unchanged = matches!(comparison.verdict, Verdict::Unchanged);
        if !is_unchanged {
            comparison.caveats.extend(stage.unchecked(versions[1], self.target).map(Caveat::Unchecked));
        }
        if comparison.is_mismatch() {
            return;
        }
        let pair = Pair { checker: self, versions, ir, stage, is_unchanged };
        let lapse = pair.missing_wait().or_else(|| pair.lost_ordering()).or_else(|| pair.hazard());
        if let Some(found) = lapse.and_then(|lapse| pair.counterexample(lapse)).or_else(|| pair.overtaken_load()) {
            (comparison.verdict, comparison.hindrance) = (Verdict::Mismatch(Box::new(found)), None);
        }
    }
}

impl Pair<'_> {
    /// A pass that adds nothing may be wrong too, if it is the one that should.
    fn duty(&self, promise: Promise) -> Option<Duty> {
        self.stage.duty(promise, self.versions).filter(|&duty| duty == Duty::Make || !self.is_unchanged)
    }

    fn model(&self) -> Model {
        let function = self.versions[1];
        let is_launched =
            self.ir.function(&function.name).is_some_and(|one| one.convention != CallingConvention::Callable)
                || function.machine_info().flag("isEntryFunction") == Some(true);
        let features = self.ir.features(&function.name, &self.checker.features);
        let model =
            Model::new(self.checker.target, if is_launched { Entry::Launched } else { Entry::Called }, &features);
        if self.checker.skips_invalidations { model.without_invalidations() } else { model }
    }

    /// The second version's lapses, but for the kinds that it has no duty to mend.
    fn blamed(&self, promise: Promise, find: impl Fn(&Function) -> Vec<Lapse>) -> Vec<Lapse> {
        let Some(duty) = self.duty(promise) else { return Vec::new() };
        let mut new = find(self.versions[1]);
        if duty == Duty::Keep && !new.is_empty() {
            let old = find(self.versions[0]);
            new.retain(|new| old.iter().all(|old| discriminant(&old.shortfall) != discriminant(&new.shortfall)));
        }
        new
    }

    fn missing_wait(&self) -> Option<Lapse> {
        // People leave the wait on entry out of the code that they write.
        let is_owed = |lapse: &Lapse| {
            lapse.shortfall != Shortfall::Entry
                || matches!(self.stage, Stage::Passes(_))
                || self.duty(Promise::Waits) == Some(Duty::Keep)
        };
        self.blamed(Promise::Waits, |version| timing::missing_waits(version, self.model())).into_iter().find(is_owed)
    }

    fn lost_ordering(&self) -> Option<Lapse> {
        let named = self.ir.function(&self.versions[0].name).map_or(&[][..], |function| &function.fence_scopes);
        match self.duty(Promise::Ordering)? {
            Duty::Make => timing::unmet_orderings(self.versions, self.model(), named),
            Duty::Keep => timing::lost_orderings(self.versions, self.model()),
        }
        .into_iter()
        .next()
    }

    fn hazard(&self) -> Option<Lapse> {
        let lapse =
            self.blamed(Promise::Room, |version| timing::hazards(version, self.checker.target)).into_iter().next()?;
        let is_early = || {
            timing::missing_waits(self.versions[1], self.model()).iter().any(|one| one.shortfall != Shortfall::Entry)
        };
        (!matches!(self.stage, Stage::Idle) || !is_early()).then_some(lapse)
    }

    fn overtaken_load(&self) -> Option<Counterexample> {
        let suspects = self.blamed(Promise::Waits, |version| timing::overtaken_loads(version, self.model()));
        let overlap = self.checker.find_overlap(self.versions[1], self.ir, &suspects)?;
        let (trial, input, input_summary) = (overlap.trial, overlap.input, overlap.input_summary);
        Some(Counterexample { trial, input, input_summary, ..self.counterexample(overlap.lapse)? })
    }

    fn counterexample(&self, Lapse { shortfall, at, after: earlier }: Lapse) -> Option<Counterexample> {
        let [before, after] = self.versions;
        let source_line = after.instructions().nth(at).and_then(|instruction| self.ir.source_line(instruction));
        let at = Quoted::at(after, at.min(after.instructions().count().saturating_sub(1)))?;
        let difference =
            Difference::Timing { shortfall, at, after: earlier.and_then(|position| Quoted::at(after, position)) };
        Some(Counterexample {
            trial: 0,
            input: State::default(),
            input_summary: "any that leads from the one instruction to the other".to_owned(),
            summary: difference.to_string(),
            difference,
            lanes: None,
            changes: Alignment::new(before, after).changed.listing(before, after),
            exposed_at: None,
            exposed_by: None,
            first_difference: None,
            element: None,
            source_line,
            lane_trace: None,
            assumptions: Vec::from_iter(matches!(self.stage, Stage::Idle).then_some(IS_FINISHED)),
        })
    }
}
