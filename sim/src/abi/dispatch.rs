//! What the driver puts in memory before a launch.

use super::environment::Environment;
use crate::machine::image::Image;
use crate::machine::lanes::LaneMask;
use crate::machine::launch::{Grid, Launch};
use crate::machine::layout::{DISPATCH_PACKET, KERNARG, PRIVATE_APERTURE, QUEUE, SHARED_APERTURE};
use crate::machine::start::Start;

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
        write(QUEUE + 0x40, &dwords([SHARED_APERTURE, PRIVATE_APERTURE]));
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
        let hidden = KERNARG + self.hidden_argument_offset();
        let size = launch.workgroup_size.map(|size| size.max(1));
        let one_beyond = |axis: usize| launch.workgroup_id[axis].saturating_add(2).wrapping_mul(size[axis]);
        let grid = launch.grid.unwrap_or_else(|| Grid::new([0, 1, 2].map(one_beyond)));
        let whole_groups = [0, 1, 2].map(|axis| grid.size[axis] / size[axis]);
        let shorts = |numbers: [u32; 3]| numbers.map(|number| (number as u16).to_le_bytes()).concat();
        let offsets = grid.offset.map(u64::to_le_bytes).concat();
        if self.sees_workgroup() {
            write(DISPATCH_PACKET, &dwords([grid.dimensions << 16, 0, 0].into_iter().chain(grid.size)));
            write(DISPATCH_PACKET + 4, &shorts(size));
            write(hidden, &[0; 256]);
            if self.context.ir.code_object_version.is_none_or(|version| version >= 5) {
                write(hidden, &dwords(whole_groups));
                write(hidden + 12, &shorts(size));
                write(hidden + 18, &shorts([0, 1, 2].map(|axis| grid.size[axis] % size[axis])));
                write(hidden + 40, &offsets);
                write(hidden + 64, &dwords([grid.dimensions]));
                // The buffers of printf, host calls, the heap and so on. A state without a grid has none.
                for offset in (72..120).step_by(8).filter(|_| launch.grid.is_some()) {
                    write(hidden + offset, &(QUEUE + (offset << 24)).to_le_bytes());
                }
            } else {
                write(hidden, &offsets);
            }
            if self.first_argument_offset() > 0 {
                let groups = [0, 1, 2].map(|axis| grid.size[axis].div_ceil(size[axis]));
                write(KERNARG, &dwords([groups, grid.size, size].concat()));
            }
        }
        write(hidden + 192, &dwords([PRIVATE_APERTURE, SHARED_APERTURE, QUEUE as u32, (QUEUE >> 32) as u32]));
    }
}

fn dwords(numbers: impl IntoIterator<Item = u32>) -> Vec<u8> {
    numbers.into_iter().flat_map(u32::to_le_bytes).collect()
}
