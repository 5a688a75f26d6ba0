//! Follows a difference back through both runs, to the first value that differs and leads to it.
//!
//! What *leads to* an instruction is found through registers, from the last time that it ran. A value that passes
//! through memory, as in a spill, is not followed.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet, VecDeque};

use wavecheck_isa::PhysReg;
use wavecheck_isa::analysis::Place;
use wavecheck_isa::mir::{Function, Instruction};
use wavecheck_isa::opcode::Properties;
use wavecheck_sim::{Dwords, Event, EventKind, LaneMask, Observed, Outcome};

use super::pairing::{Paired, Site};
use super::tolerance::Dispute;
use crate::changes::Alignment;
use crate::difference::{Quoted, RegisterDifference};
use crate::verdict::{FirstDifference, LaneTrace, Traced};

/// Of each version.
const MOST_SHOWN: usize = 24;

/// What a result of the second version has in common with its counterpart in the first.
#[derive(PartialEq, Eq, Hash)]
enum Counterpart<'a> {
    /// It is the same result of the same instruction, which has this position in the first version.
    Kept { position: usize, result: usize },
    /// Changed instructions define registers of this name.
    Named(&'a str),
}

/// One version's traced run.
pub(super) struct Retrace<'a> {
    function: &'a Function,
    instructions: Vec<&'a Instruction>,
    steps: Vec<Event<'a>>,
    /// For each step, whether it leads to where the difference shows.
    matters: Vec<bool>,
}

impl<'a> Retrace<'a> {
    /// `end` is the position of the instruction at which the difference shows. Without one, every output does.
    pub fn new(function: &'a Function, traced: &'a Outcome, end: Option<usize>) -> Self {
        let instructions: Vec<_> = function.instructions().collect();
        let is_step = |event: &Event<'_>| event.kind() == EventKind::Step && event.position() < instructions.len();
        let steps: Vec<_> = traced.events().filter(is_step).filter(|step| !step.active().is_empty()).collect();
        let is_end = |position: usize| match end {
            Some(end) => position == end,
            None => instructions[position].properties().intersects(Properties::WRITES_OUT | Properties::RETURN),
        };
        let is_data = |place: &Place| !matches!(place, Place::Physical(unit) if PhysReg::EXEC.overlaps((*unit).into()));
        let (mut wanted, mut matters) = (HashSet::new(), vec![false; steps.len()]);
        // A return may leave no step of its own.
        let last = (0..instructions.len()).filter(|&at| is_end(at) && instructions[at].is_return());
        wanted.extend(last.flat_map(|at| Place::read_by(instructions[at])));
        for (index, step) in steps.iter().enumerate().rev() {
            let instruction = instructions[step.position()];
            // A write under a mask keeps the other lanes, so earlier writes may matter too.
            let is_whole =
                step.active() == steps[0].active() && instruction.defs.iter().all(|result| result.subreg.is_none());
            let written: Vec<_> = Place::written_by(instruction).filter(|place| wanted.contains(place)).collect();
            matters[index] = is_end(step.position()) || !written.is_empty();
            if matters[index] {
                if is_whole {
                    for place in &written {
                        wanted.remove(place);
                    }
                }
                wanted.extend(Place::read_by(instruction).filter(is_data));
            }
        }
        Self { function, instructions, steps, matters }
    }

    /// Each result, with the number of its step and its position among that one's results.
    fn results(&self) -> impl Iterator<Item = (usize, usize, Observed<'a>)> {
        let of_step = |(index, step): (usize, &Event<'a>)| {
            step.operands().enumerate().map(move |(result, operand)| (index, result, operand))
        };
        self.steps.iter().enumerate().flat_map(of_step)
    }

    /// The last steps that matter, up to the one with this number, with their results in one lane.
    fn listing(&self, last: Option<usize>, lane: usize) -> Vec<Traced> {
        let is_shown =
            |&index: &usize| (self.matters[index] || Some(index) == last) && self.steps[index].active().contains(lane);
        let mut listing: Vec<Traced> = Vec::new();
        for index in (0..last.map_or(self.steps.len(), |last| last + 1)).rev().filter(is_shown) {
            let (step, instruction) = (self.steps[index], self.instructions[self.steps[index].position()]);
            let text = self.function.display(instruction).to_string();
            // A line of IR is several steps, and the last has its result.
            if instruction.source.is_some() && listing.last().is_some_and(|later| later.instruction == text) {
                continue;
            }
            let dword = |dword: &Dwords| Some(dword.values[lane]).filter(|_| dword.undefined[lane] != u32::MAX);
            let result = step.operands().next().map(|operand| operand.dwords().iter().map(dword).collect());
            listing.push(Traced { instruction: text, result: result.unwrap_or_default() });
            if listing.len() == MOST_SHOWN {
                break;
            }
        }
        listing.reverse();
        listing
    }
}

/// Gives the first difference, if the versions have values in common, and what one lane computes in each up to there.
pub(super) fn retrace(
    [first, second]: [&Retrace<'_>; 2],
    alignment: &Alignment,
    lane: usize,
) -> (Option<FirstDifference>, LaneTrace) {
    // The numbers of a translation's registers mean nothing in another version.
    let found =
        if first.function.is_translated() { None } else { earliest_difference([first, second], alignment, lane) };
    let (ends, lane) =
        found.as_ref().map_or(([None; 2], lane), |(value, ends)| (ends.map(Some), value.lane.unwrap_or(lane)));
    let described = found.and_then(|(value, [old, new])| {
        let positions = [first.steps[old].position(), second.steps[new].position()];
        let (before, after) =
            (Quoted::at(first.function, positions[0])?.text, Quoted::at(second.function, positions[1])?.text);
        Some(FirstDifference { summary: value.to_string(), value, positions, before, after })
    });
    (described, LaneTrace { lane, steps: [first.listing(ends[0], lane), second.listing(ends[1], lane)] })
}

/// The earliest result of the second version that differs from its counterpart, with the step of each. One that
/// matters comes before any that does not.
fn earliest_difference(
    [first, second]: [&Retrace<'_>; 2],
    alignment: &Alignment,
    lane: usize,
) -> Option<(RegisterDifference, [usize; 2])> {
    let mut expected = HashMap::<_, VecDeque<_>>::new();
    for (index, result, operand) in first.results() {
        let position = first.steps[index].position();
        let counterpart = match alignment.changed.removed.binary_search(&position) {
            Ok(_) => Counterpart::Named(operand.name()),
            Err(_) => Counterpart::Kept { position, result },
        };
        expected.entry(counterpart).or_default().push_back((index, operand));
    }
    let kept: HashMap<_, _> = alignment.kept.iter().map(|&(first, second)| (second, first)).collect();
    let differences = second.results().filter_map(|(index, result, operand)| {
        let counterpart = match kept.get(&second.steps[index].position()) {
            Some(&position) => Counterpart::Kept { position, result },
            None => Counterpart::Named(operand.name()),
        };
        let (earlier, original) = expected.get_mut(&counterpart)?.pop_front()?;
        let lanes = first.steps[earlier].active() & second.steps[index].active();
        let in_lane = compare_results(original, operand, lanes & LaneMask(1 << lane));
        Some((in_lane.or_else(|| compare_results(original, operand, lanes))?, [earlier, index]))
    });
    differences.min_by_key(|(_, [earlier, _])| !first.matters[*earlier])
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
    Some(dispute.in_register(first, dispute.open[0] / 4))
}
