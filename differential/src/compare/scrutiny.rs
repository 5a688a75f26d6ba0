//! A second look at runs that agree, where the second version has more freedom than the first and has not used it.

use std::borrow::Cow;

use wavecheck_isa::mir::Function;
use wavecheck_isa::opcode::{Intrinsic, Properties};
use wavecheck_sim::{Dwords, Fault, Leeway, Nudge, Outcome, Start, Wave};

use super::judge::Judge;
use super::ordering::lost_ordering;
use super::pairing::{self, Paired};
use super::refinement::{Discrepancy, Judgement};
use super::tolerance::Dispute;
use super::version::{journalled_after, options_after};
use crate::difference::WaveRace;

/// How many other choices the first version's freezes get.
const THAWS: u64 = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Suspicion {
    NewLeeway(Leeway),
    DroppedFreeze,
    ShrunkFrameObject,
    FewerBarriers,
    /// An atomic, a fence or an access near one has changed.
    Reordered,
}

impl Judge<'_> {
    pub fn suspicions(self) -> Vec<Suspicion> {
        let [before, after] = [self.first, self.second];
        let counts = |leeway| [before, after].map(|version| version.program.approximations(leeway));
        let ([old_inherent, new_inherent], [old_granted, new_granted]) =
            (counts(Leeway::Inherent), counts(Leeway::Granted));
        let freezes = |function: &Function| function.instructions().filter(|one| one.does(Intrinsic::Freeze)).count();
        // Selection turns a freeze into a copy, since a register holds some one value.
        let is_generic = after.function.instructions().any(|one| one.is_generic());
        let has_shrunk = before
            .function
            .frame_objects()
            .any(|old| after.function.frame_objects().any(|new| new.index == old.index && new.size < old.size));
        // The IEEE division rounds correctly with the hardware's reciprocal, though not with any that is an ulp off.
        let divisions =
            |function: &Function| function.instructions().filter(|one| one.is(Properties::ENDS_DIVISION)).count();
        let expands_division = divisions(after.function) > divisions(before.function);
        let [old, new] = [&before.sync_points, &after.sync_points];
        let is_reordered = old.outline != new.outline && !old.outline.is_empty() && !old.has_call && !new.has_call;
        let all = [
            (Suspicion::FewerBarriers, new.barriers.len() < old.barriers.len()),
            (Suspicion::Reordered, is_reordered),
            (Suspicion::NewLeeway(Leeway::Inherent), new_inherent > old_inherent && !expands_division),
            // LLVM puts flags on the steps of its expansions loosely, and does not act on them.
            (
                Suspicion::NewLeeway(Leeway::Granted),
                old_granted == 0 && new_granted > 0 && new_inherent <= old_inherent,
            ),
            (Suspicion::DroppedFreeze, is_generic && freezes(after.function) < freezes(before.function)),
            (Suspicion::ShrunkFrameObject, has_shrunk),
        ];
        all.into_iter().filter(|&(_, holds)| holds).map(|(suspicion, _)| suspicion).collect()
    }

    /// Like [`Self::judge`], with a second look at runs that agree.
    pub fn judge_suspecting(
        self,
        suspicions: &[Suspicion],
        wave: &mut Wave,
        start: &Start<'_>,
        plain: [&Outcome; 2],
    ) -> Judgement {
        let judgement = self.judge(wave, start, plain[0], plain[1]);
        if !matches!(judgement, Judgement::Agree(_)) {
            return judgement;
        }
        let found = suspicions.iter().find_map(|&suspicion| self.follow_up(suspicion, wave, start, plain));
        found.map_or(judgement, Judgement::Differ)
    }

    fn follow_up(
        self,
        suspicion: Suspicion,
        wave: &mut Wave,
        start: &Start<'_>,
        plain: [&Outcome; 2],
    ) -> Option<Discrepancy> {
        let found = match suspicion {
            Suspicion::NewLeeway(leeway) => {
                return [true, false]
                    .into_iter()
                    .find_map(|upward| self.strain(wave, start, plain[0], Nudge::Strain { leeway, upward }));
            }
            Suspicion::FewerBarriers => self.new_race(wave, start, plain[0])?,
            Suspicion::Reordered => self.lost_ordering(wave, start, plain[0])?,
            Suspicion::DroppedFreeze => self.newly_undefined(wave, start, plain)?,
            Suspicion::ShrunkFrameObject => {
                match wave.run(self.second.audited(), start, &options_after(plain[0])).fault()? {
                    (fault @ Fault::OutsideFrame, position) => Discrepancy::Fault(fault, position),
                    _ => return None,
                }
            }
        };
        if let Judgement::Differ(found) = self.unless_invalid(wave, start, plain[0], found) {
            Some(found)
        } else {
            None
        }
    }

    /// A pass may add a load that races, and ignore what it gives. So a race counts only where a barrier is gone.
    pub fn new_race(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome) -> Option<Discrepancy> {
        let [old, new] = [self.first, self.second].map(|version| &version.sync_points);
        let may_be_new =
            start.launch().is_whole() && (new.barriers.len() < old.barriers.len() || old.outline != new.outline);
        if !may_be_new {
            return None;
        }
        let audited = wave.run(self.second.audited(), start, &options_after(first));
        let unmet = audited.unmet_barrier().map(|position| Discrepancy::Fault(Fault::UnmetBarrier, position));
        WaveRace::of(&audited, self.second.function).map(Discrepancy::Race).or(unmet)
    }

    fn lost_ordering(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome) -> Option<Discrepancy> {
        if start.launch().is_whole() || first.is_cut_short() {
            return None;
        }
        let (versions, options) = ([self.first, self.second], journalled_after(first));
        let [old, new] = versions.map(|version| wave.run(&version.program, start, &options));
        let journals = [old.journal()?, new.journal()?];
        let mut lanes = [start.exec().iter().next(), start.exec().iter().last()].into_iter().flatten();
        let (exposure, position) = lanes.find_map(|lane| lost_ordering(versions, journals, lane))?;
        Some(Discrepancy::Exposure(exposure, Some(position)))
    }

    fn strain(self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, nudge: Nudge<'_>) -> Option<Discrepancy> {
        let strained = wave.run_nudged(&self.second.program, start, &options_after(first), nudge);
        let Judgement::Differ(found) = self.judge(wave, start, first, &strained) else { return None };
        Some(Discrepancy::Strained(Box::new(found)))
    }

    /// Junk can cancel out, as in `x - x`. So here a bit that is undefined in the second version differs, if the first
    /// has the same whatever its freezes choose.
    fn newly_undefined(
        self,
        wave: &mut Wave,
        start: &Start<'_>,
        [first, second]: [&Outcome; 2],
    ) -> Option<Discrepancy> {
        let mut disputes = Vec::new();
        let find = |paired: &Paired<'_>| {
            let inverted = |(own, other): (&&Dwords, &Cow<'_, Dwords>)| {
                let mut dwords = other.clone().into_owned();
                dwords.values = std::array::from_fn(|lane| own.values[lane] ^ other.undefined[lane]);
                Cow::Owned(dwords)
            };
            let second = paired.first.iter().zip(&paired.second).map(inverted).collect();
            disputes.extend(Dispute::all_in(&Paired { first: paired.first.clone(), second, ..*paired }));
        };
        pairing::visit(first, second, start, find).ok()?;
        for pattern in 0..THAWS {
            if disputes.is_empty() {
                return None;
            }
            let thawed = wave.run_nudged(&self.first.program, start, &options_after(first), Nudge::Pattern(pattern));
            let sample = |paired: &Paired<'_>| disputes.iter_mut().for_each(|dispute| dispute.sample(paired));
            if pairing::visit(&thawed, second, start, sample).is_err() || thawed.fault().is_some() {
                return None;
            }
            disputes.retain_mut(Dispute::stands_whatever_the_first_chooses);
        }
        (!disputes.is_empty()).then_some(Discrepancy::Values(disputes))
    }
}
