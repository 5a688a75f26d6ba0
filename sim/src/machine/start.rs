//! The state of memory when a function starts, which every version's run shares.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use wavecheck_isa::WaveSize;
use wavecheck_isa::opcode::Axis;

use super::image::Image;
use super::lanes::{LANES, LaneMask, Lanes, all_if};
use super::launch::Launch;
use super::layout::{ANSWERS, KERNARG, Place, SCRATCH_BASE, USER_END, locate, private_address};

/// The value of a register on entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Preset {
    Constant(u32),
    Exec {
        high: bool,
    },
    WorkgroupId(Axis),
    /// The id along y, with that along z in the high half.
    WorkgroupIdsYz,
    /// The number of the wave in its workgroup, shifted left by so much.
    WaveId(u8),
    /// The dword at this offset of the kernarg segment.
    Argument(u32),
    /// The ids along each axis that is present, shifted left by so much.
    WorkitemIds([Option<u8>; 3]),
}

impl Preset {
    pub fn workitem_id(axis: Axis) -> Self {
        Self::WorkitemIds(Axis::ALL.map(|other| (other == axis).then_some(0)))
    }
}

/// Who made a store.
#[derive(Clone, Copy, Debug)]
pub struct Storer {
    /// That of the instruction.
    pub position: usize,
    pub lane: usize,
    /// The numbers of the workgroup and of its wave, if several waves ran.
    pub(crate) seat: Option<(u32, u32)>,
}

/// A launch, laid out in memory.
#[derive(Debug)]
pub struct Start<'a> {
    pub(crate) launch: &'a Launch,
    pub(crate) wave_size: WaveSize,
    pub(crate) exec: LaneMask,
    pub(crate) image: Arc<Image<'a>>,
    /// Twice over, so that a window of it is a rotation.
    pub(crate) junk: [[u32; LANES]; 2],
    pub(crate) own_stack: Range<u32>,
    pub(crate) shows_lds: bool,
    /// A shader may kill lanes, and returns nothing for them.
    pub(crate) drops_lanes: bool,
    /// Along each axis. Every version needs them, and they take divisions.
    pub(crate) workitem_ids: OnceLock<[Lanes; 3]>,
}

impl Start<'_> {
    /// The lanes that are active on entry.
    pub fn exec(&self) -> LaneMask {
        self.exec
    }

    /// That of another wave of the same launch.
    pub(crate) fn seated<'s>(&'s self, launch: &'s Launch) -> Start<'s> {
        let exec = launch.exec.unwrap_or(LaneMask::ALL) & launch.occupied_lanes(self.wave_size) & self.lanes();
        let Self { wave_size, junk, shows_lds, drops_lanes, .. } = *self;
        let (image, own_stack) = (self.image.clone(), self.own_stack.clone());
        Start { launch, wave_size, exec, image, junk, own_stack, shows_lds, drops_lanes, workitem_ids: OnceLock::new() }
    }

    #[doc(hidden)]
    pub fn launch(&self) -> &Launch {
        self.launch
    }

    /// The launch of the one wave that made a store.
    #[doc(hidden)]
    pub fn launch_of(&self, storer: Storer) -> Launch {
        let Some((workgroup, wave)) = storer.seat else { return self.launch.clone() };
        let workgroup_id = self.launch.workgroup_numbered(workgroup);
        Launch { workgroup_id, wave, schedule: None, workgroups: None, ..self.launch.clone() }
    }

    /// The id of its workgroup, and its id in that.
    #[doc(hidden)]
    pub fn work_item(&self, storer: Storer) -> [[u32; 3]; 2] {
        let launch = self.launch_of(storer);
        [launch.workgroup_id, launch.workitem_id(storer.lane as u32, self.wave_size)]
    }

    /// What memory holds at first.
    #[doc(hidden)]
    pub fn bytes(&self, address: u64, count: u64) -> Vec<u8> {
        let byte = |address| {
            let (page, index) = locate(address);
            self.dword(page, index).0.to_le_bytes()[address as usize % 4]
        };
        (0..count).map(|offset| byte(address.wrapping_add(offset))).collect()
    }

    #[doc(hidden)]
    pub fn has_other_waves(&self) -> bool {
        self.launch.workgroup_size.iter().product::<u32>() > self.wave_size.lanes()
    }

    /// All the lanes that the wave has.
    pub fn lanes(&self) -> LaneMask {
        LaneMask::first(self.wave_size.lanes())
    }

    #[inline(always)]
    pub(crate) fn starts_undefined(&self, page: u64) -> bool {
        private_address(page).is_some_and(|private| self.own_stack.contains(&private))
    }

    #[inline(always)]
    pub(crate) fn page(&self, page: u64) -> Lanes {
        self.image.page(page, &self.launch.filler)
    }

    #[inline(always)]
    pub(crate) fn dword(&self, page: u64, index: usize) -> (u32, u32) {
        (self.image.dword(page, index, &self.launch.filler), all_if(self.starts_undefined(page)))
    }

    /// Whether memory there outlives the function.
    #[doc(hidden)]
    pub fn is_visible(&self, place: Place) -> bool {
        match place {
            Place::Global(_) | Place::Region(_) => true,
            Place::Local(_) => self.shows_lds,
            Place::Private { address, .. } => !self.own_stack.contains(&address),
        }
    }

    /// Whether neither the module nor the driver says what memory there starts with.
    pub(crate) fn may_hold_anything(&self, address: u64) -> bool {
        match Place::of(address) {
            Place::Global(address) => address < USER_END || (ANSWERS..SCRATCH_BASE).contains(&address),
            place => self.is_visible(place),
        }
    }

    #[inline(always)]
    pub(crate) fn preset(&self, preset: Preset) -> Lanes {
        Lanes::splat(match preset {
            Preset::Constant(value) => value,
            Preset::Exec { high } => self.exec.halves()[usize::from(high)],
            Preset::WorkgroupId(axis) => self.launch.workgroup_id[axis as usize],
            Preset::WorkgroupIdsYz => self.launch.workgroup_id[1] & 0xffff | self.launch.workgroup_id[2] << 16,
            Preset::WaveId(shift) => self.launch.wave << shift,
            Preset::Argument(offset) => {
                let (page, index) = locate(KERNARG + u64::from(offset));
                self.dword(page, index).0
            }
            Preset::WorkitemIds(shifts) => {
                let present = self.workitem_ids().iter().zip(shifts).filter_map(|(ids, shift)| Some((ids, shift?)));
                return present.fold(Lanes::ZERO, |packed, (ids, shift)| {
                    Lanes::from_fn(|lane| packed.0[lane] | ids.0[lane] << shift)
                });
            }
        })
    }

    fn workitem_ids(&self) -> &[Lanes; 3] {
        self.workitem_ids.get_or_init(|| {
            let ids: [_; LANES] = std::array::from_fn(|lane| self.launch.workitem_id(lane as u32, self.wave_size));
            [0, 1, 2].map(|axis| Lanes::from_fn(|lane| ids[lane][axis]))
        })
    }
}
