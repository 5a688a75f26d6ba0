//! Makes a failing input as plain as it can be.

use wavecheck_sim::{Environment, Filler, LANES, LaneMask, Launch, RegisterValue};

use crate::inputs::Caller;

/// Keeps each simplification under which the input still fails, until `attempts` are used up.
pub(super) fn shrink(
    launch: Launch,
    environment: &Environment<'_>,
    attempts: u64,
    fails: impl FnMut(&Launch) -> bool,
) -> Launch {
    let (caller, all_lanes) = (Caller::of(environment), LaneMask::first(environment.target().wave().lanes()));
    let mut shrinker = Shrinker { launch, caller, all_lanes, attempts, fails };
    shrinker.surroundings();
    for _ in 0..2 {
        shrinker.lanes();
        shrinker.registers();
        shrinker.arguments();
    }
    shrinker.launch
}

struct Shrinker<F> {
    launch: Launch,
    caller: Caller,
    all_lanes: LaneMask,
    attempts: u64,
    fails: F,
}

impl<F: FnMut(&Launch) -> bool> Shrinker<F> {
    /// Whether the input now has the change.
    fn attempt(&mut self, change: impl FnOnce(&mut Launch)) -> bool {
        let mut candidate = self.launch.clone();
        change(&mut candidate);
        self.caller.extend_arguments(&mut candidate);
        if candidate == self.launch {
            return true;
        }
        let Some(left) = self.attempts.checked_sub(1) else { return false };
        self.attempts = left;
        let still_fails = (self.fails)(&candidate);
        if still_fails {
            self.launch = candidate;
        }
        still_fails
    }

    fn surroundings(&mut self) {
        if !self.attempt(|launch| launch.filler = Filler::default()) {
            self.attempt(|launch| (launch.filler.palette, launch.filler.palette_share) = (Vec::new(), 0));
        }
        if !self.attempt(|launch| launch.memory.clear()) {
            for position in (0..self.launch.memory.len()).rev().take(16) {
                self.attempt(|launch| drop(launch.memory.remove(position)));
            }
        }
        self.attempt(|launch| launch.grid = None);
        for axis in 0..3 {
            self.attempt(|launch| launch.workgroup_id[axis] = 0);
        }
        self.attempt(|launch| launch.wave = 0);
        if !self.attempt(|launch| launch.schedule = None) {
            self.attempt(|launch| launch.schedule = Some(0));
        }
    }

    /// All lanes if possible, or else few.
    fn lanes(&mut self) {
        let all = self.all_lanes;
        if self.launch.exec.is_none() || self.attempt(|launch| launch.exec = Some(all)) {
            return;
        }
        for width in [32, 16, 8, 4, 2, 1] {
            for first in (0..LANES as u32).step_by(width).rev() {
                let rest =
                    self.launch.exec.unwrap_or_default() & all & !LaneMask(LaneMask::first(width as u32).0 << first);
                if !rest.is_empty() {
                    self.attempt(|launch| launch.exec = Some(rest));
                }
            }
        }
    }

    fn registers(&mut self) {
        let units: Vec<_> = self.launch.registers.keys().copied().collect();
        let mut open = Vec::new();
        for unit in units {
            if !self.attempt(|launch| drop(launch.registers.insert(unit, RegisterValue::Uniform(0)))) {
                open.push(unit);
            }
        }
        // Most faults need only one lane's values, so first try giving those to every lane.
        for lane in self.launch.exec.unwrap_or(self.all_lanes).iter() {
            if self.attempt(|launch| {
                launch.registers.values_mut().for_each(|value| *value = RegisterValue::Uniform(value.lane(lane)))
            }) {
                break;
            }
        }
        for unit in open {
            let put = |value: RegisterValue| move |launch: &mut Launch| drop(launch.registers.insert(unit, value));
            if let RegisterValue::Lanes(_) = self.launch.registers[&unit] {
                for width in [32, 8, 2, 1] {
                    for first in (0..LANES).step_by(width).rev() {
                        let RegisterValue::Lanes(mut lanes) = self.launch.registers[&unit].clone() else { break };
                        lanes[first..first + width].fill(0);
                        self.attempt(put(RegisterValue::Lanes(lanes)));
                    }
                }
            }
            let map = |value: &RegisterValue, change: &dyn Fn(u32) -> u32| match value {
                RegisterValue::Uniform(value) => RegisterValue::Uniform(change(*value)),
                RegisterValue::Lanes(lanes) => RegisterValue::Lanes(Box::new(lanes.map(change))),
            };
            if !self.attempt(put(map(&self.launch.registers[&unit], &|value| value.min(1)))) {
                for bit in (0..32).rev() {
                    self.attempt(put(map(&self.launch.registers[&unit], &|value| value & !(1 << bit))));
                }
            }
        }
    }

    /// Pointers are left alone: null or equal ones would break promises that the generator keeps.
    fn arguments(&mut self) {
        for position in 0..self.launch.arguments.len() {
            if self.launch.arguments[position].1.len() < 8 {
                self.attempt(|launch| launch.arguments[position].1.fill(0));
            }
        }
    }
}
