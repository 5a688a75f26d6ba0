//! Finds races between waves.
//!
//! One wave's access comes before another's if the first wave then signals a barrier that the second has since waited
//! for. Nothing else orders them here, and atomics race with nothing.

use rustc_hash::FxHashMap;

use crate::machine::layout::Place;

/// Two accesses to a byte, of which at least one changes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Race {
    /// Those of the instructions, the earlier first.
    pub positions: [usize; 2],
}

/// A wave, and how far it has got.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Turn {
    pub workgroup: u32,
    pub wave: u32,
    pub signals: u32,
    pub waits: u32,
}

#[derive(Clone, Copy, Debug)]
struct Touch {
    turn: Turn,
    position: usize,
}

#[derive(Debug, Default)]
struct Touches {
    store: Option<(Touch, u8)>,
    /// The last load, and the last before it by another wave.
    loads: [Option<Touch>; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Rivals {
    pub turn: Turn,
    pub race: Option<Race>,
    bytes: FxHashMap<u64, Touches>,
}

impl Turn {
    fn is_same_wave(self, other: Self) -> bool {
        (self.workgroup, self.wave) == (other.workgroup, other.wave)
    }

    fn races_with(self, earlier: Self, place: Place) -> bool {
        match self.workgroup == earlier.workgroup {
            true => self.wave != earlier.wave && earlier.signals >= self.waits,
            false => !matches!(place, Place::Local(_)),
        }
    }
}

impl Rivals {
    /// `stored` is `None` for a load.
    pub fn note(&mut self, address: u64, stored: Option<u8>, position: usize) {
        let (place, own) = (Place::of(address), Touch { turn: self.turn, position });
        if self.race.is_some() || matches!(place, Place::Private { .. }) {
            return;
        }
        let touches = self.bytes.entry(address).or_default();
        let store = touches.store.filter(|&(_, value)| stored != Some(value)).map(|(touch, _)| touch);
        let loads = touches.loads.into_iter().flatten().filter(|_| stored.is_some());
        let rival = store.into_iter().chain(loads).find(|earlier| own.turn.races_with(earlier.turn, place));
        self.race = rival.map(|rival| Race { positions: [rival.position, position] });
        match (stored, touches.loads) {
            (Some(value), _) => touches.store = Some((own, value)),
            (None, [Some(last), other]) if last.turn.is_same_wave(own.turn) => touches.loads = [Some(own), other],
            (None, [last, _]) => touches.loads = [Some(own), last],
        }
    }
}
