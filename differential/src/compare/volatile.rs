//! Lines up the volatile accesses of two runs.
//!
//! A pass may split an access or widen a load, so they are matched byte by byte. It may also move the function's own
//! stack, so there only the number of bytes counts.

use rustc_hash::FxHashMap;
use wavecheck_sim::{Dwords, LANES, Place, Start, VolatileAccess};

use crate::difference::{Difference, Unpaired, VolatileChange};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    lane: usize,
    is_store: bool,
    /// `None` where no caller can look.
    address: Option<u64>,
}

/// One byte of one access.
#[derive(Clone, Copy)]
struct Byte {
    /// Counts the executions of instructions.
    turn: usize,
    access: usize,
    /// Its position in the dword.
    index: usize,
}

/// For one key, how many bytes of the first run have been matched, and how many each run has that are surely volatile.
struct Progress {
    seen: usize,
    needed: usize,
    offered: usize,
}

/// What the second run stores in the place of each access of the first.
pub(super) fn counterparts(
    start: &Start<'_>,
    [first, second]: [&[VolatileAccess]; 2],
) -> Result<Vec<Option<Dwords>>, Unpaired> {
    let shape = |one: &VolatileAccess| (one.lanes, one.bytes, one.stored.is_some());
    let is_alike = |(own, other): (&VolatileAccess, &VolatileAccess)| {
        shape(own) == shape(other) && own.addresses == other.addresses
    };
    if first.len() == second.len() && first.iter().zip(second).all(is_alike) {
        return Ok(second.iter().map(|access| access.stored.clone()).collect());
    }
    let [own, other] = [first, second].map(|accesses| {
        let mut by_key = FxHashMap::<_, Vec<_>>::default();
        bytes(start, accesses).for_each(|(key, byte)| by_key.entry(key).or_default().push(byte));
        by_key
    });
    let certain = |accesses: &[VolatileAccess], bytes: &[Byte]| {
        bytes.iter().filter(|byte| accesses[byte.access].is_certain).count()
    };
    let mut stored: Vec<_> = first.iter().map(|access| access.stored.clone()).collect();
    let (mut progress, mut orders) = (FxHashMap::<Key, Progress>::default(), [Order::default(); LANES]);
    for (key, byte) in bytes(start, first) {
        let (own, other, access) = (&own[&key], other.get(&key).map_or(&[][..], Vec::as_slice), &first[byte.access]);
        let unpaired = |change| {
            let place = Place::of(access.addresses[key.lane] + byte.index as u64);
            Unpaired { difference: Difference::Volatile { change, place }, position: Some(access.position) }
        };
        let Progress { seen, needed, offered } = progress.entry(key).or_insert_with(|| Progress {
            seen: 0,
            needed: certain(first, own),
            offered: certain(second, other),
        });
        if *needed > other.len() {
            return Err(unpaired(VolatileChange::Dropped));
        }
        if *needed > 0 && *offered > own.len() && key.is_store && key.address.is_some() {
            return Err(unpaired(VolatileChange::Repeated));
        }
        *seen += 1;
        if key.address.is_none() || [*needed, *offered, other.len()] != [own.len(); 3] {
            continue;
        }
        let twin = other[*seen - 1];
        if !orders[key.lane].admits(byte.turn, twin.turn) {
            return Err(unpaired(VolatileChange::Reordered));
        }
        if let (Some(to), Some(from)) = (&mut stored[byte.access], &second[twin.access].stored) {
            let (mask, moved) =
                (0xff << (8 * byte.index), from.values[key.lane] >> (8 * twin.index) << (8 * byte.index));
            to.values[key.lane] = to.values[key.lane] & !mask | moved & mask;
        }
    }
    Ok(stored)
}

fn bytes<'a>(start: &'a Start<'_>, accesses: &'a [VolatileAccess]) -> impl Iterator<Item = (Key, Byte)> {
    let turns = accesses.iter().scan(0, |turn, access| {
        *turn += usize::from(!access.continues);
        Some(*turn)
    });
    accesses.iter().zip(turns).enumerate().flat_map(move |(position, (access, turn))| {
        let places =
            access.lanes.iter().flat_map(|lane| (0..usize::from(access.bytes)).map(move |index| (lane, index)));
        places.map(move |(lane, index)| {
            let address = Some(access.addresses[lane] + index as u64).filter(|&at| start.is_visible(Place::of(at)));
            (Key { lane, is_store: access.stored.is_some(), address }, Byte { turn, access: position, index })
        })
    })
}

/// How far one lane has got in the second run. The parts of one access of the first may come in any order.
#[derive(Clone, Copy, Default)]
struct Order {
    turn: usize,
    reached_before: usize,
    reached: usize,
}

impl Order {
    fn admits(&mut self, turn: usize, twins_turn: usize) -> bool {
        if turn != self.turn {
            (self.turn, self.reached_before) = (turn, self.reached);
        }
        self.reached = self.reached.max(twins_turn);
        twins_turn >= self.reached_before
    }
}
