//! What the driver puts in memory before a launch.

use super::environment::Environment;
use crate::machine::image::Image;
use crate::machine::lanes::LaneMask;
use crate::machine::launch::{Grid, Launch};
use crate::machine::layout::{DISPATCH_PACKET, KERNARG, PRIVATE_APERTURE, QUEUE, SHARED_APERTURE};
use crate::machine::start::Start;

/// The offset of the apertures in the queue.
const QUEUE_APERTURES: u64 = 0x40;
/// That of the workgroup's size in the dispatch packet.
const PACKET_WORKGROUP_SIZE: u64 = 4;

/// The offsets of the hidden arguments, from version 5 of the code object. The counts of workgroups come first.
mod hidden {
    pub const WORKGROUP_SIZE: u64 = 12;
    pub const REMAINDER: u64 = 18;
    pub const GRID_OFFSET: u64 = 40;
    pub const DIMENSIONS: u64 = 64;
    /// The pointers to the buffers of printf, host calls, the heap and so on.
    pub const BUFFERS: std::ops::Range<u64> = 72..120;
    /// The queue's address follows them.
    pub const APERTURES: u64 = 192;
    pub const BYTES: usize = 256;
}

impl Environment<'_> {
    pub fn start<'a>(&self, launch: &'a Launch) -> Start<'a> {
        let wave_size = self.context.target.wave();
        let unstated = if self.is_kernel() { launch.occupied_lanes(wave_size) } else { LaneMask::ALL };
        Start {
            launch,
            wave_size,
            exec: launch.exec.unwrap_or(unstated) & LaneMask::first(wave_size.lanes()),
            image: self.image(launch).into(),
            junk: [launch.filler.junk().0; 2],
            own_stack: self.own_stack.clone(),
            shows_lds: self.shows_lds && launch.workgroups.is_none(),
            drops_lanes: self.convention.is_shader(),
            workitem_ids: Default::default(),
        }
    }

    fn image<'a>(&self, launch: &'a Launch) -> Image<'a> {
        let mut image = Image::default();
        let mut write = |address, bytes: &[u8]| image.write(address, bytes, &launch.filler);
        self.symbols.initialize(&mut write);
        write(QUEUE + QUEUE_APERTURES, &dwords([SHARED_APERTURE, PRIVATE_APERTURE]));
        self.describe_grid(launch, &mut write);
        for (offset, bytes) in &launch.arguments {
            write(KERNARG.wrapping_add(*offset), bytes);
        }
        for (address, bytes) in launch.all_memory() {
            image.borrow(address, bytes, &launch.filler);
        }
        image
    }

    /// Fills in the dispatch packet and the hidden arguments.
    fn describe_grid(&self, launch: &Launch, mut write: impl FnMut(u64, &[u8])) {
        let start = KERNARG + self.hidden_argument_offset();
        let size = launch.workgroup_size.map(|size| size.max(1));
        let one_beyond = |axis: usize| launch.workgroup_id[axis].saturating_add(2).wrapping_mul(size[axis]);
        let grid = launch.grid.unwrap_or_else(|| Grid::new([0, 1, 2].map(one_beyond)));
        let whole_groups = [0, 1, 2].map(|axis| grid.size[axis] / size[axis]);
        let shorts = |numbers: [u32; 3]| numbers.map(|number| (number as u16).to_le_bytes()).concat();
        let offsets = grid.offset.map(u64::to_le_bytes).concat();
        if self.sees_workgroup() {
            write(DISPATCH_PACKET, &dwords([grid.dimensions << 16, 0, 0].into_iter().chain(grid.size)));
            write(DISPATCH_PACKET + PACKET_WORKGROUP_SIZE, &shorts(size));
            write(start, &[0; hidden::BYTES]);
            if self.context.ir.code_object_version.is_none_or(|version| version >= 5) {
                write(start, &dwords(whole_groups));
                write(start + hidden::WORKGROUP_SIZE, &shorts(size));
                write(start + hidden::REMAINDER, &shorts([0, 1, 2].map(|axis| grid.size[axis] % size[axis])));
                write(start + hidden::GRID_OFFSET, &offsets);
                write(start + hidden::DIMENSIONS, &dwords([grid.dimensions]));
                // A state without a grid has no buffers.
                if launch.grid.is_some() {
                    for offset in hidden::BUFFERS.step_by(8) {
                        write(start + offset, &(QUEUE + (offset << 24)).to_le_bytes());
                    }
                }
            } else {
                write(start, &offsets);
            }
            if self.first_argument_offset() > 0 {
                let groups = [0, 1, 2].map(|axis| grid.size[axis].div_ceil(size[axis]));
                write(KERNARG, &dwords([groups, grid.size, size].concat()));
            }
        }
        write(
            start + hidden::APERTURES,
            &dwords([PRIVATE_APERTURE, SHARED_APERTURE, QUEUE as u32, (QUEUE >> 32) as u32]),
        );
    }
}

fn dwords(numbers: impl IntoIterator<Item = u32>) -> Vec<u8> {
    numbers.into_iter().flat_map(u32::to_le_bytes).collect()
}
