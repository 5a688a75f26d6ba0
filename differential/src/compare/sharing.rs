//! What other waves could see, in two runs of one wave that end alike.

use std::collections::BTreeMap;

use wavecheck_sim::{Outcome, Place, Start};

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
    let is_shared = |address: u64| !matches!(Place::of(address), Place::Private { .. });
    let shares_memory = || first.written_pages(start).any(|(address, _)| is_shared(address));
    let lost = [
        (Exposure::LostBarrier, &old.barriers, new.barriers.is_empty() && start.has_other_waves()),
        (Exposure::LostAtomic, &old.updates, !new.may_be_atomic),
    ];
    let mut lost =
        lost.into_iter().filter(|row| row.2 && !new.has_call).filter_map(|row| Some((row.0, Some(ran(row.1)?))));
    if let Some(found) = lost.next().filter(|_| shares_memory()) {
        return Some(found);
    }
    // An atomic on a whole dword may stand for one on a part.
    (!new.may_be_atomic && !new.has_call && !first.is_cut_short()).then_some(())?;
    let written: BTreeMap<_, _> = first.written_pages(start).collect();
    let invented = second.written_pages(start).filter(|page| is_shared(page.0)).flat_map(|(page, masks)| {
        let own = written.get(&page).copied();
        let extra = masks.iter().enumerate().map(move |(index, mask)| (index, mask & !own.map_or(0, |own| own[index])));
        extra
            .filter(|found| found.1 != 0)
            .map(move |(index, bits)| page + 4 * index as u64 + u64::from(bits.trailing_zeros() / 8))
    });
    Some((Exposure::InventedStore(Place::of(invented.min()?)), None))
}
