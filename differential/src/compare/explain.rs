//! Turns a failing input into a counterexample that a person can read.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use wavecheck_isa::mir::Function;
use wavecheck_sim::{
    Environment, EventKind, LANES, LaneMask, Launch, Observed, Outcome, Place, Program, RegisterValue, Start, Wave,
};

use super::judge::{Difference, Judge, Judgement, after};
use super::pairing::{Paired, Site};
use super::shrink::shrink;
use super::tolerance::Dispute;
use crate::changes::Alignment;
use crate::{Counterexample, FirstDifference, LaneResult, State};

/// What shrinking may cost, in units of [`Outcome::cost`].
const SHRINKING_BUDGET: u64 = 4_000_000;

pub(super) struct Case<'a> {
    pub judge: Judge<'a>,
    pub environment: &'a Environment<'a>,
    pub alignment: &'a Alignment,
    /// The user's own input, which is not shrunk.
    pub given: Option<&'a State>,
}

fn text(function: &Function, position: usize) -> Option<String> {
    function.instructions().nth(position).map(|instruction| function.display(instruction).to_string())
}

impl Case<'_> {
    fn run(&self, wave: &mut Wave, start: &Start<'_>) -> Option<(Difference, Outcome, u64)> {
        let first = Some(self.judge.run_first(wave, start, true)).filter(|first| first.fault().is_none())?;
        let second = self.judge.run_second(wave, start, &first);
        let Judgement::Differ(difference) = self.judge.judge(wave, start, &first, &second) else { return None };
        let reruns = if self.judge.first.program.is_approximate() || self.judge.second.program.is_approximate() {
            64
        } else {
            4
        };
        let disputes = if let Difference::Values(disputes) = &difference { disputes.len() as u64 } else { 0 };
        let cost = reruns * (first.cost() + 50 * disputes) + second.cost();
        Some((difference, first, cost))
    }

    pub fn counterexample(&self, wave: &mut Wave, trial: u32, mut launch: Launch) -> Counterexample {
        let (before, after) = (self.judge.first, self.judge.second);
        if let (None, Some((_, _, cost))) = (self.given, self.run(wave, &self.environment.start(&launch))) {
            launch = shrink(launch, (SHRINKING_BUDGET / cost.max(1)).max(8), |launch| {
                self.run(wave, &self.environment.start(launch)).is_some()
            });
        }
        let start = self.environment.start(&launch);
        let relied_on = |program: &Program, changed: &[usize]| {
            let facts = program.assumptions().iter().filter(|(position, _)| changed.binary_search(position).is_ok());
            facts.map(|&(_, assumption)| assumption).collect::<BTreeSet<_>>()
        };
        let assumptions = &relied_on(&before.program, &self.alignment.changed.removed)
            | &relied_on(&after.program, &self.alignment.changed.added);
        let mut counterexample = Counterexample {
            trial,
            input: State::of(&launch, self.given),
            input_summary: summarize(&launch, &start, self.environment),
            summary: String::new(),
            lanes: None,
            changes: self.alignment.changed.listing(before.function, after.function),
            exposed_by: None,
            first_difference: None,
            assumptions: assumptions.into_iter().map(|assumption| assumption.describe()).collect(),
        };
        if let Some((difference, first, _)) = self.run(wave, &start) {
            self.describe(wave, &start, &first, difference, &mut counterexample);
            counterexample.first_difference = self.first_difference(wave, &start, &first);
        }
        counterexample
    }

    fn describe(
        &self,
        wave: &mut Wave,
        start: &Start<'_>,
        first: &Outcome,
        difference: Difference,
        found: &mut Counterexample,
    ) {
        let exposed_at = match difference {
            Difference::Fault(fault, position) => {
                let place =
                    text(self.judge.second.function, position).map(|text| format!(", at {text}")).unwrap_or_default();
                found.summary = format!("only the second version {fault}{place}");
                None
            }
            Difference::Events(summary, position) => {
                found.summary = summary;
                position
            }
            Difference::Values(disputes) => match disputes[0].site {
                Site::Page(page) => {
                    let (dispute, byte) = (&disputes[0], disputes[0].open[0]);
                    let address = page + (4 * dispute.lane.unwrap_or(0) + byte) as u64;
                    let count: usize = disputes.iter().map(|dispute| dispute.open.len()).sum();
                    found.summary =
                        format!("{}: {}; {count} bytes differ", name_place(Place::of(address & !3)), values(dispute));
                    self.judge.audit_first(wave, start, first).last_store(address)
                }
                Site::Operands(from) => describe_operand(first, from, &disputes, found),
            },
        };
        found.exposed_by = exposed_at.and_then(|position| text(self.judge.first.function, position));
    }

    /// Traces both versions, and finds the earliest result of the second that differs from its counterpart's: that of
    /// the same instruction in the first, or of a changed one that defines a register of the same name.
    fn first_difference(&self, wave: &mut Wave, start: &Start<'_>, plain: &Outcome) -> Option<FirstDifference> {
        let (before, after_pass) = (self.judge.first.function, self.judge.second.function);
        let mut trace =
            |function| Some(wave.run(&Program::lower_traced(function, self.environment).ok()?, start, &after(plain)));
        let (first, second) = (trace(before)?, trace(after_pass)?);
        let steps = |outcome| {
            Outcome::events(outcome).filter(|event| event.kind() == EventKind::Step && !event.active().is_empty())
        };
        let kept: HashMap<_, _> = self.alignment.kept.iter().map(|&(first, second)| (second, first)).collect();
        let key = |position: Option<usize>, operand: Observed<'_>| (position, operand.name().to_owned());

        let mut results = HashMap::<_, std::collections::VecDeque<_>>::new();
        for event in steps(&first) {
            let position =
                self.alignment.changed.removed.binary_search(&event.position()).is_err().then_some(event.position());
            for (index, operand) in event.operands().enumerate() {
                results
                    .entry(position.map_or_else(|| key(None, operand), |_| (position, index.to_string())))
                    .or_default()
                    .push_back((event, operand));
            }
        }
        steps(&second).flat_map(|event| event.operands().enumerate().map(move |operand| (event, operand))).find_map(
            |(event, (index, operand))| {
                let position = kept.get(&event.position()).copied();
                let (earlier, expected) = results
                    .get_mut(&position.map_or_else(|| key(None, operand), |_| (position, index.to_string())))?
                    .pop_front()
                    .filter(|(_, expected)| expected.bits() == operand.bits())?;
                let lanes = earlier.active() & event.active();
                let (first, second) =
                    (expected.dwords().iter().collect(), operand.dwords().iter().map(Cow::Borrowed).collect());
                let paired =
                    Paired { site: Site::Operands(0), lanes, bits: expected.bits(), first, second, written: None };
                let dispute = Dispute::all_in(&paired).into_iter().next()?;
                Some(FirstDifference {
                    summary: format!(
                        "{}: {}",
                        name_operand(expected, dispute.open[0] / 4, dispute.lane),
                        values(&dispute)
                    ),
                    before: text(before, earlier.position())?,
                    after: text(after_pass, event.position())?,
                })
            },
        )
    }
}

/// Gives the position of the instruction that observes the operand. `from` is the first operand of the dispute's group.
fn describe_operand(first: &Outcome, from: usize, disputes: &[Dispute], found: &mut Counterexample) -> Option<usize> {
    let (dispute, mut end) = (&disputes[0], 0);
    let mut operands =
        first.events().flat_map(|event| event.operands().map(move |operand| (event, operand))).skip(from);
    let (event, operand) = operands.find(|(_, operand)| {
        end += 4 * operand.dwords().len();
        dispute.open[0] < end
    })?;
    let bytes = end - 4 * operand.dwords().len()..end;
    let same_operand = disputes
        .iter()
        .filter(|other| other.site == dispute.site && other.open.iter().any(|byte| bytes.contains(byte)));
    let differing = LaneMask(same_operand.filter_map(|dispute| dispute.lane).map(|lane| 1 << lane).sum());
    found.summary =
        format!("{}: {}", name_operand(operand, (dispute.open[0] - bytes.start) / 4, dispute.lane), values(dispute));
    if operand.varies() {
        let active = event.visible();
        let result = |lane| match () {
            _ if differing.contains(lane) => LaneResult::Differs,
            _ if !active.contains(lane) => LaneResult::Inactive,
            _ if operand
                .dwords()
                .iter()
                .all(|dword| dword.undefined[lane].trailing_ones() >= operand.bits().min(32)) =>
            {
                LaneResult::Undefined
            }
            _ => LaneResult::Agrees,
        };
        found.lanes = Some((0..LANES).map(result).collect());
        found.summary += &format!("; {} of {} lanes differ", differing.0.count_ones(), active.0.count_ones());
    }
    Some(event.position())
}

fn name_operand(operand: Observed<'_>, dword: usize, lane: Option<usize>) -> String {
    let name = match operand.physical().and_then(|register| register.units().nth(dword)) {
        _ if operand.dwords().len() == 1 => operand.name().to_owned(),
        Some(unit) => unit.to_string(),
        None => format!("{}, dword {dword}", operand.name()),
    };
    lane.filter(|_| operand.varies()).map_or_else(|| name.clone(), |lane| format!("{name}, lane {lane}"))
}

fn name_place(place: Place) -> String {
    match place {
        Place::Local(address) => format!("LDS at {address:#x}"),
        Place::Region(address) => format!("GDS at {address:#x}"),
        Place::Private { address, lane } => format!("scratch at {address:#x}, lane {lane}"),
        Place::Global(address) => format!("memory at {address:#x}"),
        _ => "memory".to_owned(),
    }
}

/// The first dword that differs, on both sides.
fn values(dispute: &Dispute) -> String {
    let [(before, ignored), (after, undefined)] = dispute.dwords(dispute.open[0] / 4);
    let became_undefined = (before ^ after) & !ignored & !undefined == 0;
    format!(
        "{:#010x} before, {:#010x} after{}",
        before & !ignored,
        after & !ignored,
        if became_undefined { " (undefined)" } else { "" }
    )
}

/// The input in a line.
fn summarize(launch: &Launch, start: &Start<'_>, environment: &Environment<'_>) -> String {
    const MOST_PARTS: usize = 10;
    let mut parts = vec![if start.exec() == LaneMask::ALL {
        "exec = all".to_owned()
    } else {
        format!("exec = {:#x}", start.exec().0)
    }];
    if environment.sees_workgroup() {
        let ([x, y, z], id) = (launch.workgroup_size, launch.workgroup_id);
        let wave = if launch.wave == 0 { String::new() } else { format!("wave {} of ", launch.wave) };
        parts.push(format!("{wave}workgroup {id:?} of {x}x{y}x{z}"));
    }
    for (unit, value) in launch.registers.iter().filter(|(_, value)| **value != RegisterValue::Uniform(0)) {
        let set: Vec<_> = (0..LANES).filter(|&lane| value.lane(lane) != 0).collect();
        parts.push(match value {
            RegisterValue::Uniform(value) => format!("{unit} = {value:#010x}"),
            _ if set.len() > 3 => format!("{unit} = {} values", set.len()),
            _ => set
                .iter()
                .map(|&lane| format!("{unit}[{lane}] = {:#010x}", value.lane(lane)))
                .collect::<Vec<_>>()
                .join(", "),
        });
    }
    for (offset, bytes) in launch.arguments.iter().filter(|(_, bytes)| bytes.iter().any(|&byte| byte != 0)) {
        parts
            .push(format!("argument at {offset} = 0x{}", hex::encode(bytes.iter().rev().copied().collect::<Vec<_>>())));
    }
    parts.retain(|part| !part.is_empty());
    let rest = if parts.len() > MOST_PARTS { "and more" } else { "the rest 0" };
    parts.truncate(MOST_PARTS);
    format!("{}, {rest}", parts.join(", "))
}
