//! Lines up what two runs observed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use wavecheck_sim::{Dwords, Event, EventKind, LANES, LaneMask, Observed, Outcome, Start};

use crate::difference::{Difference, RegisterName};

/// In dwords. No operand is added to a group of this size.
const LONGEST_GROUP: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Site {
    /// Operands of the first version's events, from the one that has this position among all of them.
    Operands(usize),
    Page(u64),
}

/// A page of memory, or neighbouring operands, in both runs. A double may be returned as two operands.
pub(super) struct Paired<'a> {
    pub site: Site,
    /// The lanes that count. In a page, these are its dwords.
    pub lanes: LaneMask,
    pub bits: u32,
    pub first: Vec<&'a Dwords>,
    /// As many as `first`.
    pub second: Vec<Cow<'a, Dwords>>,
    /// In a page, the bits that the first version wrote.
    pub written: Option<&'a [u32; LANES]>,
}

impl Paired<'_> {
    /// The bits of a dword that the first version's type has.
    pub fn width_mask(&self, dword: usize) -> u32 {
        u32::MAX >> (32 * (dword as u32 + 1)).saturating_sub(self.bits)
    }

    pub fn compares_anything(&self) -> bool {
        let counts = |lane: usize| self.written.map_or(u32::MAX, |written| written[lane]);
        self.first.iter().enumerate().any(|(index, dword)| {
            self.lanes.iter().any(|lane| !dword.undefined[lane] & self.width_mask(index) & counts(lane) != 0)
        })
    }

    /// The lanes in which a defined bit differs.
    pub fn differing_lanes(&self) -> LaneMask {
        let mut lanes = 0;
        for (index, (first, second)) in
            self.first.iter().zip(&self.second).enumerate().filter(|(_, (first, second))| first.values != second.values)
        {
            for lane in 0..LANES {
                lanes |= u64::from(
                    (first.values[lane] ^ second.values[lane]) & !first.undefined[lane] & self.width_mask(index) != 0,
                ) << lane;
            }
        }
        LaneMask(lanes) & self.lanes
    }
}

/// The versions do not observe the same things.
pub(super) struct Unpaired {
    pub difference: Difference,
    /// That of the first version's instruction which the second lacks.
    pub position: Option<usize>,
}

/// Events are matched in order within each kind, as a scheduler may reorder exports to different targets.
fn rank(kind: EventKind) -> u64 {
    match kind {
        EventKind::Export(target) => 2 + u64::from(target),
        EventKind::Pin => 1,
        _ => 0,
    }
}

pub(super) fn visit(
    first: &Outcome,
    second: &Outcome,
    start: &Start<'_>,
    mut each: impl FnMut(&Paired<'_>),
) -> Result<(), Unpaired> {
    // Whether code runs with no lane active depends on which skip branches the compiler keeps, and an `S_NOP` may be
    // moved across a change of EXEC. So such events are left out, unless they are needed to make the numbers equal.
    let is_idle = |event: &Event<'_>| event.kind() != EventKind::Exit && event.active().is_empty();
    let busy_events = |outcome: &Outcome| outcome.events().filter(|event| !is_idle(event)).count();
    let keeps_idle = busy_events(first) != busy_events(second) && first.events().count() == second.events().count();
    let mut unmatched = BTreeMap::<u64, VecDeque<Event<'_>>>::new();
    for event in second.events().filter(|event| keeps_idle || !is_idle(event)) {
        unmatched.entry(rank(event.kind())).or_default().push_back(event);
    }
    let (mut group, mut index): (Option<Paired<'_>>, _) = (None, 0);
    for event in first.events() {
        let other =
            (keeps_idle || !is_idle(&event)).then(|| unmatched.get_mut(&rank(event.kind()))?.pop_front()).flatten();
        let Some(other) = other.filter(|_| !is_idle(&event)) else {
            if is_idle(&event) || event.operands().next().is_none() {
                index += event.operands().count();
                group.take().iter().for_each(&mut each);
                continue;
            }
            return Err(Unpaired {
                difference: Difference::MissingEvent(event.kind()),
                position: Some(event.position()),
            });
        };
        let lanes = event.visible();
        for (position, operand) in event.operands().enumerate() {
            let Some((second, varies)) = counterpart(start, event, operand, other, position) else {
                let difference = Difference::MissingOperand(RegisterName::of(operand));
                return Err(Unpaired { difference, position: Some(event.position()) });
            };
            let lanes = if operand.varies() || varies { lanes } else { LaneMask(1) };
            let joins = |group: &&mut Paired<'_>| {
                group.lanes == lanes && group.bits.is_multiple_of(32) && group.first.len() < LONGEST_GROUP
            };
            if let Some(group) = group.as_mut().filter(joins) {
                group.bits += operand.bits();
                group.first.extend(operand.dwords());
                group.second.extend(second);
            } else {
                let next = Paired {
                    site: Site::Operands(index),
                    lanes,
                    bits: operand.bits(),
                    first: operand.dwords().iter().collect(),
                    second,
                    written: None,
                };
                group.replace(next).iter().for_each(&mut each);
            }
            index += 1;
        }
    }
    group.iter().for_each(&mut each);
    if let Some(extra) = unmatched.values().flatten().find(|event| event.kind() != EventKind::Exit && !is_idle(event)) {
        return Err(Unpaired { difference: Difference::ExtraEvent(extra.kind()), position: None });
    }

    let written: BTreeMap<_, _> = first.written_pages(start).collect();
    let only_second: BTreeSet<_> = second
        .written_pages(start)
        .map(|(address, _)| address)
        .filter(|address| !written.contains_key(address))
        .collect();
    for (address, written) in written.into_iter().chain(only_second.into_iter().map(|address| (address, &[0; LANES]))) {
        let [first, second] = [first, second].map(|outcome| outcome.page(start, address));
        each(&Paired {
            site: Site::Page(address),
            lanes: LaneMask::ALL,
            bits: 32,
            first: vec![&first],
            second: vec![Cow::Borrowed(&second)],
            written: Some(written),
        });
    }
    Ok(())
}

/// What stands for an operand of the first version in the second, at the first's type, and whether it varies by lane.
fn counterpart<'a>(
    start: &Start<'_>,
    event: Event<'_>,
    operand: Observed<'_>,
    other: Event<'a>,
    position: usize,
) -> Option<(Vec<Cow<'a, Dwords>>, bool)> {
    if let Some(register) =
        operand.physical().filter(|register| event.kind() == EventKind::Exit && register.extent().bits() >= 32)
    {
        return Some((register.units().map(|unit| other.unit(unit).map(Cow::Borrowed)).collect::<Option<_>>()?, false));
    }
    let found = other.operands().nth(position)?;
    // In wave32 a mask is as wide as a boolean that all lanes share.
    let fits_mask = found.bits() as usize == start.lanes().iter().count()
        && (found.bits() > 32 || operand.varies() && !found.varies());
    match found.dwords() {
        mask if operand.bits() == 1 && fits_mask => {
            let mut bits = mask[0].clone();
            bits.values = std::array::from_fn(|lane| mask[lane / 32 % mask.len()].values[lane] >> (lane % 32) & 1);
            Some((vec![Cow::Owned(bits)], true))
        }
        dwords => Some((dwords.get(..operand.dwords().len())?.iter().map(Cow::Borrowed).collect(), found.varies())),
    }
}
