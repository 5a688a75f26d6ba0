//! Lines up what two runs observed.

use std::borrow::Cow;
use std::collections::BTreeMap;

use wavecheck_sim::{Dwords, Event, EventKind, LANES, LaneMask, Observed, Outcome, Place, Start};

use super::events::{Match, matches};
use super::volatile::counterparts;
use crate::difference::{Difference, RegisterName, Unpaired};

/// In dwords. No operand is added to a group of this size.
const LONGEST_GROUP: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Site {
    /// Operands of the first version's events, from the one that has this position among all of them.
    Operands(usize),
    /// The data of a volatile store, from the access that has this position among the first version's.
    Volatile(usize),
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

pub(super) fn visit(
    first: &Outcome,
    second: &Outcome,
    start: &Start<'_>,
    mut each: impl FnMut(&Paired<'_>),
) -> Result<(), Unpaired> {
    visit_operands(matches(first, second)?, start, &mut each)?;
    if !first.is_cut_short() {
        visit_volatile_stores(first, second, start, &mut each)?;
        visit_pages(first, second, start, &mut each);
    }
    Ok(())
}

fn visit_operands(
    matches: Vec<Match<'_>>,
    start: &Start<'_>,
    each: &mut impl FnMut(&Paired<'_>),
) -> Result<(), Unpaired> {
    let (mut group, mut next_in_group): (Option<Paired<'_>>, _) = (None, 0);
    for Match { event, first_operand, other, lanes } in matches {
        for (position, operand) in event.operands().enumerate() {
            let Some((second, varies)) = counterpart(start, event, operand, other, position) else {
                if operand.dwords().iter().all(|dword| lanes.iter().all(|lane| dword.undefined[lane] == u32::MAX)) {
                    continue;
                }
                let difference = Difference::MissingOperand(RegisterName::of(operand));
                return Err(Unpaired { difference, position: Some(event.position()) });
            };
            let (index, lanes) =
                (first_operand + position, if operand.varies() || varies { lanes } else { LaneMask(1) });
            let joins = |group: &&mut Paired<'_>| {
                (group.lanes, next_in_group) == (lanes, index)
                    && group.bits.is_multiple_of(32)
                    && group.first.len() < LONGEST_GROUP
            };
            if let Some(group) = group.as_mut().filter(joins) {
                group.bits += operand.bits();
                group.first.extend(operand.dwords());
                group.second.extend(second);
            } else {
                let (bits, first) = (operand.bits(), operand.dwords().iter().collect());
                let next = Paired { site: Site::Operands(index), lanes, bits, first, second, written: None };
                if let Some(finished) = group.replace(next) {
                    each(&finished);
                }
            }
            next_in_group = index + 1;
        }
    }
    if let Some(last) = group {
        each(&last);
    }
    Ok(())
}

fn visit_volatile_stores(
    first: &Outcome,
    second: &Outcome,
    start: &Start<'_>,
    each: &mut impl FnMut(&Paired<'_>),
) -> Result<(), Unpaired> {
    let accesses = first.volatile_accesses();
    if !accesses.iter().any(|access| access.is_certain) {
        return Ok(());
    }
    let (stored, mut index) = (counterparts(start, [accesses, second.volatile_accesses()])?, 0);
    for parts in accesses.chunk_by(|_, next| next.continues) {
        let (head, twins) = (&parts[0], &stored[index..][..parts.len()]);
        let is_visible = |&lane: &usize| start.is_visible(Place::of(head.addresses[lane]));
        if head.is_certain && head.stored.is_some() {
            each(&Paired {
                site: Site::Volatile(index),
                lanes: LaneMask(head.lanes.iter().filter(is_visible).map(|lane| 1 << lane).sum()),
                bits: parts.iter().map(|part| 8 * u32::from(part.bytes)).sum(),
                first: parts.iter().filter_map(|part| part.stored.as_ref()).collect(),
                second: twins.iter().flatten().map(Cow::Borrowed).collect(),
                written: None,
            });
        }
        index += parts.len();
    }
    Ok(())
}

fn visit_pages(first: &Outcome, second: &Outcome, start: &Start<'_>, each: &mut impl FnMut(&Paired<'_>)) {
    let mut written: BTreeMap<_, _> = second.written_pages(start).map(|(address, _)| (address, &[0; LANES])).collect();
    written.extend(first.written_pages(start));
    for (address, written) in written {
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
}

/// What stands for an operand of the first version in the second, at the first's type, and whether it varies by lane.
fn counterpart<'a>(
    start: &Start<'_>,
    event: Event<'_>,
    operand: Observed<'_>,
    other: Event<'a>,
    position: usize,
) -> Option<(Vec<Cow<'a, Dwords>>, bool)> {
    let is_by_name = matches!(event.kind(), EventKind::Exit | EventKind::Call);
    if let Some(register) = operand.physical().filter(|register| is_by_name && register.extent().bits() >= 32) {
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
