//! Makes the input of each trial from the seed and the trial's number.

use std::collections::BTreeMap;

use fastrand::Rng;
use wavecheck_isa::mir::Function;
use wavecheck_isa::{PhysReg, Unit, WaveSize};
use wavecheck_sim::{Environment, LANES, LaneMask, Launch, Program, RegisterValue, Role};

use super::arguments::arguments;
use super::caller::Caller;
use super::filler::filler;
use super::places::place;
use super::trial::Trial;
use super::usage::{PLACES, Usage};
use super::values::{chance, pick, spread};
use super::workgroup::Workgroups;

pub(crate) struct Generator<'a> {
    pub(super) environment: &'a Environment<'a>,
    pub(super) caller: Caller,
    pub(super) workgroups: Workgroups,
    usage: Usage,
    seed: u64,
}

impl<'a> Generator<'a> {
    pub fn new(environment: &'a Environment<'a>, versions: &[(&Function, &Program)], seed: u64) -> Self {
        Self {
            environment,
            caller: Caller::of(environment),
            workgroups: Workgroups::new(environment),
            usage: Usage::of(versions),
            seed,
        }
    }

    /// Trials count from 1.
    pub fn launch(&self, number: u32) -> Launch {
        let mut trial = Trial::new(&self.usage, self.seed, number);
        let mut launch = Launch::default();
        if self.environment.sees_workgroup() {
            self.workgroups.place(&mut trial.rng, number, &mut launch);
        }
        if let Some(kernel) = self.environment.signature().filter(|_| self.environment.is_kernel()) {
            launch.arguments = arguments(&mut trial, &self.usage, kernel, self.environment.first_argument_offset());
        }
        if !self.environment.is_kernel() {
            let drawn =
                if number == 1 { LaneMask::ALL } else { exec(&mut trial.rng, self.environment.target().wave()) };
            let possible = self.workgroups.possible_lanes();
            launch.exec = Some(if (drawn & possible).is_empty() { possible } else { drawn & possible });
        }
        self.registers(&mut trial, &mut launch.registers);
        self.caller.extend_arguments(&mut launch);
        launch.filler = filler(&mut trial, &self.usage);
        launch
    }

    fn registers(&self, trial: &mut Trial, registers: &mut BTreeMap<Unit, RegisterValue>) {
        let mut inputs = self.usage.inputs.iter().copied().peekable();
        let mut earlier: Vec<[u32; LANES]> = Vec::new();
        while let Some((unit, role)) = inputs.next() {
            let is_held = trial.is_uniform
                || trial.lone_word.is_some_and(|lone| lone != unit && self.usage.descriptor_words.contains(&unit));
            let count = if unit.file().is_vector() && !is_held { LANES } else { 1 };
            let mut insert = |unit, lanes: [u32; LANES]| {
                let varies = !self.caller.is_uniform(unit) && lanes[1..count].iter().any(|&lane| lane != lanes[0]);
                registers.insert(
                    unit,
                    if varies { RegisterValue::Lanes(Box::new(lanes)) } else { RegisterValue::Uniform(lanes[0]) },
                );
            };
            let is_place = |role: Role| trial.is_guided && role.intersects(PLACES);
            // Whether this register and the next are drawn as one value of 64 bits.
            let pairs = match role {
                _ if is_place(role) => false,
                _ if role.contains(Role::DOUBLE_LOW) => chance(&mut trial.rng, 85),
                _ => !role.intersects(Role::HALF | Role::SINGLE | Role::DOUBLE_HIGH) && chance(&mut trial.rng, 30),
            };
            if let Some((high, _)) = inputs.next_if(|&(next, role)| pairs && next == unit.next() && !is_place(role)) {
                let values = self.data(trial, 64, role.contains(Role::DOUBLE_LOW).then_some(64), count);
                insert(unit, values.map(|value| value as u32));
                insert(high, values.map(|value| (value >> 32) as u32));
                continue;
            }
            let lanes = if is_place(role) {
                place(trial, role, count, self.environment.target().buffer_rules())
            } else if role.contains(Role::INDEX) && trial.is_guided && trial.rng.bool() {
                let first = pick(&mut trial.rng, &[0, 0, 1, 7, 200]);
                std::array::from_fn(|lane| first + lane as u32)
            } else if unit == PhysReg::M0.first() && self.usage.accesses_memory && trial.rng.bool() {
                [u32::MAX; LANES]
            } else {
                let mut lanes = self.data(trial, 32, float_width(role), count).map(|value| value as u32);
                // Operands that are equal, or nearly, are edge cases too.
                if !earlier.is_empty() && chance(&mut trial.rng, 15) {
                    let (other, same) = (pick(&mut trial.rng, &earlier), trial.rng.u64(..) | trial.rng.u64(..));
                    LaneMask(same).iter().for_each(|lane| lanes[lane] = other[lane]);
                }
                earlier.push(lanes);
                lanes
            };
            insert(unit, lanes);
        }
    }

    /// A number in each of the first `count` lanes, repeated through the rest.
    fn data(&self, trial: &mut Trial, bits: u32, float: Option<u32>, count: usize) -> [u64; LANES] {
        let flavour = trial.flavour(bits, float);
        spread(&mut trial.rng, count, &[1, 2, 4, LANES, LANES, LANES, LANES, LANES], |rng| {
            self.usage.values.draw(rng, flavour, bits)
        })
    }
}

/// That of the float, if a register is read as one that fits in it.
fn float_width(role: Role) -> Option<u32> {
    if role.contains(Role::HALF) { Some(16) } else { role.contains(Role::SINGLE).then_some(32) }
}

/// The active lanes. Never empty.
fn exec(rng: &mut Rng, wave: WaveSize) -> LaneMask {
    let one = 1 << rng.u32(..wave.lanes());
    let rows = rng.u32(1..1 << (wave.lanes() / 16));
    LaneMask::first(wave.lanes())
        & LaneMask(match rng.u32(..12) {
            0..4 => u64::MAX,
            4 => one,
            5 => !one,
            6 => (0..4).map(|row| u64::from(rows >> row & 1) * (0xffff << (16 * row))).sum(),
            7 => one | (one - 1),
            8 => rng.u64(..) & rng.u64(..) & rng.u64(..) | one,
            _ => rng.u64(..) | one,
        })
}
