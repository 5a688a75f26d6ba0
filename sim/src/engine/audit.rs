//! The promises about memory that are too slow to check on every run.
//!
//! Lanes run in lock step, so a program that breaks one of these still gives a result. A pass may change that result,
//! and so they are checked when two versions disagree.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::journal::{Deed, Entry, MOST_ENTRIES};
use super::rivals::{Race, Rivals};
use crate::machine::fault::Fault;
use crate::machine::lanes::LaneMask;
use crate::machine::layout::{MAPPING_LOG, Place};
use crate::machine::start::Storer;
use crate::micro::Claims;

#[derive(Debug, Default)]
pub(crate) struct Audit {
    bytes: FxHashMap<u64, History>,
    fences: u32,
    frame: Range<u32>,
    frame_objects: Option<Vec<Range<u32>>>,
    broken: Option<(Fault, usize)>,
    /// The first load from each mapping that could fault if there were none, with its instruction's position.
    pub risky_loads: FxHashMap<u64, (u64, usize)>,
    /// `None` unless several waves run.
    pub rivals: Option<Rivals>,
    pub journal: Option<Vec<Entry>>,
}

#[derive(Debug, Default)]
struct History {
    /// The lanes that read the byte, not atomically, since fence number `fences`.
    readers: LaneMask,
    /// Likewise those that wrote it, for each instruction.
    writers: SmallVec<[(usize, LaneMask); 1]>,
    fences: u32,
    last_store: Option<Storer>,
    invariant: bool,
    type_tag: u16,
    several_types: bool,
}

impl History {
    /// A pass keeps each lane's own accesses in order, so a lane may read a byte if it took part in every store to it.
    fn races(&self) -> bool {
        self.writers.iter().any(|&(_, writers)| !(self.readers & !writers).is_empty())
    }
}

impl Audit {
    pub fn new(frame: Range<u32>, frame_objects: Option<Vec<Range<u32>>>) -> Self {
        Self { frame, frame_objects, ..Self::default() }
    }

    pub fn fence(&mut self) {
        self.fences += 1;
    }

    pub fn record(&mut self, deed: Deed, lanes: LaneMask, position: usize) {
        if let Some(journal) = self.journal.as_mut().filter(|journal| journal.len() <= MOST_ENTRIES) {
            journal.push(Entry { deed, lanes, position });
        }
    }

    /// `stored` is `None` for a load.
    #[cold]
    pub fn note(&mut self, address: u64, lanes: LaneMask, claims: Claims, stored: Option<u8>, origin: usize) {
        let is_store = stored.is_some();
        if let Some(rivals) = self.rivals.as_mut().filter(|_| !claims.atomic && !lanes.is_empty()) {
            rivals.note(address, stored, origin);
        }
        if !is_store && !claims.dereferenceable && !lanes.is_empty() {
            self.risky_loads.entry(address >> MAPPING_LOG).or_insert((address, origin));
        }
        let history = self.bytes.entry(address).or_default();
        let mut fault = None;
        if history.fences != self.fences {
            fault = history.races().then_some(Fault::Race);
            (history.readers, history.writers, history.fences) = (LaneMask::NONE, SmallVec::new(), self.fences);
        }
        match history.writers.iter_mut().find(|(store, _)| *store == origin) {
            _ if claims.atomic => {}
            _ if !is_store => history.readers = history.readers | lanes,
            Some((_, writers)) => *writers = *writers | lanes,
            None => history.writers.push((origin, lanes)),
        }
        if is_store {
            let seat = self.rivals.as_ref().map(|rivals| (rivals.turn.workgroup, rivals.turn.wave));
            history.last_store = Some(Storer { position: origin, lane: lanes.lowest_or_zero(), seat });
        }
        history.invariant |= claims.invariant;
        if claims.type_tag != 0 {
            history.several_types |= history.type_tag != 0 && history.type_tag != claims.type_tag;
            history.type_tag = claims.type_tag;
        }
        if history.last_store.is_some() && (history.invariant || history.several_types) {
            fault = Some(Fault::BrokenAliasing);
        }
        if let (Place::Private { address, .. }, Some(objects)) = (Place::of(address), &self.frame_objects)
            && self.frame.contains(&address)
            && !objects.iter().any(|object| object.contains(&address))
        {
            fault = Some(Fault::OutsideFrame);
        }
        if matches!(Place::of(address), Place::Global(address) if address >> 48 != 0) {
            fault = Some(Fault::WildAddress);
        }
        self.broken = self.broken.or(fault.map(|fault| (fault, origin)));
    }

    /// The first broken promise.
    pub fn verdict(&self) -> Option<(Fault, usize)> {
        let raced = self
            .bytes
            .values()
            .filter(|history| history.races())
            .filter_map(|history| Some(history.last_store?.position))
            .min();
        let between_waves = self.race().map(|race| (Fault::WaveRace, race.positions[1]));
        between_waves.or(self.broken).or(raced.map(|origin| (Fault::Race, origin)))
    }

    pub fn race(&self) -> Option<Race> {
        self.rivals.as_ref()?.race
    }

    pub fn last_store(&self, address: u64) -> Option<Storer> {
        self.bytes.get(&address)?.last_store
    }
}
