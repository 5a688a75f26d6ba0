//! Whether the second version orders memory as the first does, by the journals of two runs of one wave.
//!
//! Another wave learns of a store only through a *signal*: an atomic store, a barrier, or the caller's code. If a release
//! lies between the store and the signal in the first version, one that reaches as far must in the second. With time
//! reversed, the same holds for a signal, an acquire and a load. Program order is a lane's, so one lane is followed.

use std::collections::BTreeMap;

use wavecheck_isa::analysis::ordering_of;
use wavecheck_isa::ir::IrFunction;
use wavecheck_isa::mir::Instruction;
use wavecheck_isa::opcode::Properties;
use wavecheck_isa::ordering::{Bound, Ordering, Reach, Scope, Strength};
use wavecheck_sim::{Deed, JournalEntry, Place};

use super::sync_points::{is_private, may_be_shared};
use super::version::Version;
use crate::difference::Exposure;

/// Each is held against every access.
const MOST_SIGNALS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Release,
    Acquire,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Signal {
    Caller,
    /// With the address of its dword.
    Atomic(u64),
    /// With its number, and how many there are.
    Barrier(usize, usize),
}

#[derive(Clone, Copy, Default)]
struct Accesses {
    count: usize,
    last: usize,
    position: usize,
}

/// What happened in one direction. Times count the entries of the journal.
#[derive(Default)]
struct Timeline {
    /// The lane's plain accesses, by the address of their dword.
    accesses: BTreeMap<u64, Accesses>,
    fences: Vec<(usize, Reach)>,
    /// The last time of each.
    signals: BTreeMap<Signal, usize>,
}

/// One version's journal. What is in doubt counts against the first version and for the second.
struct Side<'a> {
    instructions: Vec<&'a Instruction>,
    journal: &'a [JournalEntry],
    bound: Bound,
    signature: Option<&'a IrFunction>,
    lane: usize,
}

/// With the position of the first version's instruction that is no longer ordered.
pub(super) fn lost_ordering(
    versions: [&Version<'_>; 2],
    journals: [&[JournalEntry]; 2],
    lane: usize,
) -> Option<(Exposure, usize)> {
    let [first, second] = [(0, Bound::Weakest), (1, Bound::Strongest)].map(|(side, bound): (usize, _)| Side {
        instructions: versions[side].function.instructions().collect(),
        journal: journals[side],
        bound,
        signature: versions[side].environment.signature(),
        lane,
    });
    let is_called = !versions[0].environment.is_kernel();
    // Some fences within a workgroup are lowered to nothing.
    let least = if second.has_lowered_fences() { Reach::Agent } else { Reach::Wave };
    first.weakened_in(&second).or_else(|| {
        [Direction::Release, Direction::Acquire].into_iter().find_map(|direction| {
            let [old, new] = [&first, &second].map(|side| side.timeline(direction, is_called));
            let (address, position) = old.unordered_in(&new, least)?;
            Some(match direction {
                Direction::Release => (Exposure::UnreleasedStore(Place::of(address)), position),
                Direction::Acquire => (Exposure::UnacquiredLoad(Place::of(address)), position),
            })
        })
    })
}

/// The dword that an entry accesses, unless that is private.
fn shared_dword(entry: &JournalEntry) -> Option<u64> {
    let (Deed::Load(address) | Deed::Store(address)) = entry.deed else { return None };
    (!is_private(address)).then_some(address & !3)
}

fn covers(new: Ordering, old: Ordering) -> bool {
    new.scope.reach >= old.scope.reach
        && new.strength != Strength::Unordered
        && new.strength.acquires() >= old.strength.acquires()
        && new.strength.releases() >= old.strength.releases()
        && (new.strength == Strength::Sequential || old.strength != Strength::Sequential)
}

impl Side<'_> {
    fn has_lowered_fences(&self) -> bool {
        let is_allocated = |one: &Instruction| one.registers().all(|register| register.as_virtual().is_none());
        self.instructions.iter().all(|one| is_allocated(one) && !one.is(Properties::FENCE))
    }

    fn ordering(&self, entry: &JournalEntry) -> Option<Ordering> {
        let instruction = self.instructions.get(entry.position)?;
        let named = self.signature.map_or(&[][..], |function| &function.fence_scopes);
        // A wait may be all that is left of a fence, and an access may have lost its memory operand.
        let is_unknown = instruction.memory.is_empty() && !instruction.is(Properties::BARRIER);
        let strongest = Ordering { strength: Strength::Sequential, scope: Scope::SYSTEM };
        let stated =
            ordering_of(instruction, named, self.bound).filter(|stated| stated.strength != Strength::Unordered);
        stated.or((is_unknown && self.bound == Bound::Strongest).then_some(strongest))
    }

    /// A pass may let one lane make the atomics of all.
    fn counts(&self, entry: &JournalEntry) -> bool {
        self.bound == Bound::Strongest || entry.lanes.contains(self.lane)
    }

    fn atomics(&self) -> impl Iterator<Item = (u64, Ordering, usize)> {
        let entries = self.journal.iter().filter(|entry| self.counts(entry));
        entries.filter_map(|entry| Some((shared_dword(entry)?, self.ordering(entry)?, entry.position)))
    }

    fn weakened_in(&self, second: &Self) -> Option<(Exposure, usize)> {
        let mut kept = BTreeMap::<_, Vec<_>>::new();
        for (dword, ordering, _) in second.atomics() {
            let known = kept.entry(dword).or_default();
            if !known.contains(&ordering) {
                known.push(ordering);
            }
        }
        // A pass may turn an ordering into fences around the access.
        let fences = |side: &Self| side.instructions.iter().filter(|one| one.is(Properties::FENCE)).count();
        let has_new_fences = fences(second) > fences(self);
        let is_kept =
            |dword, old| kept.get(&dword).is_some_and(|all| has_new_fences || all.iter().any(|&new| covers(new, old)));
        let (dword, _, position) =
            self.atomics().find(|&(dword, old, _)| old.scope.reach > Reach::Lane && !is_kept(dword, old))?;
        Some((Exposure::WeakenedAtomic(Place::of(dword)), position))
    }

    fn timeline(&self, direction: Direction, is_called: bool) -> Timeline {
        let mut entries: Vec<_> = self.journal.iter().collect();
        let other_half = match direction {
            Direction::Release => Properties::AWAITS_BARRIER,
            Direction::Acquire => {
                entries.reverse();
                Properties::SIGNALS_BARRIER
            }
        };
        let is_barrier = |entry: &JournalEntry| {
            let instruction = self.instructions.get(entry.position).filter(|_| entry.deed == Deed::Fence);
            instruction.is_some_and(|one| one.is(Properties::BARRIER) && !one.is(other_half)) && !entry.lanes.is_empty()
        };
        let (mut timeline, mut barriers) = (Timeline::default(), Vec::new());
        for (time, entry) in entries.into_iter().enumerate() {
            let goes_this_way = matches!(entry.deed, Deed::Store(_)) == (direction == Direction::Release);
            let dword = shared_dword(entry).filter(|_| goes_this_way);
            match self.ordering(entry) {
                _ if is_barrier(entry) => barriers.push(time),
                Some(Ordering { strength, scope })
                    if self.counts(entry) && (dword.is_some() || entry.deed == Deed::Fence) =>
                {
                    let orders =
                        if direction == Direction::Release { strength.releases() } else { strength.acquires() };
                    if orders {
                        timeline.fences.push((time, scope.reach));
                    }
                    if let Some(dword) = dword {
                        timeline.signals.insert(Signal::Atomic(dword), time);
                    }
                }
                None if entry.lanes.contains(self.lane) => {
                    if let Some(dword) = dword.filter(|&dword| self.is_ordered(entry, dword)) {
                        let accesses = timeline.accesses.entry(dword).or_default();
                        *accesses = Accesses { count: accesses.count + 1, last: time, position: entry.position };
                    }
                }
                _ => {}
            }
        }
        let numbered = barriers.iter().enumerate().rev().take(MOST_SIGNALS / 2);
        timeline.signals.extend(numbered.map(|(number, &time)| (Signal::Barrier(number, barriers.len()), time)));
        if is_called {
            timeline.signals.insert(Signal::Caller, usize::MAX);
        }
        timeline
    }

    /// Whether a fence holds this access in its place. LLVM takes memory behind a `noalias` pointer to be the lane's own.
    fn is_ordered(&self, entry: &JournalEntry, dword: u64) -> bool {
        let has_noalias = self.signature.is_some_and(|function| function.parameters.iter().any(|one| one.noalias));
        let accesses = self.instructions.get(entry.position).map_or(&[][..], |instruction| &instruction.memory);
        self.bound == Bound::Strongest
            || accesses.iter().any(may_be_shared) && (!has_noalias || matches!(Place::of(dword), Place::Local(_)))
    }
}

impl Timeline {
    /// How far the fences reach that lie between an access and a signal.
    fn reach(&self, accesses: Accesses, signal: usize) -> Option<Reach> {
        let later = &self.fences[self.fences.partition_point(|&(time, _)| time <= accesses.last)..];
        later.iter().take_while(|&&(time, _)| time <= signal).map(|&(_, reach)| reach).max()
    }

    /// The address and the position of an access that the other orders less.
    fn unordered_in(&self, other: &Self, least: Reach) -> Option<(u64, usize)> {
        let signals = self.signals.iter().filter_map(|(signal, &time)| Some((time, *other.signals.get(signal)?)));
        signals.take(MOST_SIGNALS).find_map(|(old_time, new_time)| {
            self.accesses.iter().find_map(|(&dword, &old)| {
                // An access that a pass has added may be a harmless guess.
                let new = *other.accesses.get(&dword).filter(|new| new.count <= old.count)?;
                let owed = self.reach(old, old_time).filter(|&reach| reach >= least)?;
                (other.reach(new, new_time) < Some(owed)).then_some((dword, old.position))
            })
        })
    }
}
