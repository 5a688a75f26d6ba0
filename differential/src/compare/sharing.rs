//! What other waves could see, in two runs of one wave that end alike.

use std::collections::BTreeMap;

use wavecheck_sim::{Outcome, Place, Start};

use super::sync_points::is_private;
use super::version::Version;
use crate::difference::Exposure;

/// With the position of the first version's instruction, if one is to blame.
pub(super) fn exposure(
    versions: [&Version<'_>; 2],
    [first, second]: [&Outcome; 2],
    start: &Start<'_>,
) -> Option<(Exposure, Option<usize>)> {
    let [old, new] = versions.map(|version| &version.sync_points);
    let ran =
        |positions: &[usize]| positions.iter().copied().find(|&position| first.ran(&versions[0].program, position));
    if new.has_call {
        return None;
    }
    let barrier = if new.barriers.is_empty() && start.has_other_waves() { ran(&old.barriers) } else { None };
    let update = if new.may_be_atomic { None } else { ran(&old.updates) };
    let lost = barrier.map(|at| (Exposure::LostBarrier, at)).or(update.map(|at| (Exposure::LostAtomic, at)));
    if let Some((exposure, position)) = lost
        && first.written_pages(start).any(|(page, _)| !is_private(page))
    {
        return Some((exposure, Some(position)));
    }
    // An atomic on a whole dword may stand for one on a part.
    if new.may_be_atomic || first.is_cut_short() {
        return None;
    }
    Some((Exposure::InventedStore(Place::of(invented_store(first, second, start)?)), None))
}

/// The lowest address of shared memory that only the second run writes.
fn invented_store(first: &Outcome, second: &Outcome, start: &Start<'_>) -> Option<u64> {
    let written: BTreeMap<_, _> = first.written_pages(start).collect();
    let shared = second.written_pages(start).filter(|&(page, _)| !is_private(page));
    let lowest_of_pages = shared.filter_map(|(page, masks)| {
        let own = written.get(&page);
        let mut extra = masks.iter().enumerate().map(|(index, mask)| (index, mask & !own.map_or(0, |own| own[index])));
        let (index, bits) = extra.find(|&(_, bits)| bits != 0)?;
        Some(page + 4 * index as u64 + u64::from(bits.trailing_zeros() / 8))
    });
    lowest_of_pages.min()
}
