//! Lines up what two runs observed.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use wavecheck_sim::{Dwords, Event, EventKind, LANES, LaneMask, Observed, Outcome, Start};

use super::judge::Difference;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Site {
    /// An operand of one of the first version's events, each by its position.
    Operand {
        event: usize,
        operand: usize,
    },
    Page(u64),
}

/// One operand, or one page of memory, in both runs.
pub(super) struct Paired<'a> {
    pub site: Site,
    /// The lanes that count. In a page, these are its dwords.
    pub lanes: LaneMask,
    pub bits: u32,
    pub first: &'a [Dwords],
    /// As many as `first`.
    pub second: &'a [Dwords],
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
            self.first.iter().zip(self.second).enumerate().filter(|(_, (first, second))| first.values != second.values)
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

/// Events are matched in order within each kind, as a scheduler may reorder exports to different targets.
fn rank(kind: EventKind) -> u64 {
    match kind {
        EventKind::Export(target) => 2 + u64::from(target),
        EventKind::Pin => 1,
        _ => 0,
    }
}

fn describe(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Export(_) => "an export or message",
        EventKind::Pin => "an S_NOP with operands",
        _ => "a return",
    }
}

pub(super) fn visit(
    first: &Outcome,
    second: &Outcome,
    start: &Start<'_>,
    mut each: impl FnMut(&Paired<'_>),
) -> Result<(), Difference> {
    let mut unmatched = BTreeMap::<u64, std::collections::VecDeque<Event<'_>>>::new();
    for event in second.events() {
        unmatched.entry(rank(event.kind())).or_default().push_back(event);
    }
    for (index, event) in first.events().enumerate() {
        let Some(other) = unmatched.get_mut(&rank(event.kind())).and_then(|events| events.pop_front()) else {
            return Err(Difference::Events(
                format!("the second version misses {} that the first executes", describe(event.kind())),
                Some(event.position()),
            ));
        };
        let lanes = if event.kind() == EventKind::Exit { start.exec() } else { start.exec() & event.active() };
        for (position, operand) in event.operands().enumerate() {
            let Some((second, varies)) = counterpart(event, operand, other, position) else {
                return Err(Difference::Events(
                    format!("the second version has no operand for {}", operand.name()),
                    Some(event.position()),
                ));
            };
            let (site, lanes) = (
                Site::Operand { event: index, operand: position },
                if operand.varies() || varies { lanes } else { LaneMask(1) },
            );
            each(&Paired {
                site,
                lanes,
                bits: operand.bits(),
                first: operand.dwords(),
                second: &second,
                written: None,
            });
        }
    }
    if let Some(extra) = unmatched.values().flatten().next() {
        return Err(Difference::Events(
            format!("the second version executes {} that the first does not", describe(extra.kind())),
            None,
        ));
    }

    let written: BTreeMap<_, _> = first.written_pages(start).collect();
    let only_second: BTreeSet<_> = second
        .written_pages(start)
        .map(|(address, _)| address)
        .filter(|address| !written.contains_key(address))
        .collect();
    for (address, written) in written.into_iter().chain(only_second.into_iter().map(|address| (address, &[0; LANES]))) {
        let [first, second] = [first, second].map(|outcome| [outcome.page(start, address)]);
        each(&Paired {
            site: Site::Page(address),
            lanes: LaneMask::ALL,
            bits: 32,
            first: &first,
            second: &second,
            written: Some(written),
        });
    }
    Ok(())
}

/// What stands for an operand of the first version in the second, at the first's type, and whether it varies by lane.
fn counterpart<'a>(
    event: Event<'_>,
    operand: Observed<'_>,
    other: Event<'a>,
    position: usize,
) -> Option<(Cow<'a, [Dwords]>, bool)> {
    if let Some(register) =
        operand.physical().filter(|register| event.kind() == EventKind::Exit && register.extent().bits() >= 32)
    {
        return Some((register.units().map(|unit| other.unit(unit).cloned()).collect::<Option<_>>()?, false));
    }
    let found = other.operands().nth(position)?;
    match found.dwords() {
        [low, high] if operand.bits() == 1 => {
            let mut bits = low.clone();
            bits.values = std::array::from_fn(|lane| [low, high][lane / 32].values[lane] >> (lane % 32) & 1);
            Some((vec![bits].into(), true))
        }
        dwords => Some((dwords.get(..operand.dwords().len())?.into(), found.varies())),
    }
}
