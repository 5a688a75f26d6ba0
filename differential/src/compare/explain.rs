//! Turns a failing input into a counterexample that a person can read.

use std::collections::BTreeSet;

use wavecheck_isa::mir::SourceLine;
use wavecheck_sim::{
    Assumption, Dwords, Environment, Instrumentation, LaneMask, Launch, Observed, Outcome, Place, Program, Start,
    Storer, Wave,
};

use super::judge::Judge;
use super::kernel::{self, Pointer};
use super::pairing::Site;
use super::refinement::{Discrepancy, Judgement};
use super::retrace::{Retrace, retrace};
use super::scrutiny::Suspicion;
use super::shrink::shrink;
use super::summary::summarize;
use super::tolerance::Dispute;
use super::version::{Patience, Version, journalled_after, options_after};
use crate::changes::Alignment;
use crate::difference::{Difference, Quoted, Spread};
use crate::state::State;
use crate::verdict::{Counterexample, FirstDifference, LaneResult, LaneTrace};

/// What shrinking may cost, in units of [`Outcome::cost`].
const SHRINKING_BUDGET: u64 = 4_000_000;
const FEWEST_SHRINKING_ATTEMPTS: u64 = 8;

pub(super) struct Case<'a> {
    pub judge: Judge<'a>,
    pub environment: &'a Environment<'a>,
    pub alignment: &'a Alignment,
    pub suspicions: &'a [Suspicion],
    /// The user's own input, which is not shrunk.
    pub given: Option<&'a State>,
}

/// An input on which the versions differ.
pub(super) struct Witness {
    pub trial: u32,
    pub launch: Launch,
    pub first: Outcome,
    pub discrepancy: Discrepancy,
}

struct Description {
    difference: Difference,
    lanes: Option<Vec<LaneResult>>,
    /// The position of the first version's instruction that made the difference visible, unless that is a store.
    exposed_at: Option<usize>,
    /// That of the first byte of memory that differs.
    address: Option<u64>,
}

impl Case<'_> {
    pub fn counterexample(&self, wave: &mut Wave, witness: Witness) -> Counterexample {
        let (before, after) = (self.judge.first, self.judge.second);
        let Witness { trial, launch, first, discrepancy } =
            if self.given.is_none() { self.shrunk(wave, witness) } else { witness };
        let start = self.environment.start(&launch);
        let assumptions = self.assumptions(&discrepancy);
        let Description { difference, lanes, exposed_at, address } = self.describe(wave, &start, &first, discrepancy);
        let pointers = kernel::pointers(self.environment, &start, self.given);
        let store = address.and_then(|address| self.storer(wave, &start, &first, address));
        let by_first = store.filter(|(version, _)| std::ptr::eq(*version, before));
        let exposed_at = exposed_at.or(by_first.map(|(_, storer)| storer.position));
        let store =
            store.and_then(|(version, storer)| Some((version.function.instructions().nth(storer.position)?, storer)));
        let element = address.and_then(|address| {
            let second = self.judge.run_second(wave, &start, &first);
            kernel::element(self.environment, &pointers, &start, [&first, &second], address, store)
        });
        let lane = match &difference {
            Difference::Register { first, .. } => first.lane,
            _ => store.map(|(_, storer)| storer.lane),
        };
        // A trace is of one wave.
        let alone = store.map_or_else(|| launch.clone(), |(_, storer)| start.launch_of(storer));
        let alone = self.environment.start(&alone);
        let is_traceable = !launch.is_whole() || !alone.launch().is_whole() && self.run(wave, &alone).is_some();
        let lane = lane.or(alone.exec().iter().next()).filter(|_| is_traceable);
        let (first_difference, lane_trace) =
            lane.and_then(|lane| self.retraced(wave, &alone, &first, exposed_at, lane)).unzip();
        let (first_difference, input) = (first_difference.flatten(), self.state(wave, &start, &first, &pointers));
        Counterexample {
            trial,
            input_summary: summarize(&input, &start, self.environment),
            input,
            summary: difference.to_string(),
            difference,
            lanes,
            changes: self.alignment.changed.listing(before.function, after.function),
            exposed_at,
            exposed_by: exposed_at.and_then(|position| Some(Quoted::at(before.function, position)?.text)),
            source_line: self.source_line(first_difference.as_ref(), exposed_at),
            first_difference,
            assumptions,
            element,
            lane_trace,
        }
    }

    /// Those of the changed instructions, and of the way in which the difference was found.
    fn assumptions(&self, discrepancy: &Discrepancy) -> Vec<&'static str> {
        let (mut assumptions, changed) = (BTreeSet::new(), &self.alignment.changed);
        for (version, positions) in [(self.judge.first, &changed.removed), (self.judge.second, &changed.added)] {
            let facts =
                version.program.assumptions().iter().filter(|(position, _)| positions.binary_search(position).is_ok());
            assumptions.extend(facts.map(|&(_, assumption)| assumption));
        }
        if matches!(discrepancy, Discrepancy::Strained(_)) {
            assumptions.insert(Assumption::ErrorWithinBound);
        }
        assumptions.into_iter().map(|assumption| assumption.describe()).collect()
    }

    fn shrunk(&self, wave: &mut Wave, mut witness: Witness) -> Witness {
        let is_approximate = self.judge.first.program.is_approximate() || self.judge.second.program.is_approximate();
        let runs = if is_approximate { 65 } else { 5 };
        let disputes = if let Discrepancy::Values(disputes) = &witness.discrepancy { disputes.len() } else { 0 };
        let cost = runs * (witness.first.cost() + 50 * disputes as u64);
        let attempts = (SHRINKING_BUDGET / cost.max(1)).max(FEWEST_SHRINKING_ATTEMPTS);
        // Shrinking keeps exactly the inputs that fail, so the last of these is the one that it gives.
        witness.launch = shrink(witness.launch.clone(), self.environment, attempts, |launch| {
            let Some(found) = self.run(wave, &self.environment.start(launch)) else { return false };
            (witness.first, witness.discrepancy) = found;
            true
        });
        witness
    }

    /// The first run and what differs, if the input still fails.
    fn run(&self, wave: &mut Wave, start: &Start<'_>) -> Option<(Outcome, Discrepancy)> {
        let first = self.judge.run_first(wave, start, Patience::Long);
        if first.fault().is_some() {
            return None;
        }
        let second = self.judge.run_second(wave, start, &first);
        let judgement = self.judge.judge_suspecting(self.suspicions, wave, start, [&first, &second]);
        let Judgement::Differ(discrepancy) = judgement else { return None };
        Some((first, discrepancy))
    }

    fn describe(&self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, discrepancy: Discrepancy) -> Description {
        let quoted = |position| Quoted::at(self.judge.second.function, position);
        // What a race does to values says less than the race.
        let discrepancy = self.judge.new_race(wave, start, first).unwrap_or(discrepancy);
        let (difference, exposed_at) = match discrepancy {
            Discrepancy::Strained(inner) => return self.describe(wave, start, first, *inner),
            Discrepancy::Fault(fault, position) => (Difference::Fault { fault, at: quoted(position) }, None),
            Discrepancy::Breach(breach) => {
                (Difference::Breach { promise: breach.promise, at: breach.position.and_then(quoted) }, None)
            }
            Discrepancy::StrayLoad(address, position) => {
                (Difference::StrayLoad { place: Place::of(address), at: quoted(position) }, None)
            }
            Discrepancy::Exposure(exposure, position) => (Difference::Exposure(exposure), position),
            Discrepancy::Race(race) => (Difference::Race(race), None),
            Discrepancy::Events(unpaired) => (unpaired.difference, unpaired.position),
            Discrepancy::Values(disputes) => match disputes[0].site {
                Site::Operands(from) => return describe_operand(first, start, from, &disputes),
                Site::Page(page) => {
                    let address = page + (4 * disputes[0].lane.unwrap_or(0) + disputes[0].open[0]) as u64;
                    let difference = in_memory(address & !3, &disputes);
                    return Description { difference, lanes: None, exposed_at: None, address: Some(address) };
                }
                Site::Volatile(index) => {
                    let access = &first.volatile_accesses()[index];
                    let address = access.addresses[disputes[0].lane.unwrap_or(0)] + (disputes[0].open[0] & !3) as u64;
                    (in_memory(address, &disputes), Some(access.position))
                }
            },
        };
        Description { difference, lanes: None, exposed_at, address: None }
    }

    /// `lane` is one in which the difference shows, at the first version's instruction `end`.
    fn retraced(
        &self,
        wave: &mut Wave,
        start: &Start<'_>,
        plain: &Outcome,
        end: Option<usize>,
        lane: usize,
    ) -> Option<(Option<FirstDifference>, LaneTrace)> {
        let mut trace = |version: &Version<'_>| {
            let program = Program::of(version.snapshot, self.environment, Instrumentation::Trace).ok()?;
            Some(wave.run(&program, start, &options_after(plain)))
        };
        let (first, second) = (trace(self.judge.first)?, trace(self.judge.second)?);
        let kept_end = self.alignment.kept.iter().find(|kept| Some(kept.0) == end).map(|kept| kept.1);
        let runs = [
            &Retrace::new(self.judge.first.function, &first, end),
            &Retrace::new(self.judge.second.function, &second, kept_end),
        ];
        Some(retrace(runs, self.alignment, lane))
    }

    /// Who last stored to the address, in the first version if it did.
    fn storer(
        &self,
        wave: &mut Wave,
        start: &Start<'_>,
        first: &Outcome,
        address: u64,
    ) -> Option<(&Version<'_>, Storer)> {
        [self.judge.first, self.judge.second].into_iter().find_map(|version| {
            let storer = wave.run(version.audited(), start, &options_after(first)).last_storer(address)?;
            Some((version, storer))
        })
    }

    /// The launch as a state. A kernel's gets a buffer for each pointer, unless the user gave some.
    fn state(&self, wave: &mut Wave, start: &Start<'_>, first: &Outcome, pointers: &[Pointer]) -> State {
        let mut state = State::of(start.launch(), self.given, self.environment.target());
        if !pointers.is_empty() && state.buffers().next().is_none() {
            let options = journalled_after(first);
            let [old, new] =
                [self.judge.first, self.judge.second].map(|version| wave.run(&version.program, start, &options));
            kernel::add_buffers(&mut state, pointers, start, [&old, &new]);
        }
        state
    }

    fn source_line(&self, first_difference: Option<&FirstDifference>, exposed_at: Option<usize>) -> Option<SourceLine> {
        let (versions, changed) = ([self.judge.first, self.judge.second], &self.alignment.changed);
        let differing =
            first_difference.into_iter().flat_map(|found| [(0, found.positions[0]), (1, found.positions[1])]);
        let mut places =
            differing.chain(exposed_at.map(|at| (0, at))).chain(changed.removed.iter().take(16).map(|&at| (0, at)));
        places.find_map(|(side, at): (usize, _)| {
            versions[side].snapshot.ir.source_line(versions[side].function.instructions().nth(at)?)
        })
    }
}

fn in_memory(address: u64, disputes: &[Dispute]) -> Difference {
    let differing_bytes = disputes.iter().map(|dispute| dispute.open.len()).sum();
    Difference::Memory { place: Place::of(address), values: disputes[0].first_values(), differing_bytes }
}

/// `from` is the first operand of the dispute's group.
fn describe_operand(first: &Outcome, start: &Start<'_>, from: usize, disputes: &[Dispute]) -> Description {
    let (dispute, mut end) = (&disputes[0], 0);
    let operands = first.events().flat_map(|event| event.operands().map(move |operand| (event, operand)));
    let found = operands.skip(from).find(|(_, operand)| {
        end += 4 * operand.dwords().len();
        dispute.open[0] < end
    });
    let (event, operand) = found.expect("a dispute is about the first run's operands");
    let bytes = end - 4 * operand.dwords().len()..end;
    let in_operand =
        |other: &&Dispute| other.site == dispute.site && other.open.iter().any(|byte| bytes.contains(byte));
    let differing = disputes.iter().filter(in_operand).filter_map(|dispute| dispute.lane).map(|lane| 1 << lane).sum();
    let spread = operand.varies().then(|| Spread { differing: LaneMask(differing), compared: event.visible() });
    Description {
        difference: Difference::Register {
            first: dispute.in_register(operand, (dispute.open[0] - bytes.start) / 4),
            spread,
        },
        lanes: spread.map(|spread| start.lanes().iter().map(|lane| lane_result(operand, spread, lane)).collect()),
        exposed_at: Some(event.position()),
        address: None,
    }
}

fn lane_result(operand: Observed<'_>, spread: Spread, lane: usize) -> LaneResult {
    let is_junk = |dword: &Dwords| dword.undefined[lane].trailing_ones() >= operand.bits().min(32);
    if spread.differing.contains(lane) {
        LaneResult::Differs
    } else if !spread.compared.contains(lane) {
        LaneResult::Inactive
    } else if operand.dwords().iter().all(is_junk) {
        LaneResult::Undefined
    } else {
        LaneResult::Agrees
    }
}
