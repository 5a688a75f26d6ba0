//! Makes the input of each trial from the seed and the trial's number.

use std::collections::BTreeMap;
use wavecheck_isa::mir::Function;

use fastrand::Rng;
use wavecheck_isa::ir::{IrFunction, Leaf, Parameter};
use wavecheck_isa::{AddressSpace, BufferRules, PhysReg, Unit, WaveSize};
use wavecheck_sim::{Environment, Filler, LANES, LaneMask, Launch, Program, RegisterValue, Role};

use super::caller::Caller;
use super::values::{Flavour, Values, chance, pick};
use super::workgroup::Workgroups;

const ADDRESSES: Role = Role::ADDRESS_LOW.union(Role::ADDRESS_HIGH).union(Role::SHORT_ADDRESS);
const DESCRIPTORS: Role = Role::BUFFER_STRIDE.union(Role::BUFFER_RECORDS).union(Role::BUFFER_FORMAT);
const PLACES: Role = ADDRESSES.union(DESCRIPTORS).union(Role::BUFFER_INDEX).union(Role::BUFFER_OFFSET);

pub(crate) struct Generator<'a> {
    pub(super) environment: &'a Environment<'a>,
    seed: u64,
    inputs: Vec<(Unit, Role)>,
    /// The vector inputs that are part of a buffer descriptor, in order.
    descriptor_words: Vec<Unit>,
    pub(super) caller: Caller,
    values: Values,
    pub(super) workgroups: Workgroups,
    /// The greatest alignment that a memory operand promises, and the size of the largest access.
    align: u32,
    span: u32,
    accesses_memory: bool,
    float_widths: Vec<u32>,
}

/// The choices that the inputs of one trial share, so that pointers alias and offsets fit their buffers.
struct Trial {
    rng: Rng,
    /// Every register is the same in all lanes, as uniform branches and scalar operands need.
    uniform: bool,
    /// The one dword of the buffer descriptors in vector registers that differs between lanes, if it is only one.
    /// A waterfall loop must tell descriptors apart by any of them.
    lone_word: Option<Unit>,
    /// All pointers of a lane lie within a few bytes, and far from those of other lanes. Accesses at different offsets
    /// then overlap, and do not race.
    huddled: bool,
    /// Roles are followed.
    guided: bool,
    /// Every float is near 1, so that a long computation ends in a number. With the width of those in memory.
    tame: Option<u32>,
    align: u32,
    stride: u32,
    bases: [u64; 2],
    records: u32,
    record_stride: u32,
    buffers: BufferRules,
}

impl Trial {
    fn flavour(&mut self, bits: u32, float: Option<u32>) -> Flavour {
        match float.filter(|_| self.tame.is_some()) {
            Some(width) => Flavour::TameFloat(width),
            None => Values::flavour(&mut self.rng, bits, float),
        }
    }
}

impl<'a> Generator<'a> {
    pub fn new(environment: &'a Environment<'a>, versions: &[(&Function, &Program)], seed: u64) -> Self {
        let mut inputs = BTreeMap::<Unit, Role>::new();
        for input in versions.iter().flat_map(|(_, program)| program.inputs()) {
            *inputs.entry(input.unit).or_default() |= input.role;
        }
        let has = |unit, wanted| inputs.get(&unit).is_some_and(|role| role.intersects(wanted));
        let in_descriptor = |unit: &Unit| has(*unit, DESCRIPTORS) || has(unit.next(), Role::BUFFER_STRIDE);
        let descriptor_words =
            inputs.keys().copied().filter(|unit| unit.file().is_vector()).filter(in_descriptor).collect();
        let functions = || versions.iter().map(|&(function, _)| function);
        let accesses =
            || functions().flat_map(|function| function.instructions()).flat_map(|instruction| &instruction.memory);
        let mut float_widths: Vec<_> =
            versions.iter().take(2).flat_map(|(_, program)| program.float_widths()).collect();
        float_widths.sort_unstable();
        float_widths.dedup();
        Self {
            environment,
            seed,
            inputs: inputs.into_iter().collect(),
            descriptor_words,
            caller: Caller::of(environment),
            values: Values::new(functions()),
            workgroups: Workgroups::new(environment),
            align: accesses().map(|access| access.align).max().unwrap_or(4).clamp(1, 4096).next_power_of_two() as u32,
            span: accesses()
                .filter_map(|access| access.ty)
                .map(|ty| ty.bits().div_ceil(8))
                .max()
                .unwrap_or(16)
                .clamp(1, 4096)
                .next_power_of_two(),
            accesses_memory: versions.iter().any(|(_, program)| program.accesses_memory()),
            float_widths,
        }
    }

    pub fn launch(&self, number: u32) -> Launch {
        let mut trial = self.trial(number);
        let mut launch = Launch::default();
        if self.environment.sees_workgroup() {
            self.workgroups.place(&mut trial.rng, number, &mut launch);
        }
        if let Some(kernel) = self.environment.signature().filter(|_| self.environment.is_kernel()) {
            launch.arguments = self.arguments(&mut trial, kernel);
        }
        if !self.environment.is_kernel() {
            let drawn =
                if number == 1 { LaneMask::ALL } else { exec(&mut trial.rng, self.environment.target().wave()) };
            let possible = self.workgroups.possible_lanes();
            launch.exec = Some(if (drawn & possible).is_empty() { possible } else { drawn & possible });
        }
        self.registers(&mut trial, &mut launch.registers);
        self.caller.extend_arguments(&mut launch);
        launch.filler = match trial.tame {
            Some(bits) => self.tame_filler(&mut trial.rng, bits),
            None => self.filler(&mut trial.rng),
        };
        launch
    }

    fn trial(&self, number: u32) -> Trial {
        let mut rng =
            Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ u64::from(number).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let huddled = number % 8 == 4;
        let align = self.align.max(pick(&mut rng, if huddled { &[1, 4, 4] } else { &[1, 1, 4, 4, 16, 64] }));
        // An odd constant offset needs a pointer that is misaligned to match.
        let skew = if number % 8 == 5 {
            self.values.draw(&mut rng, Flavour::Constant, 32).wrapping_neg() as u32 % align
        } else {
            0
        };
        let span = self.span.max(align);
        let bases = [(); 2].map(|()| {
            let low = match rng.u32(..8) {
                0 => (align * rng.u32(1..64)).wrapping_neg(),
                1..4 => rng.u32(..0x1000),
                _ => rng.u32(..),
            };
            u64::from(if rng.bool() { rng.u32(..0x7fff) } else { rng.u32(..2) }) << 32
                | u64::from(low & !(align - 1) | skew)
        });
        let words = &self.descriptor_words;
        Trial {
            lone_word: (number % 2 == 1 && !words.is_empty())
                .then(|| words[(number / 2 + number / 8) as usize % words.len()]),
            uniform: number % 4 == 2,
            huddled,
            guided: number % 8 != 7,
            tame: rng.choice(&self.float_widths).copied().filter(|_| number.is_multiple_of(3)),
            align,
            stride: pick(&mut rng, &[span, span, span, 4 * span, span.max(64), align]),
            bases,
            records: pick(&mut rng, &[256, 4096, 0x4000, 0x1_0000, 0x10_0000, 0x10_0000, 0xffff_fff0]),
            record_stride: pick(&mut rng, &[0, 0, 0, 0, 4, 16, 32, 64]),
            buffers: self.environment.target().buffer_rules(),
            rng,
        }
    }

    fn registers(&self, trial: &mut Trial, registers: &mut BTreeMap<Unit, RegisterValue>) {
        let mut inputs = self.inputs.iter().copied().peekable();
        let mut earlier: Vec<[u32; LANES]> = Vec::new();
        while let Some((unit, role)) = inputs.next() {
            let is_held = trial.uniform
                || trial.lone_word.is_some_and(|lone| lone != unit && self.descriptor_words.contains(&unit));
            let count = if unit.file().is_vector() && !is_held { LANES } else { 1 };
            let mut insert = |unit, lanes: [u32; LANES]| {
                let varies = !self.caller.is_uniform(unit) && lanes[1..count].iter().any(|&lane| lane != lanes[0]);
                registers.insert(
                    unit,
                    if varies { RegisterValue::Lanes(Box::new(lanes)) } else { RegisterValue::Uniform(lanes[0]) },
                );
            };
            let is_place = |role: Role| trial.guided && role.intersects(PLACES);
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
                place(trial, role, count)
            } else if role.contains(Role::INDEX) && trial.guided && trial.rng.bool() {
                let first = pick(&mut trial.rng, &[0, 0, 1, 7, 200]);
                std::array::from_fn(|lane| first + lane as u32)
            } else if unit == PhysReg::M0.first() && self.accesses_memory && trial.rng.bool() {
                [u32::MAX; LANES]
            } else {
                let float = [(Role::HALF, 16), (Role::SINGLE, 32)]
                    .into_iter()
                    .find_map(|(kind, bits)| role.contains(kind).then_some(bits));
                let mut lanes = self.data(trial, 32, float, count).map(|value| value as u32);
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
            self.values.draw(rng, flavour, bits)
        })
    }

    fn arguments(&self, trial: &mut Trial, kernel: &IrFunction) -> Vec<(u64, Vec<u8>)> {
        let mut may_alias = Vec::new();
        let mut arguments = Vec::new();
        for (parameter, position) in kernel.parameters.iter().filter(|parameter| !parameter.is_hidden).zip(1..) {
            for leaf in parameter.leaves.iter().take(256) {
                let value = self.argument(trial, parameter, leaf, position, &mut may_alias);
                let bytes = value.to_le_bytes().into_iter().take(leaf.ty.bits().div_ceil(8) as usize).collect();
                arguments.push((self.environment.first_argument_offset() + parameter.offset + leaf.offset, bytes));
            }
        }
        arguments
    }

    fn argument(
        &self,
        trial: &mut Trial,
        parameter: &Parameter,
        leaf: &Leaf,
        position: u64,
        may_alias: &mut Vec<u64>,
    ) -> u64 {
        let bits = leaf.ty.bits();
        let (flavour, rng) = (trial.flavour(bits.clamp(32, 64), leaf.is_float.then_some(bits)), &mut trial.rng);
        let least_align = parameter.pointee_align.unwrap_or(1).max(self.align.into()).clamp(16, 1 << 16);
        let align = least_align.max(256);
        match leaf.ty.address_space() {
            Some(_) if bits == 32 => 0x4000 + position * 0x1000,
            Some(space) => {
                let shares = !parameter.noalias && space != AddressSpace::CONSTANT;
                // Some lie so close below 4 GiB that a small index carries.
                let low = match chance(rng, 25) {
                    true => (1 << 32) - pick(rng, &[least_align, least_align, align]),
                    false => rng.u64(..1 << 32) & !(align - 1),
                };
                let own = (position + leaf.offset % 64 * 16) << 37 | low;
                let address =
                    if shares && !may_alias.is_empty() && chance(rng, 12) { pick(rng, may_alias) } else { own };
                may_alias.extend(shares.then_some(address));
                address
            }
            None if bits == 1 => rng.u64(..2),
            // Most integers are sizes and counts, and a large one makes a loop run out of steps.
            None if !leaf.is_float && chance(rng, 65) => pick(rng, &[1, 2, 3, 5, 8, 16, 17, 33, 40, 64, 64, 100, 200]),
            None => self.values.draw(rng, flavour, if bits > 32 { 64 } else { 32 }),
        }
    }

    fn tame_filler(&self, rng: &mut Rng, bits: u32) -> Filler {
        /// Whatever its width, a float with only these bits is below 1.
        const BELOW_ONE: u32 = 0x3bff_3bff;
        let mut filler = Filler::default();
        (filler.seed, filler.mask, filler.palette_share) = (rng.u64(..), BELOW_ONE, u8::MAX);
        // Roots and logarithms need some trials without a negative number.
        let signs: u64 = (1..=64 / bits).map(|float| 1 << (float * bits - 1)).sum();
        let kept = if chance(rng, 35) { !signs } else { u64::MAX };
        filler.palette = (0..64).map(|_| self.values.draw(rng, Flavour::TameFloat(bits), 64) & kept).collect();
        filler
    }

    fn filler(&self, rng: &mut Rng) -> Filler {
        const ALIGNED_POINTERS: u32 = 0x7f00;
        let mut filler = Filler::default();
        filler.seed = rng.u64(..);
        let flavour = match rng.choice(&self.float_widths) {
            Some(&bits) if chance(rng, 70) => {
                pick(rng, &[Flavour::FloatEdge(bits), Flavour::ModestFloat(bits), Flavour::ModestFloat(bits)])
            }
            _ => Flavour::Mixed,
        };
        let dword_pair = |rng: &mut Rng| match flavour {
            Flavour::Mixed if chance(rng, 80) => {
                self.values.draw(rng, flavour, 32) & u64::from(u32::MAX) | self.values.draw(rng, flavour, 32) << 32
            }
            _ => self.values.draw(rng, flavour, 64),
        };
        filler.palette = (0..if self.accesses_memory { 48 } else { 8 }).map(|_| dword_pair(rng)).collect();
        let chases_pointers = self.inputs.iter().any(|(_, role)| role.contains(Role::INDIRECT));
        (filler.mask, filler.palette_share) = match rng.u32(..if chases_pointers { 16 } else { 10 }) {
            0..3 => (u32::MAX, 0),
            3..5 => (u32::MAX, 128),
            5..7 => (u32::MAX, 255),
            7..9 => (pick(rng, &[0x7, 0x3f, 0xff]), 0),
            _ => (ALIGNED_POINTERS, 0),
        };
        filler
    }
}

/// Draws as many values as one of `varieties` says, and deals them out to the lanes.
fn spread<T: Copy>(
    rng: &mut Rng,
    count: usize,
    varieties: &[usize],
    mut draw: impl FnMut(&mut Rng) -> T,
) -> [T; LANES] {
    let variety = pick(rng, varieties).min(count);
    let mut values = [draw(rng); LANES];
    values[1..variety].fill_with(|| draw(rng));
    if variety == 1 || variety == LANES { values } else { std::array::from_fn(|_| values[rng.usize(..variety)]) }
}

/// Part of an address or of a buffer descriptor.
fn place(trial: &mut Trial, role: Role, count: usize) -> [u32; LANES] {
    let Trial { align, stride, records, record_stride, bases, huddled, buffers, .. } = *trial;
    let rng = &mut trial.rng;
    if huddled && !role.intersects(PLACES.difference(ADDRESSES)) {
        let first = (bases[0] as u32).wrapping_add(align * rng.u32(..4));
        let lanes = |first: u32| std::array::from_fn(|lane| first.wrapping_add(stride.max(128) * lane as u32));
        return match role {
            _ if role.contains(Role::SHORT_ADDRESS) => lanes(first & 0x3fff),
            _ if role.contains(Role::ADDRESS_LOW) => lanes(first),
            _ => [(bases[0] >> 32) as u32; LANES],
        };
    }
    let few = &[1, 2, 2, 4];
    let base = if chance(rng, 70) { bases[0] } else { bases[1] };
    let stepped = |rng: &mut Rng, first: u32, step: u32| match rng.u32(..10) {
        0 => [first; LANES],
        1 | 2 => spread(rng, count, few, |rng| first.wrapping_add(step * rng.u32(..64))),
        _ => std::array::from_fn(|lane| first.wrapping_add(step * lane as u32)),
    };
    let nearby = if rng.bool() { 0 } else { align * rng.u32(..4) };
    if role.contains(Role::BUFFER_STRIDE) {
        let swizzle =
            u32::from(record_stride != 0 && chance(rng, 15)) << if buffers == BufferRules::Gfx11 { 30 } else { 31 };
        spread(rng, count, few, |rng| ((base >> 32) as u32 + rng.u32(..2)) | record_stride << 16 | swizzle)
    } else if role.contains(Role::BUFFER_RECORDS) {
        spread(rng, count, few, |rng| {
            if count > 1 && chance(rng, 30) { pick(rng, &[0, 16]) } else { records - 16 * rng.u32(..3) }
        })
    } else if role.contains(Role::BUFFER_FORMAT) {
        spread(rng, count, few, |rng| descriptor_format(rng, buffers))
    } else if role.contains(Role::BUFFER_INDEX) {
        let first = pick(rng, &[0, 0, 1, 7, records.wrapping_sub(32)]);
        stepped(rng, first, 1)
    } else if role.contains(Role::BUFFER_OFFSET) {
        let first = match rng.u32(..12) {
            0 => records.wrapping_sub(128),
            1 => pick(rng, &[16u32, 256, 1024]).wrapping_neg(),
            _ => 16 * rng.u32(..8),
        };
        stepped(rng, first + nearby % 16, stride.clamp(4, 64))
    } else if role.contains(Role::SHORT_ADDRESS) {
        stepped(rng, (base as u32 & 0x3fff) + nearby, stride.min(256))
    } else if role.contains(Role::ADDRESS_LOW) {
        stepped(rng, (base as u32).wrapping_add(nearby), stride)
    } else {
        spread(rng, count, &[1, 1, 1, 1, 2], |rng| (base >> 32) as u32 + u32::from(chance(rng, 15)))
    }
}

/// The last dword of a descriptor, with a valid format and mostly the identity for `dst_sel`.
fn descriptor_format(rng: &mut Rng, rules: BufferRules) -> u32 {
    let selector =
        |rng: &mut Rng, component: u32| if chance(rng, 80) { 4 + component } else { pick(rng, &[0, 1, 4, 5, 6, 7]) };
    let selectors: u32 = (0..4).map(|component| selector(rng, component) << (3 * component)).sum();
    if matches!(rules, BufferRules::Gfx10 | BufferRules::Gfx11) {
        let range_check = pick(rng, &[0, 1, 1, 2, 3, 3, 3, 3]);
        return selectors | rng.u32(1..64) << 12 | rng.u32(..4) << 21 | range_check << 28;
    }
    let data = rng.u32(1..15);
    let number = if matches!(data, 2 | 4 | 5 | 11..) && rng.bool() { 7 } else { rng.u32(..6) };
    selectors | number << 12 | data << 15 | 1 << 19 | rng.u32(..4) << 21
}

/// Never empty.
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
