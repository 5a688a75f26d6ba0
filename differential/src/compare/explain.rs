//! Turns a failing input into a counterexample that a person can read.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, VecDeque};

use wavecheck_sim::{
    Assumption, Dwords, Environment, Event, EventKind, Instrumentation, LaneMask, Launch, Observed, Outcome, Place,
    Program, Start, Wave,
};

use super::judge::Judge;
use super::pairing::{Paired, Site};
use super::refinement::{Discrepancy, Judgement};
use super::scrutiny::Suspicion;
use super::shrink::shrink;
use super::summary::summarize;
use super::tolerance::Dispute;
use super::version::{Patience, Version, after};
use crate::changes::Alignment;
use crate::difference::{Difference, DwordPair, Quoted, RegisterDifference, RegisterName, Spread};
use crate::state::State;
use crate::verdict::{Counterexample, FirstDifference, LaneResult};

/// What shrinking may cost, in units of [`Outcome::cost`].
const SHRINKING_BUDGET: u64 = 4_000_000;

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
    /// The position of the first version's instruction that made the difference visible.
    exposed_at: Option<usize>,
}

/// What a result of the second version has in common with its counterpart in the first.
#[derive(PartialEq, Eq, Hash)]
enum Counterpart<'a> {
    /// It is the same result of the same instruction, which has this position in the first version.
    Kept { position: usize, result: usize },
    /// Changed instructions define registers of this name.
    Named(&'a str),
}

impl Case<'_> {
    pub fn counterexample(&self, wave: &mut Wave, witness: Witness) -> Counterexample {
        let (before, after) = (self.judge.first, self.judge.second);
        let Witness { trial, launch, first, discrepancy } =
            if self.given.is_none() { self.shrunk(wave, witness) } else { witness };
        let start = self.environment.start(&launch);
        let relied_on = |program: &Program, changed: &[usize]| {
            let facts = program.assumptions().iter().filter(|(position, _)| changed.binary_search(position).is_ok());
            facts.map(|&(_, assumption)| assumption).collect::<BTreeSet<_>>()
        };
        let mut assumptions = &relied_on(&before.program, &self.alignment.changed.removed)
            | &relied_on(&after.program, &self.alignment.changed.added);
        assumptions.extend(matches!(discrepancy, Discrepancy::Strained(_)).then_some(Assumption::ErrorWithinBound));
        let Description { difference, lanes, exposed_at } = self.describe(wave, &start, &first, discrepancy);
        Counterexample {
            trial,
            input: State::of(&launch, self.given, self.environment.target()),
            input_summary: summarize(&launch, &start, self.environment),
            summary: difference.to_string(),
            difference,
            lanes,
            changes: self.alignment.changed.listing(before.function, after.function),
            exposed_at,
            exposed_by: exposed_at.and_then(|position| Some(Quoted::at(before.function, position)?.text)),
            first_difference: self.first_difference(wave, &start, &first),
            assumptions: assumptions.into_iter().map(|assumption| assumption.describe()).collect(),
        }
    }

    fn shrunk(&self, wave: &mut Wave, mut witness: Witness) -> Witness {
        let is_approximate = self.judge.first.program.is_approximate() || self.judge.second.program.is_approximate();
        let runs = if is_approximate { 65 } else { 5 };
        let disputes = if let Discrepancy::Values(disputes) = &witness.discrepancy { disputes.len() } else { 0 };
        let cost = runs * (witness.first.cost() + 50 * disputes as u64);
        // Shrinking keeps exactly the inputs that fail, so the last of these is the one that it gives.
        witness.launch = shrink(
            witness.launch.clone(),
            self.environment.target(),
            (SHRINKING_BUDGET / cost.max(1)).max(8),
            |launch| {
                let found = self.run(wave, &self.environment.start(launch));
                found.map(|found| (witness.first, witness.discrepancy) = found).is_some()
            },
        );
        witness
    }

    fn run(&self, wave: &mut Wave, start: &Start<'_>) -> Option<(Outcome, Discrepancy)> {
        let first = Some(self.judge.run_first(wave, start, Patience::Long)).filter(|first| first.fault().is_none())?;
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
                    (in_memory(address & !3, &disputes), self.judge.audit_first(wave, start, first).last_store(address))
                }
                Site::Volatile(index) => {
                    let access = &first.volatile_accesses()[index];
                    let address = access.addresses[disputes[0].lane.unwrap_or(0)] + (disputes[0].open[0] & !3) as u64;
                    (in_memory(address, &disputes), Some(access.position))
                }
            },
        };
        Description { difference, lanes: None, exposed_at }
    }

    /// Traces both versions, and finds the earliest result of the second that differs from its counterpart.
    fn first_difference(&self, wave: &mut Wave, start: &Start<'_>, plain: &Outcome) -> Option<FirstDifference> {
        let functions = [self.judge.first.function, self.judge.second.function];
        // The numbers of a translation's registers mean nothing in another version.
        if functions[0].is_translated() {
            return None;
        }
        let mut trace = |version: &Version<'_>| {
            let program = Program::of(version.snapshot, self.environment, Instrumentation::Trace).ok()?;
            Some(wave.run(&program, start, &after(plain)))
        };
        let (first, second) = (trace(self.judge.first)?, trace(self.judge.second)?);

        let mut expected = HashMap::<_, VecDeque<_>>::new();
        for (event, result, operand) in results(&first) {
            let counterpart = match self.alignment.changed.removed.binary_search(&event.position()) {
                Ok(_) => Counterpart::Named(operand.name()),
                Err(_) => Counterpart::Kept { position: event.position(), result },
            };
            expected.entry(counterpart).or_default().push_back((event, operand));
        }
        let kept: HashMap<_, _> = self.alignment.kept.iter().map(|&(first, second)| (second, first)).collect();
        results(&second).find_map(|(event, result, operand)| {
            let counterpart = match kept.get(&event.position()) {
                Some(&position) => Counterpart::Kept { position, result },
                None => Counterpart::Named(operand.name()),
            };
            let (earlier, original) = expected.get_mut(&counterpart)?.pop_front()?;
            let value = compare_results(original, operand, earlier.active() & event.active())?;
            let positions = [earlier.position(), event.position()];
            let text = |side: usize| Some(Quoted::at(functions[side], positions[side])?.text);
            Some(FirstDifference { summary: value.to_string(), value, positions, before: text(0)?, after: text(1)? })
        })
    }
}

/// Each result of a traced run, with its instruction and its position among that one's results.
fn results(traced: &Outcome) -> impl Iterator<Item = (Event<'_>, usize, Observed<'_>)> {
    let steps = traced.events().filter(|event| event.kind() == EventKind::Step && !event.active().is_empty());
    steps.flat_map(|event| event.operands().enumerate().map(move |(result, operand)| (event, result, operand)))
}

fn compare_results(first: Observed<'_>, second: Observed<'_>, lanes: LaneMask) -> Option<RegisterDifference> {
    if first.bits() != second.bits() {
        return None;
    }
    let paired = Paired {
        site: Site::Operands(0),
        lanes,
        bits: first.bits(),
        first: first.dwords().iter().collect(),
        second: second.dwords().iter().map(Cow::Borrowed).collect(),
        written: None,
    };
    let dispute = Dispute::all_in(&paired).into_iter().next()?;
    Some(in_register(first, dispute.open[0] / 4, &dispute))
}

fn in_memory(address: u64, disputes: &[Dispute]) -> Difference {
    let differing_bytes = disputes.iter().map(|dispute| dispute.open.len()).sum();
    Difference::Memory { place: Place::of(address), values: first_values(&disputes[0]), differing_bytes }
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
            first: in_register(operand, (dispute.open[0] - bytes.start) / 4, dispute),
            spread,
        },
        lanes: spread.map(|spread| start.lanes().iter().map(|lane| lane_result(operand, spread, lane)).collect()),
        exposed_at: Some(event.position()),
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

fn in_register(operand: Observed<'_>, dword: usize, dispute: &Dispute) -> RegisterDifference {
    RegisterDifference {
        register: RegisterName::of(operand),
        dword: (operand.dwords().len() > 1).then_some(dword),
        lane: dispute.lane.filter(|_| operand.varies()),
        values: first_values(dispute),
    }
}

/// The first dword that differs.
fn first_values(dispute: &Dispute) -> DwordPair {
    let [(before, ignored), (after, undefined)] = dispute.dwords(dispute.open[0] / 4);
    DwordPair { before: before & !ignored, after: after & !ignored, undefined_after: undefined & !ignored }
}
