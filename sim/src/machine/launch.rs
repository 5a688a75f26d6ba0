//! The input of one run.

use std::collections::BTreeMap;
use std::sync::Arc;

use wavecheck_isa::{Unit, WaveSize};

use super::filler::Filler;
use super::lanes::{LANES, LaneMask};

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Launch {
    /// `None` is every lane, or in a kernel those that the workgroup size gives.
    pub exec: Option<LaneMask>,
    /// An input that is not here is zero, or what the calling convention says.
    pub registers: BTreeMap<Unit, RegisterValue>,
    pub workgroup_size: [u32; 3],
    pub workgroup_id: [u32; 3],
    /// `None` is whole workgroups, with one more beyond this one along each axis.
    pub grid: Option<Grid>,
    /// Which wave of the workgroup runs, from 0.
    pub wave: u32,
    /// With this, all the waves of the workgroup run, and take their turns in an order that follows from it.
    pub schedule: Option<u32>,
    /// With this, every wave of so many workgroups along each axis runs. It needs a `grid`.
    pub workgroups: Option<[u32; 3]>,
    /// Bytes of the kernarg segment, each run with its offset.
    pub arguments: Vec<(u64, Vec<u8>)>,
    /// Bytes of memory, each run with its address.
    pub memory: Vec<(u64, Vec<u8>)>,
    /// Likewise, over those. Many launches share these, so they may be large.
    #[doc(hidden)]
    pub shared_memory: Vec<(u64, Arc<[u8]>)>,
    pub filler: Filler,
}

/// All the work-items of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Grid {
    /// In work-items.
    pub size: [u32; 3],
    /// OpenCL adds this to global ids.
    pub offset: [u64; 3],
    /// From 1 to 3.
    pub dimensions: u32,
}

impl Grid {
    pub fn new(size: [u32; 3]) -> Self {
        Self { size, offset: [0; 3], dimensions: 3 }
    }
}

impl Default for Launch {
    fn default() -> Self {
        Self {
            exec: None,
            registers: BTreeMap::new(),
            workgroup_size: [LANES as u32, 1, 1],
            workgroup_id: [0; 3],
            grid: None,
            wave: 0,
            schedule: None,
            workgroups: None,
            arguments: Vec::new(),
            memory: Vec::new(),
            shared_memory: Vec::new(),
            filler: Filler::default(),
        }
    }
}

impl Launch {
    /// Whether more than the one wave runs.
    pub fn is_whole(&self) -> bool {
        self.schedule.is_some() || self.workgroups.is_some()
    }

    /// Each run of bytes with its address, the later over the earlier.
    #[doc(hidden)]
    pub fn all_memory(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let own = self.memory.iter().map(|(address, bytes)| (*address, &bytes[..]));
        own.chain(self.shared_memory.iter().map(|(address, bytes)| (*address, &bytes[..])))
    }

    /// The id of one of the workgroups that run, which are numbered along x first.
    pub(crate) fn workgroup_numbered(&self, number: u32) -> [u32; 3] {
        self.workgroups.map_or(self.workgroup_id, |[x, y, _]| [number % x, number / x % y, number / x / y])
    }

    /// That of one wave, without the memory that all share.
    pub(crate) fn seated(&self, workgroup_id: [u32; 3], wave: u32) -> Self {
        let Self { exec, workgroup_size, grid, .. } = *self;
        let (registers, filler) = (self.registers.clone(), self.filler.clone());
        Self { exec, registers, workgroup_size, workgroup_id, grid, wave, filler, ..Self::default() }
    }

    /// How many the workgroup has.
    pub fn workitems(&self) -> u32 {
        self.occupied_size().iter().fold(1, |product, &size| product.saturating_mul(size.max(1)))
    }

    /// The size of this workgroup, which is less than that of the others where the grid ends within it.
    pub fn occupied_size(&self) -> [u32; 3] {
        let left = |grid: Grid, axis: usize| {
            grid.size[axis].saturating_sub(self.workgroup_id[axis].saturating_mul(self.workgroup_size[axis]))
        };
        [0, 1, 2].map(|axis| self.workgroup_size[axis].min(self.grid.map_or(u32::MAX, |grid| left(grid, axis))))
    }

    /// The lanes that have a work-item.
    pub(crate) fn occupied_lanes(&self, size: WaveSize) -> LaneMask {
        LaneMask::first(self.workitems().saturating_sub(self.first_workitem(size)))
    }

    fn first_workitem(&self, size: WaveSize) -> u32 {
        self.wave.saturating_mul(size.lanes())
    }

    /// A lane's work-item id along each axis.
    pub(crate) fn workitem_id(&self, lane: u32, size: WaveSize) -> [u32; 3] {
        let ([x, y, z], flat) = (self.occupied_size().map(|size| size.max(1)), self.first_workitem(size) | lane);
        [flat % x, flat / x % y, flat / x / y % z]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RegisterValue {
    Uniform(u32),
    /// A scalar register takes lane 0.
    Lanes(Box<[u32; LANES]>),
}

impl RegisterValue {
    pub fn lane(&self, lane: usize) -> u32 {
        match self {
            Self::Uniform(value) => *value,
            Self::Lanes(values) => values[lane],
        }
    }
}
