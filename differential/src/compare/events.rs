//! Finds, for each event of the first run, its counterpart in the second.

use std::collections::{BTreeMap, VecDeque};

use wavecheck_sim::{Event, EventKind, LaneMask, Outcome};

use crate::difference::{Difference, Unpaired};

/// Two events that stand for each other in some lanes.
pub(super) struct Match<'a> {
    pub event: Event<'a>,
    /// The position of its first operand among those of all the first run's events.
    pub first_operand: usize,
    pub other: Event<'a>,
    pub lanes: LaneMask,
}

/// Events are matched in order within a queue. A scheduler may reorder exports to different targets, and likewise
/// different operations on images.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Queue<'a> {
    Exit,
    Trap,
    Pin,
    Export(u32),
    Operation(&'a str),
    Call,
}

impl<'a> Queue<'a> {
    fn of(event: Event<'a>) -> Self {
        match (event.kind(), event.callee()) {
            (_, Some(wavecheck_sim::UnknownFunction::Operation(name))) => Self::Operation(name),
            (EventKind::Call, _) => Self::Call,
            (EventKind::Export(target), _) => Self::Export(target),
            (EventKind::Pin, _) => Self::Pin,
            (EventKind::Trap, _) => Self::Trap,
            _ => Self::Exit,
        }
    }

    /// Whether each lane has an order of its own. A pass may join the calls of two branches, or split one by a loop.
    fn is_by_lane(&self) -> bool {
        !matches!(self, Self::Exit | Self::Trap | Self::Pin)
    }
}

pub(super) fn matches<'a>(first: &'a Outcome, second: &'a Outcome) -> Result<Vec<Match<'a>>, Unpaired> {
    // Whether code runs with no lane active depends on which skip branches the compiler keeps, and an `S_NOP` may be
    // moved across a change of EXEC. So such pins are left out, unless they are needed to make the numbers equal.
    let is_idle = |event: &Event<'_>| event.kind() == EventKind::Pin && event.active().is_empty();
    let pins = |outcome: &'a Outcome| outcome.events().filter(|event| event.kind() == EventKind::Pin);
    let busy_pins = |outcome| pins(outcome).filter(|event| !is_idle(event)).count();
    let keeps_idle = busy_pins(first) != busy_pins(second) && pins(first).count() == pins(second).count();
    let counts = |event: &Event<'_>| match first.is_cut_short() {
        true => event.kind() == EventKind::Trap,
        false => keeps_idle || !is_idle(event),
    };

    let mut unmatched = BTreeMap::<_, VecDeque<_>>::new();
    for event in second.events().filter(counts) {
        unmatched.entry(Queue::of(event)).or_default().push_back((event, event.visible()));
    }
    let (mut found, mut operands) = (Vec::new(), 0);
    for event in first.events() {
        let (first_operand, queue) = (operands, Queue::of(event));
        operands += event.operands().count();
        if !counts(&event) {
            continue;
        }
        let (is_by_lane, waiting) = (queue.is_by_lane(), unmatched.entry(queue).or_default());
        let mut pair = |other, lanes| found.push(Match { event, first_operand, other, lanes });
        let is_matched = match is_by_lane {
            true => match_lanes(event, waiting, pair),
            false => match waiting.pop_front() {
                _ if is_idle(&event) => true,
                Some((other, _)) => {
                    pair(other, event.visible());
                    true
                }
                None => event.kind() == EventKind::Exit && event.operands().next().is_none(),
            },
        };
        if !is_matched {
            let difference =
                event.callee().cloned().map_or(Difference::MissingEvent(event.kind()), Difference::MissingCall);
            return Err(Unpaired { difference, position: Some(event.position()) });
        }
    }
    let is_extra = |queue: &Queue<'_>, (event, lanes): &(Event<'_>, LaneMask)| match queue {
        Queue::Exit => false,
        Queue::Trap | Queue::Pin => !is_idle(event),
        _ => !lanes.is_empty(),
    };
    match unmatched.iter().find_map(|(queue, left)| left.iter().find(|one| is_extra(queue, one))) {
        None => Ok(found),
        Some((extra, _)) => {
            let difference =
                extra.callee().cloned().map_or(Difference::ExtraEvent(extra.kind()), Difference::ExtraCall);
            Err(Unpaired { difference, position: None })
        }
    }
}

/// Takes each lane of the event out of the first waiting one that has it. Gives whether all were found.
fn match_lanes<'a>(
    event: Event<'a>,
    waiting: &mut VecDeque<(Event<'a>, LaneMask)>,
    mut pair: impl FnMut(Event<'a>, LaneMask),
) -> bool {
    let mut wanted = event.visible();
    for (other, left) in waiting.iter_mut() {
        let shared = wanted & *left;
        if wanted.is_empty() || !shared.is_empty() && other.callee() != event.callee() {
            break;
        }
        if !shared.is_empty() {
            (wanted, *left) = (wanted & !shared, *left & !shared);
            pair(*other, shared);
        }
    }
    while waiting.front().is_some_and(|(_, left)| left.is_empty()) {
        waiting.pop_front();
    }
    wanted.is_empty()
}
