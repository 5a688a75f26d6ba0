//! Picks a trial's workgroup, and the wave of it that runs.

use fastrand::Rng;
use wavecheck_isa::Features;
use wavecheck_sim::{Environment, Grid, LaneMask, Launch};

use super::values::{chance, pick};
use crate::state::LARGEST_WORKGROUP;

/// Each axis is the long one in some of these.
const SHAPES_OF_SEVERAL_WAVES: [[u32; 3]; 9] = [
    [1024, 1, 1],
    [1024, 1, 1],
    [256, 1, 1],
    [256, 1, 1],
    [100, 1, 1],
    [16, 16, 1],
    [8, 8, 16],
    [1, 1024, 1],
    [1, 2, 512],
];

/// For trials that run every wave, so most are small.
const SHAPES_RUN_WHOLE: [[u32; 3]; 7] =
    [[128, 1, 1], [100, 1, 1], [256, 1, 1], [256, 1, 1], [16, 16, 1], [16, 8, 1], [LARGEST_WORKGROUP, 1, 1]];
/// One trial in so many does.
const WHOLE_PERIOD: u32 = 8;

/// What a function's attributes allow.
pub(super) struct Workgroups {
    wave_size: u32,
    required: Option<[u32; 3]>,
    /// Bounds on the number of work-items.
    least: u32,
    most: u32,
    most_groups: [u32; 3],
    /// A variable may have room for only as many work-items as its author launches. Beyond that, an index runs into the
    /// next variable, which a pass may assume never happens.
    stays_small: bool,
    /// The last workgroup along an axis may be smaller than the others.
    may_be_partial: bool,
    /// If its waves can affect each other, the most work-items that its LDS seems to have room for.
    most_together: Option<u32>,
}

impl Workgroups {
    pub fn new(environment: &Environment<'_>) -> Self {
        let (target, wave_size) = (environment.target(), environment.target().wave().lanes());
        // LLVM takes most kinds of shader to have one wave.
        let is_shader = environment.signature().is_some_and(|function| function.convention.is_shader());
        let unstated = [1, if is_shader { wave_size } else { LARGEST_WORKGROUP }];
        let [least, most] = numbers(environment, "amdgpu-flat-work-group-size").unwrap_or(unstated);
        let mut most_groups = numbers(environment, "amdgpu-max-num-workgroups").unwrap_or([u32::MAX; 3]);
        if target.has(Features::IDS_IN_TTMP) {
            // The ids along y and z share a register.
            most_groups[1..].iter_mut().for_each(|most| *most = (1 << 16).min(*most));
        }
        Self {
            wave_size,
            required: environment.signature().and_then(|kernel| kernel.required_workgroup_size),
            least,
            most,
            most_groups,
            stays_small: environment.has_adjacent_variables(),
            most_together: environment.waves_meet().then(|| {
                let dwords = environment.largest_lds_variable().map_or(u64::MAX, |bytes| bytes / 4);
                dwords.clamp(2 * u64::from(wave_size), LARGEST_WORKGROUP.into()) as u32
            }),
            may_be_partial: environment.signature().is_some_and(|kernel| {
                let is_uniform = kernel.attributes.get("uniform-work-group-size").is_some_and(|value| value != "false");
                environment.is_kernel() && kernel.required_workgroup_size.is_none() && !is_uniform && least == 1
            }),
        }
    }

    /// Most trials have small ids, with which code passes its own checks of bounds. The rest show a pass that takes the
    /// high bits of an id for zero.
    pub fn place(&self, rng: &mut Rng, trial: u32, launch: &mut Launch) {
        let is_large = |period| trial % period == 3 && !self.stays_small;
        let together = self.most_together.filter(|_| trial % WHOLE_PERIOD == 6);
        let shape = together.and_then(|most| self.shape_run_whole(rng, trial, most));
        launch.workgroup_size = self.required.or(shape).unwrap_or_else(|| self.shape(rng, is_large(4)));
        launch.workgroup_id = [0, 1, 2].map(|axis| {
            let last = self.greatest_id(launch, axis);
            let greatest = if is_large(8) { pick(rng, &[last, last, 1 << 20]) } else { pick(rng, &[0, 3]) };
            rng.u32(..=greatest.min(last))
        });
        launch.grid = trial.is_multiple_of(2).then(|| self.grid(rng, launch));
        let last_wave = launch.workitems().div_ceil(self.wave_size) - 1;
        launch.wave = [0, last_wave, rng.u32(..=last_wave)][trial as usize % 3];
        // Neighbouring schedules have opposite orders.
        launch.schedule =
            together.filter(|_| last_wave > 0).map(|_| 2 * rng.u32(..=last_wave) + trial / WHOLE_PERIOD % 2);
    }

    /// The lanes that a wave can have, if its workgroup is to be smaller than a wave.
    pub fn possible_lanes(&self) -> LaneMask {
        let most = self.required.map_or(self.most, |size| size.into_iter().fold(1, u32::saturating_mul));
        if (1..self.wave_size).contains(&most) { LaneMask::first(most) } else { LaneMask::ALL }
    }

    /// It leaves room for a further workgroup, in a grid whose size has 32 bits.
    pub fn greatest_id(&self, launch: &Launch, axis: usize) -> u32 {
        let greatest = self.most_groups[axis].min(u32::MAX / launch.workgroup_size[axis].max(1)).saturating_sub(2);
        if self.stays_small { greatest.min(3) } else { greatest }
    }

    /// Makes it the last workgroup of its grid, if that was too small.
    pub fn move_to(&self, launch: &mut Launch, axis: usize, id: u32) {
        launch.workgroup_id[axis] = id;
        if let Some(grid) = &mut launch.grid {
            grid.size[axis] = grid.size[axis].max((id + 1) * launch.workgroup_size[axis]);
            grid.dimensions = grid.dimensions.max(axis as u32 + 1);
        }
    }

    /// One in which the workgroup is often the last.
    fn grid(&self, rng: &mut Rng, launch: &Launch) -> Grid {
        let mut grid = Grid::new([0, 1, 2].map(|axis| {
            let (id, size) = (launch.workgroup_id[axis], launch.workgroup_size[axis].max(1));
            let groups = id + 1 + pick(rng, &[0, 0, 1, 5]).min(self.greatest_id(launch, axis) + 1 - id);
            let missing = if self.may_be_partial && groups > 1 && chance(rng, 30) { rng.u32(..size) } else { 0 };
            groups.min(self.most_groups[axis].max(1)) * size - missing
        }));
        let used = grid.size.iter().rposition(|&size| size > 1).unwrap_or(0) + 1;
        grid.dimensions = rng.u32(used as u32..=3);
        if chance(rng, 40) && !self.stays_small {
            grid.offset[..used].fill_with(|| pick(rng, &[0, 1, 2, 5, 64]));
        }
        grid
    }

    /// The largest comes only in late trials, which a kernel has if they are cheap.
    fn shape_run_whole(&self, rng: &mut Rng, trial: u32, most: u32) -> Option<[u32; 3]> {
        let most = most.min(if trial < 4 * WHOLE_PERIOD { 256 } else { u32::MAX }).min(self.most);
        let is_allowed = |shape: &[u32; 3]| (self.least..=most).contains(&shape.iter().product());
        let two_waves = [2 * self.wave_size, 1, 1];
        rng.choice(Vec::from_iter(SHAPES_RUN_WHOLE.into_iter().chain([two_waves]).filter(is_allowed)))
    }

    /// One that the attributes allow, or else the least that they do.
    fn shape(&self, rng: &mut Rng, is_large: bool) -> [u32; 3] {
        let one_wave =
            [[64, 1, 1], [64, 1, 1], [64, 1, 1], [8, 8, 1], [4, 4, 4], [rng.u32(1..64), 1, 1], [rng.u32(1..8), 3, 2]];
        let mut any_of = |shapes: &[[u32; 3]]| {
            let is_allowed = |shape: &&[u32; 3]| (self.least..=self.most).contains(&shape.iter().product());
            rng.choice(shapes.iter().filter(is_allowed).copied().collect::<Vec<_>>())
        };
        let large = if is_large { any_of(&SHAPES_OF_SEVERAL_WAVES) } else { None };
        large.or_else(|| any_of(&one_wave)).unwrap_or([self.least.clamp(1, LARGEST_WORKGROUP), 1, 1])
    }
}

/// An attribute that is a list of numbers.
fn numbers<const N: usize>(environment: &Environment<'_>, attribute: &str) -> Option<[u32; N]> {
    let list = environment.signature()?.attributes.get(attribute)?.split(',');
    list.map(|number| number.trim().parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}
